use std::sync::LazyLock;
use std::time::Duration;

use errwarden::{Call, Code, Engine, EngineBuilder, Limits, Outcome, Policy, Rpc, Verdict};

pub const UPSTREAM_TEXT: &str = "shard seven is melting";

/// Tight, so that a hostile guest is soon stopped.
pub const LIMITS: Limits = Limits { time: Duration::from_millis(100), memory: 16 << 20, verdict_size: 1 << 20 };

pub fn builder() -> EngineBuilder {
    Engine::builder().cache_dir(concat!(env!("CARGO_TARGET_TMPDIR"), "/compiled"))
}

pub fn engine() -> &'static Engine {
    static ENGINE: LazyLock<Engine> = LazyLock::new(|| builder().limits(LIMITS).build().unwrap());
    &ENGINE
}

pub fn toml(name: &str) -> String {
    format!("version = 1\nname = \"{name}\"\n")
}

pub fn named(name: &str) -> Policy {
    engine().load(toml(name)).unwrap()
}

/// The frozen component, with code put in at its `@` comments.
pub fn component(insertions: &[(&str, &str)]) -> Vec<u8> {
    let mut text = include_str!("fixtures/policy-1.0.wat").to_owned();
    for (place, code) in insertions {
        let marker = format!("(;@{place};)");
        assert!(text.contains(&marker));
        text = text.replace(&marker, code);
    }
    wat::parse_str(text).unwrap()
}

/// A write from an MCP caller that may or may not have landed.
pub fn uncertain_write() -> Call {
    let mut call = Call::default();
    call.failure.status = Some(503);
    call.failure.body = UPSTREAM_TEXT.into();
    call.context.method = Some("POST".into());
    call.context.attempt = Some(1);
    call.context.rpc = Some(Rpc { id: Some("4711".into()), ..Rpc::default() });
    call
}

pub fn uncertain_write_json() -> Vec<u8> {
    let context = serde_json::json!({"method": "POST", "attempt": 1, "rpc": {"id": 4711}});
    serde_json::json!({"failure": {"status": 503, "body": UPSTREAM_TEXT}, "context": context}).to_string().into()
}

pub fn code(verdict: &Verdict) -> Code {
    verdict.envelope.as_ref().unwrap().code
}

pub fn json(text: &str) -> serde_json::Value {
    serde_json::from_str(text).unwrap()
}

#[track_caller]
pub fn assert_fails_closed(policy: &Policy) {
    let verdict = policy.decide(&uncertain_write());
    assert!(!format!("{verdict:?}").contains(UPSTREAM_TEXT));
    assert_eq!(verdict.decided_by.digest, policy.digest());
    let envelope = verdict.envelope.unwrap();
    assert_eq!((envelope.code, envelope.outcome, envelope.retryable), (Code::Internal, Outcome::Indeterminate, false));
    assert!(!verdict.retry.unwrap().automatic);
    let reply = verdict.response.unwrap().body;
    assert_eq!(json(&reply)["id"], 4711);

    let verdict = json(&policy.decide_json(&uncertain_write_json(), None).unwrap());
    assert_eq!(verdict["response"]["body"], reply);
    assert_eq!(rejoined(policy, &uncertain_write_json()), verdict);
}

/// The verdict of `decide_split`, with its body put back.
pub fn rejoined(policy: &Policy, call: &[u8]) -> serde_json::Value {
    let (verdict, body) = policy.decide_split(call, None).unwrap();
    let mut verdict = json(&verdict);
    if let Some(body) = body {
        verdict["response"]["body"] = body.into();
    }
    verdict
}
