//! What a request tells the policy: its credentials, its arguments, and the MCP call that it makes.

use serde::Deserialize;
use serde_json::map::Entry;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::credentials::{as_secret, is_credential};
use super::types::{Context, Rpc};
use super::{Header, header};

/// A larger request body is not passed to the policy.
pub(crate) const ARGUMENTS_LIMIT: usize = 64 << 10;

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

/// Adds the credentials among a request's headers and query.
pub(crate) fn describe_credentials(context: &mut Context, headers: &[impl Header], query: &str) {
    let mut note = |name: &str, value: &str| {
        if is_credential(name, value) {
            context.secrets.push(as_secret(name, value));
        }
    };
    headers.iter().for_each(|header| note(header.name(), header.value()));
    form_urlencoded::parse(query.as_bytes()).for_each(|(name, value)| note(&name, &value));
}

/// Adds the key in the header of this name, which the upstream honours.
pub(crate) fn describe_key(context: &mut Context, headers: &[impl Header], name: Option<&str>) {
    if let Some(key) = name.and_then(|name| header(headers, name)).filter(|key| !key.is_empty()) {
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
pub(crate) fn describe_body(context: &mut Context, headers: &[impl Header], body: &[u8]) {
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

fn describe_rpc(context: &mut Context, headers: &[impl Header], request: RpcRequest) {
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
