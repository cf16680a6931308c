//! A gRPC caller could read no other reply in the place of its own, so only the metadata around it is changed.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::types::{Failure, Verdict};
use super::{Header, header};

const STATUS: &str = "grpc-status";
const MESSAGE: &str = "grpc-message";
const PUSHBACK: &str = "grpc-retry-pushback-ms";
const UNKNOWN: u8 = 2;
const INTERNAL: u8 = 13;
const ESCAPED_IN_MESSAGE: &AsciiSet = &CONTROLS.add(b'%');

pub(crate) fn is_reply(status: Option<u16>, headers: &[impl Header]) -> bool {
    status == Some(200) && header(headers, "content-type").is_some_and(|kind| kind.starts_with("application/grpc"))
}

/// A block of metadata, for the policy to judge. The one that ends the call has its status.
pub(crate) fn describe(metadata: Vec<(String, String)>) -> Failure {
    Failure { status: Some(200), headers: metadata, ..Failure::default() }
}

/// What to send in the place of that block, if the verdict changes it. What a gRPC client acts on stays.
pub(crate) fn replacement(block: &Failure, verdict: Verdict) -> Option<Vec<(String, String)>> {
    let mut metadata = verdict.response?.headers;
    let Some(envelope) = verdict.envelope else { return Some(metadata) };
    let theirs = |name| header(&block.headers, name);
    let status = theirs(STATUS).map(|status| match status.parse().unwrap_or(UNKNOWN) {
        0 => INTERNAL.to_string(),
        status => status.to_string(),
    });
    // A policy may pass the upstream's own message on.
    let lacks_message = status.is_some() && header(&metadata, MESSAGE).is_none();
    let message = lacks_message.then(|| utf8_percent_encode(&envelope.message, ESCAPED_IN_MESSAGE).to_string());
    // To a client, a pushback that is no number is a negative one.
    let pushback = theirs(PUSHBACK).map(|ms| ms.parse::<i64>().unwrap_or(-1).to_string());

    metadata.retain(|(name, _)| !matches!(name.as_str(), STATUS | PUSHBACK | "content-type"));
    let content_type = theirs("content-type").map(str::to_owned);
    let own = [("content-type", content_type), (STATUS, status), (MESSAGE, message), (PUSHBACK, pushback)];
    metadata.extend(own.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
    Some(metadata)
}
