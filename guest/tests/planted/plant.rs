//! Puts a secret somewhere in a call.

use std::ops::Range;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::common::secret::{Origin, Secret};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    /// In the place of any string of the body, key or value.
    WholeString,
    /// Between the words of one, where JSON inside a string has its own keys and values.
    InsideString,
    /// As a member that the readers give a meaning.
    Member,
    /// In JSON inside strings, up to three deep.
    Nested,
    /// At any byte of the body, which may break it.
    Anywhere,
    /// Across the place where a message, the details, the audit or a shortened result ends.
    AcrossCut,
    HeaderValue,
    HeaderName,
    /// In the id or the name of a server-sent event, or in an event before the failing one.
    Event,
    Exception,
    /// In the request id, the tool's name or the dialect's.
    Context,
}

impl Spot {
    pub const ALL: [Self; 11] = [
        Self::WholeString,
        Self::InsideString,
        Self::Member,
        Self::Nested,
        Self::Anywhere,
        Self::AcrossCut,
        Self::HeaderValue,
        Self::HeaderName,
        Self::Event,
        Self::Exception,
        Self::Context,
    ];
}

const MEMBERS: &str = "message detail code type __type name status error reason request_id trace_id next_steps hint \
    execution_id remediation field path pointer data retry_after outcome title cause warnings";
const HEADERS: &str = "x-request-id x-correlation-id www-authenticate retry-after x-ratelimit-policy content-type \
    mcp-session-id grpc-message x-amzn-errortype x-amzn-query-error x-ms-error-code location set-cookie x-debug";
/// The sizes at which the engine or a test policy cuts a text.
const CUTS: [usize; 11] = [64, 128, 200, 240, 400, 960, 1024, 2048, 4096, 8192, 16_384];

/// Tells the engine about the secret, as far as its origin does, and plants it.
/// The result is where: `Anywhere` in a body that has no such `spot`.
pub fn plant(call: &mut Value, secret: &Secret, spot: Spot, rng: &mut Rng) -> Spot {
    let context = &mut call["context"];
    match secret.origin {
        Origin::Host => context["secrets"] = json!([secret.value]),
        Origin::Arguments => {
            context["arguments"] = json!({"login": {one_of("password api_key clientSecret", rng): secret.value}});
        }
        Origin::Vendor => {}
    }
    let text = secret.spelling.as_str();
    let failure = &mut call["failure"];
    match spot {
        Spot::HeaderValue => {
            let challenge = format!(r#"Bearer error={0}, error_description={0}"#, quoted(text));
            failure["headers"][one_of(HEADERS, rng)] = json!(if rng.u8(..4) == 0 { &challenge } else { text });
        }
        Spot::HeaderName => {
            failure["headers"][format!("{text}{}", if rng.bool() { ".request-id" } else { "" })] = json!("1")
        }
        Spot::Exception => {
            failure["exception"]["public"] = json!(rng.bool());
            failure["exception"][one_of("type message stack", rng)] = json!(text);
        }
        Spot::Context => match rng.u8(..3) {
            0 => call["context"]["request_id"] = json!(text),
            1 => call["context"]["tool"]["name"] = json!(text),
            _ => call["context"]["upstream"] = json!(text),
        },
        _ => {
            let body = failure["body"].as_str().unwrap();
            let Some(planted) = in_body(body, text, spot, rng) else {
                let (before, after) = body.split_at(body.floor_char_boundary(rng.usize(..=body.len())));
                failure["body"] = format!("{before} {} {after}", escaped(text)).into();
                return Spot::Anywhere;
            };
            failure["body"] = planted.into();
        }
    }
    spot
}

fn in_body(body: &str, text: &str, spot: Spot, rng: &mut Rng) -> Option<String> {
    let splice = |range: Range<usize>, new: &str| [&body[..range.start], new, &body[range.end..]].concat();
    let string = rng.choice(strings(body));
    let object = rng.choice(body.match_indices("{\"").map(|(at, _)| at + 1).collect::<Vec<_>>());
    Some(match (spot, string, object) {
        (Spot::WholeString, Some(string), _) => splice(string, &escaped(text)),
        (Spot::InsideString, Some(string), _) => {
            let gaps = body[string.clone()].match_indices(' ').map(|(at, _)| string.start + at);
            let at = rng.choice(gaps.chain([string.start, string.end]).collect::<Vec<_>>()).unwrap();
            splice(at..at, &format!(" {} ", escaped(text)))
        }
        (Spot::Member, _, Some(at)) => splice(at..at, &format!(r#""{}":{},"#, one_of(MEMBERS, rng), quoted(text))),
        (Spot::Nested, Some(string), _) => {
            let wrap = |inner: String, _| json!({one_of(MEMBERS, rng): inner}).to_string();
            splice(string, &escaped(&(0..1 + text.len() % 3).fold(text.to_owned(), wrap)))
        }
        (Spot::AcrossCut, string, _) => {
            let lead = rng.choice(CUTS).unwrap() - rng.usize(1..text.len().min(60));
            let long = format!("{} {text} {}", &"and so on ".repeat(lead / 10 + 1)[..lead], "more ".repeat(40));
            string.map_or(long.clone(), |string| splice(string, &escaped(&long)))
        }
        (Spot::Event, ..) => {
            let lead = ["event: error\nid: @\n", "event: @\n", "data: @\n\nevent: error\n", "event: error\n: @\n"];
            format!("{}data: {}\n\n", rng.choice(lead).unwrap().replace('@', text), body.replace('\n', "\ndata: "))
        }
        _ => return None,
    })
}

/// Where the insides of a text's quoted strings are.
fn strings(text: &str) -> Vec<Range<usize>> {
    let mut is_escaped = false;
    let quotes = text.bytes().enumerate().filter_map(|(at, byte)| {
        let is_quote = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_quote.then_some(at)
    });
    quotes.collect::<Vec<_>>().chunks_exact(2).map(|pair| pair[0] + 1..pair[1]).collect()
}

fn quoted(text: &str) -> String {
    json!(text).to_string()
}

fn escaped(text: &str) -> String {
    let quoted = quoted(text);
    quoted[1..quoted.len() - 1].to_owned()
}

fn one_of(words: &'static str, rng: &mut Rng) -> &'static str {
    rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
}
