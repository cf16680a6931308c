//! What a request tells the policy: its credentials, its arguments, and the MCP call that it makes.

use serde::Deserialize;
use serde_json::map::Entry;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::header;
use super::types::{Context, Rpc};

/// A larger request body is not passed to the policy.
pub(crate) const ARGUMENTS_LIMIT: usize = 64 << 10;

/// How the names of credentials end, without case and punctuation.
#[rustfmt::skip]
const CREDENTIALS: &[&str] = &[
    "accesskey", "apikey", "applicationkey", "assertion", "auth", "authkey", "authorization", "cookie", "credential",
    "credentials", "functionskey", "jwt", "licensekey", "masterkey", "passwd", "password", "privatekey", "secret",
    "secretkey", "sig", "signature", "subscriptionkey", "token",
];

/// Tokens that name a place or a request. A reply must be free to repeat them.
#[rustfmt::skip]
const MARKERS: &[&str] = &[
    "continuationtoken", "cursortoken", "deltatoken", "idempotencytoken", "nexttoken", "pagetoken", "paginationtoken",
    "resumetoken", "skiptoken", "synctoken",
];

const SWITCHES: &[&str] = &["true", "false", "null", "none"];

/// A name without case and punctuation.
fn bare(name: &str) -> impl DoubleEndedIterator<Item = u8> {
    name.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
}

/// Every header of every request is asked about, and its last two letters mostly settle it.
fn ends_with(name: &str, endings: &[&str]) -> bool {
    let mut letters = bare(name).rev();
    let (Some(last), Some(before_last)) = (letters.next(), letters.next()) else { return false };
    let mut likely = endings.iter().filter_map(|ending| ending.as_bytes().strip_suffix(&[before_last, last]));
    likely.any(|rest| bare(name).rev().skip(2).take(rest.len()).eq(rest.iter().rev().copied()))
}

fn guards_form(name: &str) -> bool {
    let letters: Vec<u8> = bare(name).collect();
    letters.windows(4).any(|word| matches!(word, b"csrf" | b"xsrf"))
}

fn looks_generated(value: &str) -> bool {
    let is_word = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
    let is_mixed = value.as_bytes().windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic());
    is_word && value.len() >= if is_mixed { 16 } else { 32 }
}

/// The rule that docs/embedding.md states for every adapter.
fn is_credential(name: &str, value: &str) -> bool {
    if bare(name).eq("key".bytes()) {
        return looks_generated(value);
    }
    ends_with(name, CREDENTIALS)
        && !ends_with(name, MARKERS)
        && !guards_form(name)
        && !SWITCHES.iter().any(|switch| value.eq_ignore_ascii_case(switch))
}

/// A credential as the engine takes it. Cookies are labelled, so that a success keeps them.
pub(crate) fn as_secret(name: &str, value: &str) -> String {
    if ends_with(name, &["cookie"]) { format!("Cookie: {value}") } else { value.to_owned() }
}

/// A form as a JSON object. A name that repeats gets a list.
fn form_fields(form: &[u8]) -> String {
    let mut fields = Map::new();
    for (name, value) in form_urlencoded::parse(form) {
        let value = Value::String(value.into_owned());
        match fields.entry(name.into_owned()) {
            Entry::Vacant(field) => {
                field.insert(value);
            }
            Entry::Occupied(field) => match field.into_mut() {
                Value::Array(values) => values.push(value),
                first => *first = Value::Array(vec![first.take(), value]),
            },
        }
    }
    Value::Object(fields).to_string()
}

/// Adds the credentials among a request's headers and query, and the key in a header that the upstream honours.
pub(crate) fn describe_head(context: &mut Context, headers: &[(String, String)], query: &str, key: Option<&str>) {
    let secret = |name: &str, value: &str| is_credential(name, value).then(|| as_secret(name, value));
    context.secrets.extend(headers.iter().filter_map(|(name, value)| secret(name, value)));
    context.secrets.extend(form_urlencoded::parse(query.as_bytes()).filter_map(|(name, value)| secret(&name, &value)));
    if let Some(key) = key.and_then(|name| header(headers, name)).filter(|key| !key.is_empty()) {
        context.idempotency_key.get_or_insert_with(|| key.to_owned());
    }
}

#[derive(Deserialize)]
struct RpcRequest<'a> {
    #[serde(rename = "jsonrpc")]
    _version: &'a str,
    id: Option<&'a RawValue>,
    method: String,
    params: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct ToolCall<'a> {
    name: String,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

/// Adds what a whole request body says, wherever the context does not say so already.
pub(crate) fn describe_body(context: &mut Context, headers: &[(String, String)], body: &[u8]) {
    if body.is_empty() || body.len() > ARGUMENTS_LIMIT {
        return;
    }
    if let Ok(request) = serde_json::from_slice::<RpcRequest>(body) {
        describe_rpc(context, headers, request);
    } else if let Ok(json) = serde_json::from_slice::<&RawValue>(body) {
        context.arguments.get_or_insert_with(|| json.get().to_owned());
    } else if header(headers, "content-type").is_some_and(|kind| kind.contains("x-www-form-urlencoded")) {
        context.arguments.get_or_insert_with(|| form_fields(body));
    }
}

fn describe_rpc(context: &mut Context, headers: &[(String, String)], request: RpcRequest) {
    let mut arguments = request.params;
    if request.method == "tools/call"
        && let Some(Ok(call)) = request.params.map(|params| serde_json::from_str::<ToolCall>(params.get()))
    {
        context.tool.get_or_insert_default().name.get_or_insert(call.name);
        arguments = call.arguments;
    }
    if let Some(arguments) = arguments {
        context.arguments.get_or_insert_with(|| arguments.get().to_owned());
    }
    context.rpc.get_or_insert_with(|| Rpc {
        id: request.id.map(|id| id.get().to_owned()),
        method: Some(request.method),
        protocol_version: header(headers, "mcp-protocol-version").map(str::to_owned),
        session: header(headers, "mcp-session-id").is_some(),
    });
}
