//! How a call's context and evidence become facts.

use errwarden_engine::Named;
use serde_json::{Value, json};

use crate::decide;

/// The outcome and the action.
fn gist(lines: &str, failure: Value, context: Value) -> String {
    let envelope = decide(lines, failure, context).envelope.unwrap();
    format!("{} {}", envelope.outcome.name(), envelope.action.name())
}

fn rpc(member: &str, value: Value) -> Value {
    json!({"body": {"jsonrpc": "2.0", "id": 1, member: value}})
}

#[test]
fn the_effect_comes_from_the_mcp_method_then_the_hints_then_the_http_method() {
    let (read, repeatable, write) = ("failed retry", "indeterminate retry", "indeterminate verify_first");
    for (context, expected) in [
        (json!({"rpc": {"method": "tools/list"}}), read),
        (json!({"rpc": {"method": "resources/read"}}), read),
        (json!({"rpc": {"method": "resources/subscribe"}}), write),
        (json!({"tool": {"readOnlyHint": true}, "method": "POST"}), read),
        (json!({"tool": {"idempotentHint": true}, "method": "GET"}), repeatable),
        (json!({"tool": {"destructiveHint": true}, "method": "GET"}), write),
        (json!({"method": "head"}), read),
        (json!({"method": "DELETE"}), repeatable),
        (json!({"method": "PATCH"}), write),
        (json!({"idempotency_key": ""}), write),
        (json!({"idempotency_key": "k"}), "indeterminate retry_same_key"),
    ] {
        assert_eq!(gist("", json!({"transport": "timeout"}), context.clone()), expected, "{context}");
    }
}

#[test]
fn a_declared_key_counts_only_when_it_was_sent() {
    let sending = |arguments: Value| {
        let context = json!({"tool": {"name": "pay"}, "arguments": arguments});
        gist("tool.pay.idempotency_argument = 'key'", json!({"transport": "timeout"}), context)
    };
    assert_eq!(sending(json!({"key": "k"})), "indeterminate retry_same_key");
    assert_eq!(sending(json!({"key": ""})), "indeterminate verify_first");
    assert_eq!(sending(json!({"other": "k"})), "indeterminate verify_first");
}

#[test]
fn proof_is_withheld_where_more_may_have_happened() {
    let thrown = json!({"message": "timed out"});
    for (failure, context, expected) in [
        (json!({"transport": "connect"}), json!({}), "failed"),
        (json!({"transport": "connect"}), json!({"delivered": true}), "indeterminate"),
        (json!({"transport": "connect", "status": 200}), json!({}), "indeterminate"),
        (json!({"transport": "connect", "exception": thrown}), json!({}), "indeterminate"),
        (json!({"status": 421}), json!({}), "failed"),
        (json!({"status": 429, "exception": thrown}), json!({}), "indeterminate"),
        (json!({"status": 503, "body": {"outcome": "failed"}}), json!({}), "failed"),
        (json!({"status": 429, "source": "target"}), json!({}), "indeterminate"),
        (json!({"status": 429, "source": "target"}), json!({"only_request": true}), "failed"),
        (json!({"status": 404, "source": "target"}), json!({}), "failed"),
        (json!({"status": 409, "body": {"retryable": true}}), json!({}), "indeterminate"),
        (json!({"status": 500}), json!({}), "indeterminate"),
    ] {
        assert!(gist("", failure.clone(), context.clone()).starts_with(expected), "{failure} {context}");
    }
    let failure = json!({"status": 429, "source": "target"});
    assert_eq!(gist("tool.pay.only_request = true", failure, json!({"tool": {"name": "pay"}})), "failed retry");
    assert_eq!(gist("[[rule]]\ncode = 'internal'", json!({"status": 404}), json!({})), "indeterminate verify_first");
    assert_eq!(gist("[[rule]]\ncode = 'not_found'", json!({"status": 500}), json!({})), "indeterminate verify_first");
}

#[test]
fn what_a_rule_says_of_a_write_leaves_a_read_alone() {
    let read =
        |outcome| gist(&format!("[[rule]]\noutcome = '{outcome}'"), json!({"status": 503}), json!({"method": "GET"}));
    assert_eq!(read("indeterminate"), "failed retry");
    assert_eq!(read("partial"), "partial stop");
}

#[test]
fn the_gravest_doubt_wins() {
    for (stated, earlier, expected) in [
        ("indeterminate", "succeeded", "succeeded stop"),
        ("succeeded", "indeterminate", "succeeded stop"),
        ("partial", "failed", "partial stop"),
    ] {
        let failure = json!({"status": 429, "body": {"outcome": stated}});
        assert_eq!(gist("", failure, json!({"earlier_outcome": earlier})), expected);
    }
}

#[test]
fn a_veto_or_a_cancellation_stops_a_read() {
    let read = |lines, failure| gist(lines, failure, json!({"method": "GET"}));
    assert_eq!(read("", json!({"status": 503, "body": {"retryable": false}})), "failed stop");
    assert_eq!(read("[[rule]]\ncode = 'timeout'", json!({"status": 499})), "failed stop");
    assert_eq!(read("[[rule]]\ncode = 'cancelled'\ntransient = true", json!({"status": 503})), "failed stop");
}

#[test]
fn only_the_holder_of_a_credential_or_a_session_is_told_to_renew_it() {
    let words = "invalid api key";
    let rpc_error = |message: &str| rpc("error", json!({"code": -32000, "message": message}));
    let with = |mut failure: Value, key: &str, value: Value| {
        failure[key] = value;
        failure
    };
    let own = json!({"code": "unauthenticated", "outcome": "failed", "retryable": false, "action": "stop"});
    for (failure, expected) in [
        (json!({"status": 401}), "reauthenticate"),
        (json!({"status": 401, "source": "target"}), "stop"),
        (json!({"status": 401, "body": {"error": own}}), "stop"),
        (json!({"exception": {"message": words}}), "stop"),
        (json!({"exception": {"message": words}, "source": "gateway"}), "reauthenticate"),
        (rpc("result", json!({"isError": true, "content": [{"type": "text", "text": words}]})), "stop"),
        (rpc_error(words), "reauthenticate"),
        (rpc_error("the API answered HTTP 401"), "stop"),
        (with(rpc_error("error: invalid_api_key"), "status", json!(401)), "reauthenticate"),
        (json!({"body": {"error": {"code": "session_expired"}}}), "reconnect"),
        (json!({"body": {"error": {"code": "session_expired"}}, "source": "target"}), "stop"),
        (json!({"status": 400}), "fix_request"),
        (json!({"status": 403}), "stop"),
    ] {
        assert_eq!(gist("", failure.clone(), json!({})), format!("failed {expected}"), "{failure}");
    }
}

#[test]
fn a_rule_and_the_mode_bound_the_schedule() {
    let retry =
        |lines: &str| decide(lines, json!({"status": 503}), json!({"method": "GET", "attempt": 2})).retry.unwrap();
    assert!(retry("").automatic);
    assert!(!retry("[[rule]]\nattempts = 2").automatic);
    assert!(!retry("mode = 'monitor'").automatic);
    assert_eq!(retry("[[rule]]\nwait_ms = 900").after_ms, Some(900));
}

#[test]
fn every_verdict_says_why() {
    for method in ["GET", "POST"] {
        assert_ne!(decide("", json!({"status": 503}), json!({"method": method})).retry.unwrap().reason, "");
    }
}

#[test]
fn an_unmeasured_date_is_waited_for_like_no_date() {
    let failure = json!({"status": 503, "headers": {"retry-after": "Wed, 21 Oct 2099 07:28:00 GMT"}});
    assert_eq!(decide("", failure, json!({"method": "GET"})).retry.unwrap().after_ms, Some(200));
}

#[test]
fn a_word_whose_key_collides_with_another_conditions_matches_nothing() {
    let body = json!({"error": {"code": "ogpuwwaavtanjkys", "message": "x"}});
    assert_eq!(gist("", json!({"status": 400, "body": body}), json!({})), "failed fix_request");
}

#[test]
fn a_code_that_only_resembles_a_refusal_proves_none() {
    let gist_of = |code: &str| gist("", json!({"status": 500, "body": {"code": code}}), json!({"method": "POST"}));
    assert_eq!(gist_of("ThrottlingException"), "failed retry");
    assert_eq!(gist_of("ThrottlingException\0"), "indeterminate verify_first");
}
