//! The smallest form of each fault that the property tests and fuzzers have shown, and the edges that catch mutants.

#[path = "../common/mod.rs"]
mod common;
mod leaks;
mod resends;
mod scrubbing;
mod weighing;

use errwarden_engine::types::{Call, Verdict};
use errwarden_engine::{Policy, parse_call};
use serde_json::{Value, json};

fn call(failure: Value, context: Value) -> Call {
    parse_call(json!({"failure": failure, "context": context}).to_string().as_bytes(), None).unwrap()
}

/// The verdict of the policy whose `version` these lines follow.
fn decide(lines: &str, failure: Value, context: Value) -> Verdict {
    let policy = if lines.is_empty() { Policy::default() } else { common::policy(lines) };
    policy.decide(&call(failure, context))
}
