//! A gRPC call ends in a block of metadata, and its caller could read no other reply in the place of that.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::header;
use super::types::{Failure, Verdict};

const STATUS: &str = "grpc-status";
const MESSAGE: &str = "grpc-message";
const PUSHBACK: &str = "grpc-retry-pushback-ms";
const UNKNOWN: u8 = 2;
const INTERNAL: u8 = 13;
const ESCAPED_IN_MESSAGE: &AsciiSet = &CONTROLS.add(b'%');

pub(crate) fn is_reply(reply: &Failure) -> bool {
    reply.status == Some(200)
        && header(&reply.headers, "content-type").is_some_and(|kind| kind.starts_with("application/grpc"))
}

/// How the call ended, if these trailers say. A reply without messages says so in its headers.
pub(crate) fn ending(metadata: Vec<(String, String)>) -> Option<Failure> {
    header(&metadata, STATUS).is_some().then(|| Failure { status: Some(200), headers: metadata, ..Failure::default() })
}

/// What to send in the place of that metadata, if the verdict changes it. What a gRPC client acts on stays.
pub(crate) fn replacement(ending: &Failure, verdict: Verdict) -> Option<Vec<(String, String)>> {
    let mut metadata = verdict.response?.headers;
    let theirs = |name| header(&ending.headers, name);
    let status = match theirs(STATUS)?.parse().unwrap_or(UNKNOWN) {
        0 if verdict.failed => INTERNAL,
        status => status,
    };
    // A policy may pass the upstream's own message on.
    let message = verdict.envelope.filter(|_| header(&metadata, MESSAGE).is_none());
    let message = message.map(|envelope| utf8_percent_encode(&envelope.message, ESCAPED_IN_MESSAGE).to_string());
    // To a client, a pushback that is no number is a negative one.
    let pushback = theirs(PUSHBACK).map(|ms| ms.parse::<i64>().unwrap_or(-1).to_string());

    metadata.retain(|(name, _)| !matches!(name.as_str(), STATUS | PUSHBACK | "content-type"));
    let content_type = theirs("content-type").map(str::to_owned);
    let own =
        [("content-type", content_type), (STATUS, Some(status.to_string())), (MESSAGE, message), (PUSHBACK, pushback)];
    metadata.extend(own.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
    Some(metadata)
}
