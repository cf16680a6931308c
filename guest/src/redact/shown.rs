//! The part of the evidence that one caller gets to see.

use errwarden_sensitive::Kinds;

use super::details::Details;
use super::{CREDENTIALS, Clean, PRIVATE, Place, Scrubber};
use crate::json::{self, Json};
use crate::policy::file::Show;
use crate::read::{Candidate, Evidence, Reply};
use crate::types::Source;

/// A code that stands further into a message than this is not worth searching the message for.
const CODE_SEARCH_BYTES: usize = 8 * 1024;
const AUDIT_BYTES: usize = 16 * 1024;

#[derive(Default)]
pub struct Shown<'a> {
    pub message: Option<Clean<'a>>,
    pub upstream_code: Option<Clean<'a>>,
    pub request_id: Option<Clean<'a>>,
    /// A JSON object.
    pub details: Option<Clean<'a>>,
    pub next_steps: Vec<Clean<'a>>,
    /// The JSON-RPC error's `data`, where a client acts on it.
    pub rpc_data: Option<Clean<'a>>,
    /// The caller's JSON-RPC id, as JSON.
    pub rpc_id: Option<Clean<'a>>,
    pub tool: Option<Clean<'a>>,
    pub challenge: Option<Clean<'a>>,
}

impl<'a> Scrubber<'a> {
    /// A secret with a quote or a bracket in it breaks a body that does not escape it, and is then read as two harmless
    /// halves. So of a broken body that holds one, only its whole text is shown.
    pub fn distrust_pieces(&self, reply: &Reply<'a>, evidence: &mut Evidence<'a>) {
        let whole = reply.content();
        let is_torn = |text: &&str| {
            text.trim_ascii_start().starts_with(['{', '[', '<']) && self.holds_secret(text) && !json::is_valid(text)
        };
        if self.secrets.is_some()
            && let Some(text) = [whole].into_iter().chain(evidence.payload.map(Json::raw)).find(is_torn)
        {
            evidence.keep_only(text);
        }
    }

    /// `named` are the details that count as evidence.
    pub fn show(
        &mut self,
        reply: &Reply<'a>,
        evidence: &Evidence<'a>,
        show: Show,
        named: &[String],
        hidden: Kinds,
    ) -> Shown<'a> {
        let most = self.policy.settings().message_bytes;
        let (theirs, ours) = (evidence.request_id(), reply.call.context.request_id.as_deref());
        let request_id = if show == Show::Nothing { ours.or(theirs) } else { theirs.or(ours) };
        let request_id = request_id.map(|id| self.bounded(Place::Root("request_id"), id, PRIVATE, 200));
        let challenge = reply.headers.get("www-authenticate").filter(|_| reply.call.failure.source != Source::Target);
        let mut shown = Shown {
            request_id,
            rpc_id: reply.mcp.and_then(|mcp| mcp.id).map(|id| self.rpc_id(id)),
            tool: reply.tool_name().map(|name| self.bounded(Place::Root("tool"), name, CREDENTIALS, 200)),
            challenge: challenge.map(|it| self.text(Place::Root("headers/www-authenticate"), it, CREDENTIALS)),
            ..Shown::default()
        };
        if let Some(data) = evidence.rpc_data.filter(|_| reply.steers(evidence.rpc_code) && !evidence.stated.is_verdict)
        {
            shown.rpc_data = Some(Details::new(self, hidden).value(Place::Root("data"), data));
        }
        let upstream_code = match show {
            Show::Nothing => None,
            Show::Evidence => {
                let kept: Vec<_> =
                    evidence.details.iter().filter(|it| named.iter().any(|name| name == it.key)).copied().collect();
                shown.details = Details::new(self, hidden).object(&[], &kept, evidence.payload);
                evidence.codes.first().filter(|code| code.is_public())
            }
            Show::All => {
                shown.message =
                    evidence.message().map(|text| self.bounded_document(Place::Root("message"), text, hidden, most));
                shown.details =
                    Details::new(self, hidden).object(&evidence.fields, &evidence.details, evidence.payload);
                let steps = evidence.next_steps.iter().take(5);
                shown.next_steps =
                    steps.map(|step| self.bounded(Place::Root("next_steps"), step, hidden, most)).collect();
                evidence.codes.first()
            }
        };
        shown.upstream_code = upstream_code.and_then(|code| self.code(*code, hidden));
        shown
    }

    /// `None` if it is part of something hidden.
    pub fn code(&mut self, Candidate { text, within, .. }: Candidate<'a>, hidden: Kinds) -> Option<Clean<'a>> {
        if text.len() < within.len() {
            let start = within.find(text).filter(|start| *start < CODE_SEARCH_BYTES)?;
            let end = start + text.len();
            self.find(within, end, PRIVATE).iter().all(|span| span.range.end <= start).then_some(())?;
        }
        Some(self.text(Place::Root("upstream_code"), text, hidden))
    }

    /// The id must come back as it was sent, unless it is a credential.
    fn rpc_id(&mut self, id: &'a str) -> Clean<'a> {
        let is_intact = !id.starts_with('"') || self.text(Place::Root("id"), id, CREDENTIALS).0 == id;
        Clean(if is_intact { id } else { "\"[credential]\"" })
    }

    /// The upstream's own words, for the operator. It adds nothing to the list of redactions.
    pub fn audit(&mut self, reply: &Reply<'a>) -> String {
        let (listed, arguments) = (self.take_redactions(), self.arguments.take());
        // The caller may see again what it sent, but the log may not.
        let sent = std::mem::take(&mut self.sent);
        let failure = &reply.call.failure;
        let thrown = failure.exception.iter().flat_map(|it| [it.type_.as_str(), &it.message, &it.stack]);
        let texts = thrown.chain(reply.headers.get("grpc-message")).chain([reply.content()]);
        let scrubbed =
            texts.map(|text| self.bounded_document(Place::Root("audit"), text.trim_ascii(), PRIVATE, AUDIT_BYTES).0);
        let status = failure.status.map(|status| format!("HTTP {status}"));
        let transport = failure.transport.map(crate::names::Named::name);
        let lines: Vec<_> =
            status.as_deref().into_iter().chain(transport).chain(scrubbed).filter(|it| !it.is_empty()).collect();
        (self.redactions, self.arguments, self.sent) = (listed, arguments, sent);
        lines.join("\n")
    }
}
