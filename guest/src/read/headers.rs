//! A reply's headers, and the evidence in them.

use bumpalo::Bump;
use errwarden_lanes::{Class, before, contains, split_once};
use percent_encoding::percent_decode_str;

use super::evidence::{Candidate, Evidence};
use crate::json::Document;

/// Names and values.
pub type Pairs<'a> = &'a [(&'a str, &'a str)];

pub struct Headers<'a> {
    pub as_sent: Pairs<'a>,
    /// Names in lower case, values trimmed.
    normal: Pairs<'a>,
    pub content_type: Option<&'a str>,
    pub grpc_failure: Option<&'a str>,
    /// A file is data, whatever it holds.
    pub is_stored_file: bool,
}

impl<'a> Headers<'a> {
    pub fn new(as_sent: Pairs<'a>, arena: &'a Bump) -> Self {
        let (mut content_type, mut grpc_failure, mut is_stored_file) = (None, None, false);
        let normal = arena.alloc_slice_fill_iter(as_sent.iter().map(|(name, value)| {
            let (name, value) = (normal_name(name, arena), value.trim_ascii());
            match name {
                "content-type" => content_type = content_type.or(Some(value)),
                "grpc-status" if !matches!(value, "0" | "") => grpc_failure = grpc_failure.or(Some(value)),
                "last-modified" | "content-range" => is_stored_file = true,
                "accept-ranges" => is_stored_file |= !value.eq_ignore_ascii_case("none"),
                // Spring adds this one to ordinary replies.
                "content-disposition" => is_stored_file |= value != "inline;filename=f.txt",
                _ => {}
            }
            (name, value)
        }));
        Self { as_sent, normal, content_type, grpc_failure, is_stored_file }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.normal.iter().copied()
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.iter().find(|header| header.0 == name).map(|header| header.1)
    }

    /// The content type without its parameters, in its own letter case.
    pub fn media_type(&self) -> Option<&'a str> {
        Some(before(self.content_type?, ";").trim_ascii())
    }

    pub fn is_event_stream(&self) -> bool {
        self.media_type().is_some_and(|it| it.eq_ignore_ascii_case("text/event-stream"))
    }
}

fn normal_name<'a>(name: &'a str, arena: &'a Bump) -> &'a str {
    const UNUSUAL: &Class = &Class::of(" \t\r\n\x0c").span(b'A', b'Z');
    if !UNUSUAL.any(name.as_bytes()) {
        return name;
    }
    let copy = arena.alloc_str(name.trim_ascii());
    copy.make_ascii_lowercase();
    copy
}

pub const GRPC_CODES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

pub fn gather<'a>(headers: &Headers<'a>, found: &mut Evidence<'a>) {
    for (name, value) in headers.iter() {
        match name {
            "grpc-status" if value != "0" => {
                let code = value.parse().ok().and_then(|number: usize| GRPC_CODES.get(number));
                found.note_code(Candidate::whole(code.unwrap_or(&"UNKNOWN"), 0));
            }
            "grpc-message" => {
                let decoded = found.arena.alloc_str(&percent_decode_str(value).decode_utf8_lossy());
                found.note_message(decoded, 1, None);
            }
            "x-amzn-query-error" => {
                found.note_code(Candidate::part(value.split(';').next().unwrap_or(value), value, 0))
            }
            "x-amzn-errortype" => found.note_code(Candidate::part(aws_code(value), value, 1)),
            "x-ms-error-code" => found.note_code(Candidate::whole(value, 1)),
            "www-authenticate" => {
                if let Some(code) = challenge_parameter(value, "error=", found.arena) {
                    found.note_code(Candidate::part(code, value, 2));
                }
                if let Some(description) = challenge_parameter(value, "error_description=", found.arena) {
                    found.note_message(description, 4, None);
                }
            }
            "x-should-retry" | "stripe-should-retry" => match value.to_ascii_lowercase().as_str() {
                "false" => found.note_retryable(false),
                "true" => found.note_retryable(true),
                _ => {}
            },
            "grpc-retry-pushback-ms" if value.parse::<u64>().is_err() => found.note_retryable(false),
            "x-request-id" | "request-id" => found.note_request_id(value, 0),
            _ if name.ends_with("request-id") || name.ends_with("requestid") => {
                found.note_request_id(value, if contains(name, "client") { 5 } else { 1 });
            }
            _ if name.ends_with("correlation-id") || name.ends_with("trace-id") => found.note_request_id(value, 4),
            "cf-ray" => found.note_request_id(value, 6),
            _ => {}
        }
    }
}

/// `com.amazon.coral#ThrottlingException:http://…` names `ThrottlingException`.
pub fn aws_code(text: &str) -> &str {
    let text = text.split(':').next().unwrap_or(text);
    text.rsplit('#').next().unwrap_or(text)
}

fn challenge_parameter<'a>(challenge: &'a str, name: &str, arena: &'a Bump) -> Option<&'a str> {
    let value = split_once(challenge, name)?.1;
    // A quoted value has the same escapes as in JSON.
    if value.starts_with('"') { Document::parse(value, arena)?.root.as_str() } else { value.split([',', ' ']).next() }
}
