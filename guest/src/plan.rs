//! Says from a reply's status and headers whether its body needs reading.

use bumpalo::Bump;
use errwarden_lanes::{before, contains};

use crate::arena;
use crate::policy::Policy;
use crate::read::{Message, Reply};
use crate::types::Call;

/// What to do with a body whose status and headers have arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handling {
    /// Forward it as it comes, with no verdict.
    Pass,
    /// Read up to one byte more than this many, and ask for a verdict.
    Buffer(u32),
    /// Ask for a verdict on each server-sent event, of up to one byte more than this many.
    Events(u32),
}

impl Policy {
    /// Says what to do with the body of a call that does not have it yet.
    pub fn plan(&self, call: &Call) -> Handling {
        arena::with(|arena| self.handling(call, Message::of(call, arena), arena))
    }

    /// The same, with these headers in the place of the call's own.
    pub fn plan_for(&self, call: &Call, headers: &[(&str, &str)]) -> Handling {
        arena::with(|arena| self.handling(call, Message { headers, body: &[] }, arena))
    }

    fn handling(&self, call: &Call, message: Message, arena: &Bump) -> Handling {
        let limit = self.body_limit(call);
        let reply = Reply::new(call, message, limit, arena);
        if reply.failing_status().is_some() || reply.headers.grpc_failure.is_some() {
            Handling::Buffer(limit)
        } else if has_no_result(call) || reply.is_download() {
            Handling::Pass
        } else if reply.headers.is_event_stream() {
            Handling::Events(limit)
        } else if reply.should_be_rpc() || may_be_error(&reply, limit) {
            Handling::Buffer(limit)
        } else {
            Handling::Pass
        }
    }
}

fn has_no_result(call: &Call) -> bool {
    call.failure.status.is_some_and(|status| !(200..300).contains(&status) || matches!(status, 204..=206))
        || call.context.method.as_ref().is_some_and(|method| method.eq_ignore_ascii_case("HEAD"))
}

fn may_be_error(reply: &Reply, limit: u32) -> bool {
    let length = reply.headers.get("content-length").and_then(|length| length.parse::<u64>().ok());
    let content_type = reply.headers.content_type.unwrap_or_default().to_ascii_lowercase();
    let media_type = before(&content_type, ";").trim_ascii();
    let is_sequence = contains(&content_type, "stream") || media_type.ends_with("ndjson");
    let is_document = media_type.ends_with("json")
        || contains(media_type, "-json-")
        || media_type.ends_with("/xml")
        || media_type.ends_with("soap+xml");
    // Text of unknown length may be a log that never ends.
    let is_short_text = matches!(media_type, "" | "text/plain" | "text/html") && length.is_some();
    // Past the limit only a JSON-RPC reply matters, and that answers a POST.
    let may_be_rpc = is_document && reply.call.context.method.as_ref().is_none_or(|it| it.eq_ignore_ascii_case("POST"));
    (is_document && !is_sequence || is_short_text) && (may_be_rpc || length.is_none_or(|length| length <= limit.into()))
}
