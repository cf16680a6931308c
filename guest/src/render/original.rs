//! Replies that keep the upstream's own shape.

use errwarden_sensitive::Kinds;

use super::headers;
use crate::json::range_in;
use crate::read::{Event, Reply};
use crate::redact::{CREDENTIALS, Place, Reach, Scrubber};
use crate::types::Response;

const BODY: Place = Place::Root("body");

/// Whether there is an upstream reply that could be sent on.
pub fn exists(reply: &Reply) -> bool {
    let failure = &reply.call.failure;
    (failure.status.is_some() || reply.is_rpc)
        && failure.transport.is_none()
        && failure.exception.is_none()
        && reply.limit.is_none()
}

/// The whole body, scrubbed in place. Of a stream, `reach` applies to the deciding event.
pub fn body<'a>(reply: &Reply<'a>, scrubber: &mut Scrubber<'a>, reach: Reach, hidden: Kinds) -> String {
    match reply.event {
        Some(event) => {
            let data = scrubber.document(BODY, event.data, reach, hidden);
            with_event_data(reply, event, data.as_str(), scrubber, CREDENTIALS)
        }
        None => scrubber.document(BODY, reply.text, reach, hidden).as_str().to_owned(),
    }
}

fn with_event_data<'a>(
    reply: &Reply<'a>,
    event: Event<'a>,
    data: &str,
    scrubber: &mut Scrubber<'a>,
    elsewhere: Kinds,
) -> String {
    let range = range_in(reply.text, event.raw);
    let mut other = |text: &'a str| scrubber.text(BODY, text, elsewhere).as_str();
    if data == event.data {
        return other(reply.text).to_owned();
    }
    let framed = frame(event.name.map(&mut other), event.id.map(&mut other), data);
    [other(&reply.text[..range.start]), &framed, other(&reply.text[range.end..])].concat()
}

/// One server-sent event.
pub fn frame(name: Option<&str>, id: Option<&str>, data: &str) -> String {
    let fields = name.map(|name| ("event: ", name)).into_iter().chain(id.map(|id| ("id: ", id)));
    let lines = fields.chain(data.split('\n').map(|line| ("data: ", line)));
    lines.flat_map(|(field, value)| [field, value, "\n"]).chain(["\n"]).collect()
}

/// A failure as it came, but for its credentials.
pub fn monitored<'a>(reply: &Reply<'a>, scrubber: &mut Scrubber<'a>, reach: Reach) -> Option<Response> {
    exists(reply).then(|| Response {
        status: reply.call.failure.status.unwrap_or(200),
        headers: headers::without_credentials(reply, scrubber),
        body: body(reply, scrubber, reach, CREDENTIALS),
    })
}

/// A success whose JSON or text has become `content`.
pub fn with_body<'a>(reply: &Reply<'a>, content: &str, scrubber: &mut Scrubber<'a>) -> Response {
    Response {
        status: reply.call.failure.status.unwrap_or(200),
        headers: headers::without_secrets(reply, scrubber),
        body: match reply.event {
            Some(event) => with_event_data(reply, event, content, scrubber, Kinds::NONE),
            None => content.to_owned(),
        },
    }
}
