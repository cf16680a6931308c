//! The example in `policies/custom`, as each toolchain built it. `scripts/test custom` sets `COMPONENTS`.

use std::env;

use errwarden::{Action, Call, Engine, Transport};

const HOUR_MS: u64 = 3_600_000;
const MIDNIGHT_MS: u64 = 20_000 * 24 * HOUR_MS;
const TEN_MINUTES_BEFORE_THE_END: u64 = MIDNIGHT_MS + 2 * HOUR_MS + HOUR_MS / 3;

fn outage(method: &str, now_ms: u64) -> Call {
    let mut call = Call::default();
    call.failure.status = Some(503);
    call.context.method = Some(method.into());
    call.context.attempt = Some(1);
    call.context.now_ms = Some(now_ms);
    call
}

#[test]
fn the_example_adds_its_rule_and_changes_nothing_else() {
    let engine = Engine::builder().cache_dir(concat!(env!("CARGO_TARGET_TMPDIR"), "/compiled")).build().unwrap();
    let default = engine.shipped("default").unwrap();
    for path in env::split_paths(&env::var_os("COMPONENTS").expect("run `scripts/test custom`")) {
        let policy = engine.load_file(path).unwrap();
        assert_eq!(policy.name(), "maintenance");

        let read = outage("GET", TEN_MINUTES_BEFORE_THE_END);
        let mut refused = read.clone();
        (refused.failure.status, refused.failure.transport) = (None, Some(Transport::Connect));
        let write = outage("POST", TEN_MINUTES_BEFORE_THE_END);
        for (call, action) in [(&read, Action::Retry), (&refused, Action::Retry), (&write, Action::VerifyFirst)] {
            let verdict = policy.decide(call);
            assert_eq!(verdict.decided_by.rule.as_deref(), Some("maintenance-window"));
            let retry = verdict.retry.unwrap();
            assert_eq!((retry.action, retry.automatic), (action, false));
            if action == Action::Retry {
                assert_eq!(verdict.envelope.unwrap().retry_after_ms, Some(600_000));
            }
        }

        let mut stated = read.clone();
        stated.failure.headers.push(("Retry-After".into(), "5".into()));
        let mut missing = read.clone();
        missing.failure.status = Some(404);
        for call in [outage("GET", MIDNIGHT_MS), stated, missing] {
            let (verdict, expected) = (policy.decide(&call), default.decide(&call));
            assert_eq!(verdict.decided_by.digest, policy.digest());
            assert_eq!((verdict.envelope, verdict.retry), (expected.envelope, expected.retry));
            assert_eq!(verdict.response, expected.response);
        }
    }
}
