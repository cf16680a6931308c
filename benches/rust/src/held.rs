//! Reads calls into the native values that both sides start from. None of this is timed.

use std::fmt::Display;
use std::{fs, slice};

use anyhow::Result;
use errwarden::{Call, Context, Exception, Failure, Outcome, Rpc, Source, Tool, Transport};
use serde_json::Value;

pub fn read(file: &str) -> Result<Vec<Call>> {
    let call = |line| {
        let call: Value = serde_json::from_str(line)?;
        Ok(Call { failure: failure(&call["failure"]), context: context(&call["context"]), extensions: Vec::new() })
    };
    fs::read_to_string(file)?.lines().map(call).collect()
}

fn failure(json: &Value) -> Failure {
    use Transport::{Cancelled, Connect, Dns, Reset, Timeout, Tls};
    let headers = json["headers"].as_object().into_iter().flatten();
    Failure {
        status: number(&json["status"]),
        headers: headers.flat_map(|(name, values)| texts(values).map(|value| (name.clone(), value))).collect(),
        body: text(&json["body"]).unwrap_or_default().into(),
        transport: named(&json["transport"], [Dns, Connect, Tls, Timeout, Reset, Cancelled]),
        exception: json.get("exception").map(|thrown| Exception {
            type_name: text(&thrown["type"]).unwrap_or_default(),
            message: text(&thrown["message"]).unwrap_or_default(),
            stack: text(&thrown["stack"]).unwrap_or_default(),
            public: thrown["public"] == true,
        }),
        source: named(&json["source"], [Source::Target, Source::Gateway]).unwrap_or_default(),
        mock: json["mock"] == true,
    }
}

fn context(json: &Value) -> Context {
    use Outcome::{Failed, Indeterminate, Partial, Succeeded};
    Context {
        tool: json.get("tool").map(|tool| Tool {
            name: text(&tool["name"]),
            read_only_hint: tool["readOnlyHint"].as_bool(),
            idempotent_hint: tool["idempotentHint"].as_bool(),
            destructive_hint: tool["destructiveHint"].as_bool(),
            has_output_schema: tool["hasOutputSchema"].as_bool(),
        }),
        method: text(&json["method"]),
        idempotency_key: text(&json["idempotency_key"]),
        only_request: json["only_request"] == true,
        roles: texts(&json["roles"]).collect(),
        arguments: json.get("arguments").map(Value::to_string),
        rpc: json.get("rpc").map(|rpc| Rpc {
            id: rpc.get("id").map(Value::to_string),
            method: text(&rpc["method"]),
            protocol_version: text(&rpc["protocol_version"]),
            session: rpc["session"] == true,
        }),
        upstream: text(&json["upstream"]),
        attempt: number(&json["attempt"]),
        earlier_outcome: named(&json["earlier_outcome"], [Failed, Indeterminate, Succeeded, Partial]),
        remaining_ms: number(&json["remaining_ms"]),
        delivered: json["delivered"] == true,
        now_ms: number(&json["now_ms"]),
        seed: number(&json["seed"]),
        request_id: text(&json["request_id"]),
        secrets: texts(&json["secrets"]).collect(),
        audit: json["audit"] == true,
    }
}

fn text(json: &Value) -> Option<String> {
    json.as_str().map(Into::into)
}

fn texts(json: &Value) -> impl Iterator<Item = String> {
    json.as_array().map_or(slice::from_ref(json), Vec::as_slice).iter().filter_map(text)
}

fn number<T: TryFrom<u64>>(json: &Value) -> Option<T> {
    json.as_u64()?.try_into().ok()
}

fn named<T: Display>(json: &Value, variants: impl IntoIterator<Item = T>) -> Option<T> {
    variants.into_iter().find(|variant| *json == variant.to_string())
}
