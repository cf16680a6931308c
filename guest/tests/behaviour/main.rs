//! What the engine does, beyond what the case files can say.

mod guard;
mod language;
mod mistakes;
mod passing;
mod reading;
mod shortening;

use errwarden_engine::{Policy, parse_call, print_verdict};
use serde_json::Value;

fn policy(lines: &str) -> Policy {
    Policy::parse(&[&format!("version = 1\n{lines}")]).unwrap()
}

fn call(call: &Value) -> errwarden_engine::types::Call {
    parse_call(call.to_string().as_bytes(), None).unwrap()
}

fn decide(policy: &Policy, asked: Value) -> Value {
    serde_json::from_str(&print_verdict(&policy.decide(&call(&asked)))).unwrap()
}

/// The code, the outcome and the action.
fn gist(verdict: &Value) -> String {
    ["code", "outcome", "action"].map(|key| verdict["envelope"][key].as_str().unwrap_or("-")).join(" ")
}

fn inside(text: &Value) -> Value {
    serde_json::from_str(text.as_str().unwrap()).unwrap()
}
