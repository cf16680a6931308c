//! What a request tells the policy: its credentials, its arguments, and the MCP call that it makes.

use serde::Deserialize;
use serde_json::value::RawValue;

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
const MARKERS: &[&str] =
    &["continuationtoken", "idempotencytoken", "nexttoken", "pagetoken", "paginationtoken", "synctoken"];

fn names_credential(name: &str) -> bool {
    let letters = name.bytes().rev().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
    let ends_with = |ending: &&str| letters.clone().take(ending.len()).eq(ending.bytes().rev());
    CREDENTIALS.iter().any(ends_with) && !MARKERS.iter().any(ends_with)
}

fn form_secrets(form: &[u8]) -> impl Iterator<Item = String> {
    form_urlencoded::parse(form).filter(|(name, _)| names_credential(name)).map(|(_, value)| value.into_owned())
}

/// Adds the credentials among a request's headers and query, and the key in a header that the upstream honours.
pub(crate) fn describe_head(context: &mut Context, headers: &[(String, String)], query: &str, key: Option<&str>) {
    let credentials = headers.iter().filter(|(name, _)| names_credential(name));
    context.secrets.extend(credentials.map(|(_, value)| value.clone()).chain(form_secrets(query.as_bytes())));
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
        context.secrets.extend(form_secrets(body));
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
