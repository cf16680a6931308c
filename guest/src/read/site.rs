//! Reads the layer that reports a failure, by the form that it has.

use bumpalo::collections::Vec;

use super::envelope::own_envelope;
use super::evidence::{Candidate, Evidence, Form, Stated};
use super::reply::{Limit, Reply, ToolResult, first_message};
use super::{Site, markup, problem};
use crate::json::{Document, Json, MAX_DEPTH};
use crate::names::Named;
use crate::types::{Action, Code};

impl<'a> Evidence<'a> {
    /// Names the limit that kept the body from being read.
    pub(super) fn note_limit(&mut self, reply: &Reply) {
        let note = match reply.limit {
            Some(Limit::Size(most)) => format!(r#"{{"limit":"the body is over {most} bytes"}}"#),
            Some(Limit::Depth) => format!(r#"{{"limit":"the body nests over {MAX_DEPTH} deep"}}"#),
            None => return,
        };
        let note = Document::parse(self.arena.alloc_str(&note), self.arena);
        self.details.extend(note.iter().flat_map(|note| note.root.members()));
    }

    pub(super) fn read_site(&mut self, reply: &Reply<'a>, site: Site<'a>) {
        match (site.form, site.json) {
            (Form::Transport | Form::Garbled | Form::TooLarge, _) => {}
            (Form::Exception, _) => {
                let Some(exception) = &reply.call.failure.exception else { return };
                let class = exception.type_.rsplit(['.', ':', '\\']).next().unwrap_or_default();
                self.note_code(Candidate::part(class, &exception.type_, 6));
                self.note_message(&exception.message, 1, None);
            }
            (Form::RpcError, Some(error)) => self.read_rpc_error(error),
            (Form::ToolResult, Some(result)) => self.read_tool_result(ToolResult(result)),
            (Form::Event, Some(data)) => self.read_payload(data.get("response").unwrap_or(data)),
            (_, Some(root)) => {
                let is_raised = reply.call.failure.status.is_none() && root.members().len() == 1;
                let raised = root.get("error").filter(|_| is_raised);
                self.stated.code = raised.and_then(|error| error.text("code")).and_then(Code::from_name);
                self.read_payload(root);
                if reply.document.is_some_and(|it| !it.is_whole()) && self.messages.is_empty() {
                    self.note_message(reply.text, 5, None);
                }
            }
            (_, None) if reply.text.trim_ascii_start().starts_with('<') => markup::gather(reply.text, self),
            (_, None) => {
                let text = reply.content().trim_ascii();
                let string =
                    Document::parse(text, self.arena).filter(|it| it.is_whole()).and_then(|it| it.root.as_str());
                self.note_message(string.unwrap_or(text), 1, None);
            }
        }
    }

    fn read_payload(&mut self, payload: Json<'a>) {
        self.payload = Some(payload);
        let Some(envelope) = own_envelope(first_message(payload)) else { return problem::gather(payload, self) };
        // Its gateway sends a no-retry header also when only the attempts are spent.
        self.stated = Stated {
            code: envelope.text("code").and_then(Code::from_name),
            action: envelope.text("action").and_then(Action::from_name),
            attempts_spent: envelope.text("attempts_spent") == Some("true"),
            retryable: self.stated.retryable.filter(|_| envelope.text("attempts_spent") != Some("true")),
            is_verdict: true,
            ..Stated::default()
        };
        self.messages.clear();
        self.note_doubt(payload);
        problem::gather(envelope, self);
        self.details.retain(|member| member.key != "action");
    }

    fn read_rpc_error(&mut self, error: Json<'a>) {
        let code = error.text("code").filter(|code| code.parse::<i64>().is_ok());
        self.rpc_code = code.and_then(|code| code.parse().ok());
        self.rpc_data = error.get("data").filter(|data| !data.is_null());
        match (code, self.rpc_data) {
            (None, _) => return self.read_payload(error),
            (_, Some(data)) if data.is_object() => self.read_payload(data.opened()),
            _ => self.details.extend(error.members().iter().filter(|it| it.key == "data" && !it.value.is_null())),
        }
        if !self.stated.is_verdict {
            self.note_code(Candidate::whole(code.unwrap_or_default(), 7));
            problem::note_text(error.text("message").unwrap_or_default(), 0, None, self);
        }
    }

    fn read_tool_result(&mut self, result: ToolResult<'a>) {
        let mut payload = result.structured().filter(|content| content.is_object());
        let mut sentences = Vec::new_in(self.arena);
        for text in result.texts().filter_map(Json::as_str) {
            match Document::parse_container(text, self.arena) {
                Some(document) if document.is_whole() => payload = payload.or(Some(document.root)),
                _ => sentences.push(text),
            }
        }
        if let Some(payload) = payload {
            self.read_payload(payload);
        }
        let text = match sentences.as_slice() {
            [only] => only,
            several => &*self.arena.alloc_str(&several.join("\n")),
        };
        if self.message().is_none_or(|message| !text.ends_with(message)) {
            self.note_message(text, 0, None);
        }
    }
}
