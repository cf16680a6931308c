//! The reply for a failure, from the first template that fits.

use errwarden_sensitive::Kinds;

use super::wording::Circumstances;
use super::{Slots, headers, original};
use crate::json::Writer;
use crate::policy::Policy;
use crate::policy::file::{Reply as ReplyTemplate, ToolResult};
use crate::policy::template::Template;
use crate::redact::{CREDENTIALS, Place, Reach, Scrubber};
use crate::types::{Headers, Response, Source};

pub struct Renderer<'r, 'a> {
    pub policy: &'a Policy,
    pub circumstances: &'r Circumstances<'r, 'a>,
    pub slots: &'r Slots<'a>,
    pub scrubber: &'r mut Scrubber<'a>,
    pub hidden: Kinds,
    /// How much is scrubbed of a reply that keeps its shape.
    pub reach: Reach,
}

impl Renderer<'_, '_> {
    /// `None` only if the root policy lacks a last template that always fits.
    pub fn response(mut self) -> Option<Response> {
        let mut templates = self.policy.replies_for(self.circumstances.traits);
        let template = templates.find(|it| self.suits_caller(it) && self.circumstances.fit(&it.when))?;
        let reply = self.circumstances.reply;
        let usual_status = match template {
            _ if template.keep => reply.call.failure.status.unwrap_or(200),
            _ if template.body.is_some() => self.slots.status,
            _ => 200,
        };
        let status =
            template.status.map_or(usual_status, |it| it.resolve(reply.failing_status()).unwrap_or(usual_status));
        let mut response = Response { status, headers: self.headers(template, status), body: self.body(template) };
        if reply.call.context.delivered && !template.keep {
            let id = reply
                .event
                .and_then(|it| it.id)
                .map(|id| self.scrubber.text(Place::Root("body"), id, CREDENTIALS).as_str());
            response.body =
                original::frame(Some(if reply.mcp.is_some() { "message" } else { "error" }), id, &response.body);
            headers::set_own(&mut response.headers, "content-type", "text/event-stream");
        }
        Some(response)
    }

    fn suits_caller(&self, template: &ReplyTemplate) -> bool {
        let reply = self.circumstances.reply;
        let is_delivered = reply.call.context.delivered;
        match reply.mcp {
            _ if template.keep && (!original::exists(reply) || is_delivered && reply.event.is_none()) => false,
            Some(_) if template.keep => {
                reply.call.failure.source != Source::Target && (reply.is_rpc || reply.steers(None))
            }
            Some(mcp) if template.tool_result.is_some() => mcp.method == "tools/call",
            Some(_) => template.body.is_none() || !is_delivered,
            None => template.keep || template.body.is_some(),
        }
    }

    fn headers(&mut self, template: &ReplyTemplate, status: u16) -> Headers {
        let (reply, envelope) = (self.circumstances.reply, &self.slots.envelope);
        let mut headers = headers::allowed(reply, self.policy, self.scrubber, self.hidden);
        match reply.headers.content_type.filter(|_| template.keep) {
            Some(theirs) => headers::set(
                &mut headers,
                "content-type",
                self.scrubber.text(Place::Root("headers"), theirs, CREDENTIALS).as_str(),
            ),
            None if template.headers.0.iter().any(|(name, _)| name.0 == "content-type") => {}
            None => headers::set_own(&mut headers, "content-type", "application/json"),
        }
        if !matches!(status, 401 | 403) && !template.keep {
            headers.retain(|(name, _)| name != "www-authenticate");
        }
        for (name, text) in &template.headers.0 {
            self.slots.text(text).into_iter().for_each(|value| headers::set(&mut headers, &name.0, value));
        }
        if let Some(wait_ms) = envelope.retry_after_ms {
            headers::set_own(&mut headers, "retry-after", itoa::Buffer::new().format(wait_ms.div_ceil(1000)));
        }
        // Stock SDKs resend a 409, a 429 or a 5xx unless they are told not to.
        if (status >= 400 || reply.mcp.is_none()) && (!envelope.retryable || envelope.attempts_spent) {
            headers::set_own(&mut headers, "x-should-retry", "false");
            headers::set_own(&mut headers, "stripe-should-retry", "false");
        }
        headers
    }

    fn body(&mut self, template: &ReplyTemplate) -> String {
        if template.keep {
            let body = original::body(self.circumstances.reply, self.scrubber, self.reach, self.hidden);
            return self.with_added(body, &template.add.0);
        }
        let mut out = Writer::with_capacity(1024);
        if let Some(body) = &template.body {
            self.write_or_empty(body, &mut out);
            return out.finish();
        }
        out.object(|out| {
            out.name("jsonrpc").string("2.0");
            if let Some(id) = self.slots.shown.rpc_id {
                out.name("id").raw(id.as_str());
            }
            template.rpc_error.iter().for_each(|error| self.write_or_empty(error, out.name("error")));
            template.tool_result.iter().for_each(|result| self.write_tool_result(result, out.name("result")));
        });
        out.finish()
    }

    fn with_added(&self, mut body: String, members: &[(String, Template)]) -> String {
        let reply = self.circumstances.reply;
        let object = reply.document.filter(|it| it.is_whole() && it.root.is_object() && reply.event.is_none());
        let (Some(object), Some(end)) = (object.map(|it| it.root), body.rfind('}')) else { return body };
        let mut out = Writer::default();
        for (key, value) in members.iter().filter(|(key, _)| object.get(key).is_none()) {
            self.slots.write_member(key, value, members, &mut out);
        }
        if out.len() > 0 {
            body.insert_str(end, &[if object.is_something() { "," } else { "" }, &out.finish()].concat());
        }
        body
    }

    fn write_or_empty(&self, template: &Template, out: &mut Writer) {
        if !self.slots.write(template, out) {
            out.raw("{}");
        }
    }

    fn write_tool_result(&self, result: &ToolResult, out: &mut Writer) {
        let tool = self.circumstances.reply.call.context.tool.as_ref();
        // One official client throws when `structuredContent` misses the tool's schema, and the error is lost.
        let has_schema = tool.is_some_and(|tool| tool.has_output_schema == Some(true));
        let structured = result.structured.as_ref().and_then(|template| self.slots.json(template));
        let text = result.text.as_ref().and_then(|template| match template {
            Template::Text(text) => self.slots.text(text).map(str::to_owned),
            json => self.slots.json(json),
        });
        let as_text = structured.as_ref().filter(|_| has_schema || text.is_none());
        out.object(|out| {
            out.name("content").array(text.iter().chain(as_text), |out, text| {
                out.object(|out| _ = out.name("type").string("text").name("text").string(text));
            });
            if let Some(structured) = structured.as_ref().filter(|_| !has_schema) {
                out.name("structuredContent").raw(structured);
            }
            if result.is_error != Some(false) {
                out.name("isError").boolean(true);
            }
            // The newest revision requires it, and older ones ignore it.
            out.name("resultType").string("complete");
        });
    }
}
