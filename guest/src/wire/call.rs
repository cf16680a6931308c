//! Reads a call from its JSON form, refusing whatever it does not know.

use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::json::{self, Document, Json, Member};
use crate::names::{Named, nearest};
use crate::types::{Call, Context, Exception, Failure, Headers, Rpc, Tool};
use crate::{arena, redact};

/// Why a text is no call. It names the place and the cause, and quotes no value.
#[derive(Debug, PartialEq, Eq)]
pub struct InvalidCall {
    path: Vec<String>,
    cause: String,
}

type Parsed<T> = Result<T, InvalidCall>;

impl InvalidCall {
    fn new(cause: impl Into<String>) -> Self {
        Self { path: Vec::new(), cause: cause.into() }
    }

    fn expected(what: &str) -> Self {
        Self::new(format!("expected {what}"))
    }

    fn unknown(what: &str, name: &str, known: &[&str]) -> Self {
        let meant = nearest(name, known.iter().copied()).unwrap_or_default();
        let is_close =
            strsim::osa_distance(&name.chars().take(32).collect::<String>().to_ascii_lowercase(), meant) <= 2;
        let name = if is_close { redact::quotable(name) } else { quotable(name).to_owned() };
        Self::new(format!("unknown {what} `{name}`, did you mean `{meant}`?"))
    }

    fn under(mut self, key: &str) -> Self {
        self.path.insert(0, key.to_owned());
        self
    }
}

/// A misplaced value may be a secret, so only plain words are repeated.
fn quotable(name: &str) -> &str {
    let is_word = |word: &str| {
        word.bytes().enumerate().all(|(place, it)| it.is_ascii_lowercase() || place == 0 && it.is_ascii_uppercase())
    };
    if name.len() <= 24 && name.split(['_', '-']).all(is_word) { name } else { "…" }
}

impl fmt::Display for InvalidCall {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.path.is_empty() { "the call".to_owned() } else { self.path.join(".") };
        write!(out, "{place}: {}", self.cause)
    }
}

impl std::error::Error for InvalidCall {}

/// Reads `{"failure": …, "context": …}`. `body`, when given, stands for the failure's body.
pub fn parse_call(text: &[u8], body: Option<Vec<u8>>) -> Parsed<Call> {
    let text = simdutf8::basic::from_utf8(text).map_err(|_| InvalidCall::expected("UTF-8 text"))?;
    let text = text.trim_start_matches('\u{feff}');
    // A body that nests too deep still gets a verdict, so the call around it has no limit on depth.
    let mut call = arena::with(|arena| match Document::parse_to_depth(text, arena, u32::MAX / 2) {
        Some(document) if document.is_whole() && document.root.is_object() => call(document.root),
        _ => Err(syntax_error(text)),
    })?;
    if let Some(body) = body {
        call.failure.body = body;
    }
    Ok(call)
}

fn syntax_error(text: &str) -> InvalidCall {
    match serde_json::from_str::<serde::de::IgnoredAny>(text) {
        Ok(_) => InvalidCall::expected("an object with `failure` and `context`"),
        Err(error) => InvalidCall::new(format!("not JSON: {error}")),
    }
}

/// Fills a record from an object, each key by its own reader. `null` counts as absent.
macro_rules! record {
    ($members:expr, $value:ident, $($key:literal => $assign:expr),* $(,)?) => {
        for Member { key, value: $value, .. } in $members.filter(|member| !member.value.is_null()) {
            let mut read = || -> Parsed<bool> {
                match key {
                    $($key => $assign,)*
                    _ => return Ok(false),
                }
                Ok(true)
            };
            if !read().map_err(|error| error.under(key))? {
                return Err(InvalidCall::unknown("key", key, &[$($key),*]));
            }
        }
    };
}

fn call(object: Json) -> Parsed<Call> {
    let mut call = Call::default();
    record!(members(object)?, value,
        "failure" => failure(value, &mut call.failure)?,
        "context" => context(value, &mut call.context)?,
    );
    Ok(call)
}

fn failure(object: Json, it: &mut Failure) -> Parsed<()> {
    record!(members(object)?, value,
        "status" => it.status = Some(status(value)?),
        "headers" => it.headers = headers(value)?,
        "body" => it.body = body(value)?,
        "body_base64" => it.body = base64(value)?,
        "transport" => it.transport = Some(name(value)?),
        "exception" => it.exception = Some(exception(value)?),
        "source" => it.source = name(value)?,
        "mock" => it.mock = boolean(value)?,
    );
    Ok(())
}

fn exception(object: Json) -> Parsed<Exception> {
    let mut it = Exception::default();
    record!(members(object)?, value,
        "type" => it.type_ = string(value)?,
        "message" => it.message = string(value)?,
        "stack" => it.stack = string(value)?,
        "public" => it.public = boolean(value)?,
    );
    Ok(it)
}

fn context(object: Json, it: &mut Context) -> Parsed<()> {
    record!(members(object)?, value,
        "tool" => it.tool = Some(tool(value)?),
        "method" => it.method = Some(string(value)?),
        "idempotency_key" => it.idempotency_key = Some(string(value)?),
        "only_request" => it.only_request = boolean(value)?,
        "roles" => it.roles = strings(value)?,
        "arguments" => it.arguments = Some(value.raw().into()),
        "rpc" => it.rpc = Some(rpc(value)?),
        "upstream" => it.upstream = Some(string(value)?),
        "attempt" => it.attempt = Some(number(value)?),
        "earlier_outcome" => it.earlier_outcome = Some(name(value)?),
        "remaining_ms" => it.remaining_ms = Some(milliseconds(value)?),
        "delivered" => it.delivered = boolean(value)?,
        "now_ms" => it.now_ms = Some(milliseconds(value)?),
        "seed" => it.seed = Some(number(value)?),
        "request_id" => it.request_id = Some(string(value)?),
        "secrets" => it.secrets.extend(strings(value)?),
        "environment" => it.secrets.extend(redact::environment_secrets(members(value).map(|_| value)?)),
        "audit" => it.audit = boolean(value)?,
    );
    Ok(())
}

/// Hosts pass a tool as `tools/list` gave it, so other keys are ignored here.
fn tool(object: Json) -> Parsed<Tool> {
    let mut it = Tool::default();
    for Member { key, value, .. } in members(object)?.filter(|member| !member.value.is_null()) {
        let hint = || boolean(value).map(Some).map_err(|error| error.under(key));
        match key {
            "name" => it.name = Some(string(value).map_err(|error| error.under(key))?),
            "readOnlyHint" => it.read_only_hint = hint()?,
            "idempotentHint" => it.idempotent_hint = hint()?,
            "destructiveHint" => it.destructive_hint = hint()?,
            "hasOutputSchema" => it.has_output_schema = hint()?,
            _ => {}
        }
    }
    Ok(it)
}

fn rpc(object: Json) -> Parsed<Rpc> {
    let mut it = Rpc::default();
    record!(members(object)?, value,
        "id" => it.id = Some(id(value)?),
        "method" => it.method = Some(string(value)?),
        "protocol_version" => it.protocol_version = Some(string(value)?),
        "session" => it.session = boolean(value)?,
    );
    Ok(it)
}

fn headers(object: Json) -> Parsed<Headers> {
    members(object).map(drop)?;
    let mut headers = Headers::new();
    for Member { key, value, .. } in object.entries().filter(|member| !member.value.is_null()) {
        let single = (!value.is_array()).then_some(value);
        for item in single.into_iter().chain(value.items()) {
            let text = item
                .as_text()
                .ok_or_else(|| InvalidCall::expected("a string or a list of them").under(quotable(key)))?;
            headers.push((key.into(), text.into()));
        }
    }
    Ok(headers)
}

fn members(object: Json) -> Parsed<impl Iterator<Item = Member>> {
    object.is_object().then(|| object.members().iter().copied()).ok_or_else(|| InvalidCall::expected("an object"))
}

/// A JSON value stands for its own text.
fn body(value: Json) -> Parsed<Vec<u8>> {
    let is_value = || value.as_text().is_none_or(json::is_valid);
    value
        .as_str()
        .or_else(|| is_value().then_some(value.raw()))
        .map(Vec::from)
        .ok_or_else(|| InvalidCall::expected("a JSON value"))
}

fn id(value: Json) -> Parsed<String> {
    let fits = !value.is_object() && !value.is_array() && value.as_bool().is_none() && json::is_valid(value.raw());
    fits.then(|| value.raw().into()).ok_or_else(|| InvalidCall::expected("a string or a number"))
}

fn status(value: Json) -> Parsed<u16> {
    let status = value.raw().parse().ok().filter(|status| (100..=999).contains(status));
    status.ok_or_else(|| InvalidCall::expected("an HTTP status from 100 to 999"))
}

fn base64(value: Json) -> Parsed<Vec<u8>> {
    BASE64_STANDARD.decode(string(value)?).map_err(|_| InvalidCall::expected("padded base64"))
}

fn name<T: Named>(value: Json) -> Parsed<T> {
    let name = value.as_str().ok_or_else(|| InvalidCall::expected("a string"))?;
    T::from_name(name).ok_or_else(|| InvalidCall::unknown("value", name, T::NAMES))
}

fn boolean(value: Json) -> Parsed<bool> {
    value.as_bool().ok_or_else(|| InvalidCall::expected("true or false"))
}

fn number<T: std::str::FromStr>(value: Json) -> Parsed<T> {
    value.raw().parse().map_err(|_| InvalidCall::expected("a whole number, neither negative nor huge"))
}

/// Clocks give fractions, and a deadline that has passed leaves less than nothing.
fn milliseconds(value: Json) -> Parsed<u64> {
    let (whole, fraction) = errwarden_lanes::split_once(value.raw(), ".").unwrap_or((value.raw(), ""));
    let number = whole.parse().ok().or_else(|| whole.parse::<i64>().ok().map(|_negative| 0));
    number.filter(|_| !fraction.contains(['e', 'E'])).ok_or_else(|| InvalidCall::expected("a number of milliseconds"))
}

fn string(value: Json) -> Parsed<String> {
    value.as_str().map(String::from).ok_or_else(|| InvalidCall::expected("a string"))
}

fn strings(list: Json) -> Parsed<Vec<String>> {
    // Skipping the rest of a broken list would drop a secret without a word.
    let whole = list.is_array() && json::is_valid(list.raw());
    let texts = whole.then(|| list.items().map(|item| item.as_str().map(String::from)).collect());
    texts.flatten().ok_or_else(|| InvalidCall::expected("a list of strings"))
}
