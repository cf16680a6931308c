//! Outcomes, waits and resends.

use errwarden_engine::Policy;
use errwarden_engine::types::{Action, Outcome};
use serde_json::{Value, json};

use crate::{call, decide};

fn outcome(lines: &str, failure: Value) -> Outcome {
    decide(lines, failure, json!({})).envelope.unwrap().outcome
}

#[test]
fn another_code_does_not_revive_a_cancelled_call() {
    let lines = "[[rule]]\nwhen.transport = 'cancelled'\ncode = 'timeout'";
    let verdict = decide(lines, json!({"transport": "cancelled"}), json!({"method": "GET", "attempt": 1}));
    assert_eq!(verdict.retry.unwrap().action, Action::Stop);
}

#[test]
fn a_tiny_body_limit_does_not_hide_a_stated_outcome() {
    let call = call(json!({"status": 429, "body": {"error": {"outcome": "succeeded"}}}), json!({}));
    match Policy::parse(&["version = 1\nlimits.body_bytes = 1"]) {
        Ok(policy) => assert_ne!(policy.decide(&call).envelope.unwrap().outcome, Outcome::Failed),
        Err(refusal) => assert_eq!(refusal.diagnostics[0].line, 2),
    }
}

#[test]
fn calling_a_failure_lasting_does_not_lower_its_outcome() {
    let failure = json!({"status": 409, "body": {"error": {"message": "busy", "retryable": true}}});
    assert_eq!(outcome("[[rule]]\ntransient = false", failure), Outcome::Indeterminate);
}

#[test]
fn a_template_does_not_undercut_the_wait() {
    let lines = "[[reply]]\nheaders.retry-after = '0'\nbody.error = 'wait'";
    let verdict = decide(lines, json!({"status": 429, "headers": {"retry-after": "60"}}), json!({}));
    assert!(verdict.response.unwrap().headers.contains(&("retry-after".into(), "60".into())));
}

#[test]
fn a_short_wait_does_not_replace_a_date_that_cannot_be_measured() {
    let headers = json!({"retry-after": "Wed, 21 Oct 2099 07:28:00 GMT"});
    let failure = json!({"status": 429, "headers": headers, "body": "retry in 1s"});
    assert!(!decide("", failure, json!({"method": "GET", "attempt": 1})).retry.unwrap().automatic);
}

#[test]
fn stated_doubt_counts_wherever_it_stands() {
    let (own, other) = (json!({"code": "rate_limited", "outcome": "failed", "retryable": true}), json!({"code": "x"}));
    for body in [
        json!({"outcome": "succeeded", "error": own}),
        json!({"error": {"message": "slow down", "meta": {"outcome": "partial"}}}),
        json!({"errors": [other, other, other, other, {"outcome": "succeeded"}]}),
        json!({"error": {"outcome": "INDETERMINATE"}}),
    ] {
        assert_ne!(outcome("", json!({"status": 429, "body": body})), Outcome::Failed, "{body}");
    }
}

#[test]
fn a_dialect_does_not_shadow_a_key_in_progress() {
    let body = json!({"error": {"message": "a request with this idempotency key is in progress"}});
    let failure = json!({"status": 429, "source": "gateway", "body": body});
    assert_eq!(outcome("extend = 'nfl'", failure), Outcome::Indeterminate);
}

#[test]
fn another_code_does_not_turn_a_targets_throttle_into_a_lasting_refusal() {
    let failure = json!({"status": 429, "source": "target", "body": {"error": {"code": "rate_limit_exceeded"}}});
    assert_eq!(outcome("[[rule]]\ncode = 'not_found'", failure), Outcome::Indeterminate);
}
