//! Turns HTTP messages into calls, without any I/O. The Envoy filter compiles these files too.

mod coding;
mod events;
mod held;
pub(crate) mod request;

pub(crate) use coding::{Decoder, readable_codings};
pub(crate) use events::Events;
pub(crate) use held::Held;

use super::types;

/// The first value of a header, given its name in lower case.
pub(crate) fn header<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    headers.iter().find(|(given, _)| given == name).map(|(_, value)| value.as_str())
}

/// Whether a reply is gRPC, whose callers could read no other reply in its place.
pub(crate) fn is_grpc(reply: &types::Failure) -> bool {
    reply.status == Some(200)
        && header(&reply.headers, "content-type").is_some_and(|kind| kind.starts_with("application/grpc"))
}
