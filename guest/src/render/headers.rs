//! The headers of a reply.

use errwarden_lanes::{Class, contains};
use errwarden_sensitive::{Kind, Kinds, key_kind};

use crate::policy::Policy;
use crate::read::Reply;
use crate::redact::{CREDENTIALS, Place, Scrubber};
use crate::types::{Headers, Source};

const IN_NAMES: &Class = &Class::of("!#$%&'*+-.^_`|~").span(b'0', b'9').span(b'a', b'z').span(b'A', b'Z');
const IN_VALUES: &Class = &Class::of("\t").span(b' ', b'~');

pub fn is_header_name(name: &str) -> bool {
    !name.is_empty() && IN_NAMES.all(name.as_bytes())
}

pub fn is_header_value(value: &str) -> bool {
    IN_VALUES.all(value.as_bytes())
}

fn is_value_letter(letter: char) -> bool {
    u8::try_from(letter).is_ok_and(|byte| IN_VALUES.has(byte))
}

/// Sets a header of the engine's own, which needs no checking.
pub fn set_own(headers: &mut Headers, name: &str, value: &str) {
    headers.retain(|(other, _)| other != name);
    headers.push((name.to_owned(), value.to_owned()));
}

/// Adds a header whose value stays text: what could end the line, or trouble a client, becomes `?`.
fn add(headers: &mut Headers, name: &str, value: &str) {
    let value = if is_header_value(value) { value.to_owned() } else { value.replace(|it| !is_value_letter(it), "?") };
    headers.push((name.to_owned(), value));
}

pub fn set(headers: &mut Headers, name: &str, value: &str) {
    headers.retain(|(other, _)| other != name);
    add(headers, name, value);
}

/// Headers that belong to one hop, or describe bytes that are being replaced.
fn is_stale(name: &str) -> bool {
    matches!(
        name,
        "connection"
            | "keep-alive"
            | "proxy-connection"
            | "te"
            | "trailer"
            | "transfer-encoding"
            | "upgrade"
            | "content-length"
            | "content-encoding"
            | "content-range"
            | "content-md5"
            | "etag"
            | "last-modified"
            | "signature"
            | "signature-input"
    ) || name.ends_with("digest")
        || contains(name, "checksum")
        || contains(name, "crc32")
}

/// The upstream's headers that `wanted` picks, scrubbed.
fn copied<'a>(
    reply: &Reply<'a>,
    scrubber: &mut Scrubber<'a>,
    hidden: impl Fn(&str) -> Kinds,
    wanted: impl Fn(&str, &str) -> bool,
) -> Headers {
    let mut headers = Headers::with_capacity(4);
    let of_this_hop: Vec<_> =
        reply.headers.get("connection").iter().flat_map(|names| names.split(',').take(16)).collect();
    for ((name, value), &(sent_name, _)) in reply.headers.iter().zip(reply.headers.as_sent) {
        if !wanted(name, value) || !is_header_name(name) || is_stale(name) {
            continue;
        }
        let (at, hidden) = (Place::Root("headers"), hidden(name));
        let clean_name = scrubber.text(at, sent_name, hidden);
        if clean_name.as_str() == sent_name && !of_this_hop.iter().any(|it| it.trim_ascii().eq_ignore_ascii_case(name))
        {
            let clean = scrubber.text(Place::Member(&at, clean_name), value, hidden).as_str();
            // Such a value is base64, and a gRPC client fails the whole call over a marker in it.
            if clean == value || !name.ends_with("-bin") {
                add(&mut headers, name, clean);
            }
        }
    }
    headers
}

/// Those of a failure that the policy lets pass. `hidden` is what this caller does not see of a message.
pub fn allowed<'a>(reply: &Reply<'a>, policy: &Policy, scrubber: &mut Scrubber<'a>, hidden: Kinds) -> Headers {
    let is_target = reply.call.failure.source == Source::Target;
    let list = || policy.all(move |file| if is_target { &file.headers.pass_from_target } else { &file.headers.pass });
    let hidden_in = |name: &str| if name == "grpc-message" { hidden } else { CREDENTIALS };
    copied(reply, scrubber, hidden_in, |name, _| {
        name != "content-type" && list().any(|it| it.matches(name)) && !is_credential_header(name)
    })
}

/// All of a failure's but its credentials.
pub fn without_credentials<'a>(reply: &Reply<'a>, scrubber: &mut Scrubber<'a>) -> Headers {
    copied(reply, scrubber, |_| CREDENTIALS, |name, _| !is_credential_header(name))
}

/// All of a success's. A cookie that repeats a secret is left out, since a marker in its place would end the session.
pub fn without_secrets<'a>(reply: &Reply<'a>, scrubber: &mut Scrubber<'a>) -> Headers {
    let is_echo = |value: &&str| scrubber.holds_secret(value);
    let echoes: rustc_hash::FxHashSet<_> =
        reply.headers.iter().filter(|it| it.0 == "set-cookie").map(|it| it.1).filter(is_echo).collect();
    copied(reply, scrubber, |_| Kinds::NONE, |name, value| name != "set-cookie" || !echoes.contains(value))
}

pub fn is_credential_header(name: &str) -> bool {
    let steers = matches!(name, "www-authenticate" | "mcp-session-id")
        || name.starts_with("access-control-")
        || contains(name, "limit");
    !steers && key_kind(name).is_some_and(|(kind, _)| kind == Kind::Credential)
}
