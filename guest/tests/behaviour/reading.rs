use errwarden_engine::Policy;
use serde_json::{Value, json};

use crate::{decide, gist};

fn on_get(failure: Value) -> Value {
    decide(
        &Policy::default(),
        json!({ "failure": failure, "context": { "method": "GET", "attempt": 1, "now_ms": 1_798_848_000_000_u64 } }),
    )
}

fn tool_text(text: &str) -> Value {
    json!({ "body": { "jsonrpc": "2.0", "id": 1, "result": { "isError": true, "content": [{ "type": "text", "text": text }] } } })
}

#[test]
fn waits_are_read_in_every_spelling() {
    for (headers, body, ms) in [
        (json!({ "retry-after": "1.5" }), "", 1500),
        (json!({ "retry-after": "2, 7" }), "", 7000),
        (json!({ "retry-after": "2027-01-02T00:00:09Z" }), "", 9000),
        (json!({ "x-amz-retry-after": "250" }), "", 250),
        (json!({ "ratelimit": r#""day";r=9;t=900, "burst";r=0;t=4"# }), "", 4000),
        (json!({ "x-ratelimit-reset": "1798848003000" }), "", 3000),
        (
            json!({ "x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "1m2.5s", "x-ratelimit-remaining-requests": "4", "x-ratelimit-reset-requests": "9h" }),
            "",
            62_500,
        ),
        (json!({}), "Please try again in 20ms.", 20),
        (json!({}), "Wait 1 minute and 30 seconds.", 90_000),
        (json!({}), r#"{"parameters":{"retry_after":14}}"#, 14_000),
    ] {
        let verdict = on_get(json!({ "status": 429, "headers": headers, "body": body }));
        assert_eq!(verdict["envelope"]["retry_after_ms"], ms, "{headers} {body}");
    }
}

#[test]
fn a_wait_makes_a_fault_transient_and_comes_with_any_advice() {
    let fault = on_get(json!({ "status": 500, "headers": { "retry-after": "3" } }));
    assert_eq!(gist(&fault), "internal failed retry");
    let quota = on_get(json!({ "status": 429, "headers": { "retry-after": "900" }, "body": "Daily limit reached" }));
    assert_eq!((gist(&quota).as_str(), &quota["retry"]["after_ms"]), ("quota_exhausted failed stop", &json!(900_000)));
}

#[test]
fn a_date_without_a_clock_is_not_guessed_at() {
    let failure = json!({ "status": 503, "headers": { "retry-after": "Sat, 02 Jan 2027 00:00:20 GMT" } });
    let verdict =
        decide(&Policy::default(), json!({ "failure": failure, "context": { "method": "GET", "attempt": 1 } }));
    assert_eq!(verdict["retry"]["automatic"], false);
    assert_eq!(verdict["response"]["headers"]["retry-after"], "Sat, 02 Jan 2027 00:00:20 GMT");
}

#[test]
fn values_paths_and_delays_do_not_decide_the_class() {
    for (text, code) in [
        ("Ticket 503 not found", "not_found"),
        ("No page titled 'rate limit exceeded' exists", "not_found"),
        ("Branch fix-timeout-bug does not exist", "not_found"),
        ("Could not write docs/not-found/404.html", "tool_failed"),
        ("The job ended with 429 items left", "tool_failed"),
        ("Timed out after 404 ms", "timeout"),
        ("timeout_ms must be positive", "invalid_input"),
        ("Request failed with status code 429", "rate_limited"),
        ("rpc error: code = Unavailable desc = draining", "unavailable"),
        ("An error occurred (ThrottlingException) when calling Put", "rate_limited"),
    ] {
        assert_eq!(on_get(tool_text(text))["envelope"]["code"], code, "{text}");
    }
}

#[test]
fn a_throttle_that_a_tool_relays_proves_nothing() {
    let on_write = |text| gist(&decide(&Policy::default(), json!({ "failure": tool_text(text) })));
    assert_eq!(on_write(r#"{"error":{"code":"rate_limited"}}"#), "rate_limited failed retry");
    for relayed in
        [r#"{"status":429,"code":"rate_limited"}"#, r#"API said {"code":"rate_limited"}"#, "429 Too Many Requests"]
    {
        assert_eq!(on_write(relayed), "rate_limited indeterminate verify_first", "{relayed}");
    }
}

#[test]
fn field_errors_come_in_one_form() {
    for body in [
        json!({ "detail": [{ "loc": ["item", "size"], "msg": "is too big", "input": 9 }] }),
        json!({ "errors": { "item": { "size": ["is too big"] } } }),
        json!({ "invalid-params": [{ "name": "item.size", "reason": "is too big" }] }),
        json!({ "errors": [{ "source": { "parameter": "item.size" }, "detail": "is too big" }] }),
        json!({ "error": { "details": [{ "@type": "google.rpc.BadRequest", "fieldViolations": [{ "field": "item.size", "description": "is too big" }] }] } }),
        json!({ "item.size": ["is too big"] }),
    ] {
        let verdict = on_get(json!({ "status": 400, "body": body }));
        assert_eq!(
            verdict["envelope"]["details"]["fields"],
            json!([{ "field": "item.size", "message": "is too big" }]),
            "{body}"
        );
    }
}

#[test]
fn a_batch_is_partial_whatever_status_its_items_quote() {
    let body = json!([{ "success": true }, { "success": false, "status": 500, "message": "It broke" }]);
    let verdict = decide(&Policy::default(), json!({ "failure": { "status": 200, "body": body } }));
    assert_eq!(gist(&verdict), "tool_failed partial stop");
}

#[test]
fn a_body_past_a_limit_is_not_read() {
    let deep = format!("{}{}", "[".repeat(200), "]".repeat(200));
    let rpc = on_get(json!({ "body": format!(r#"{{"jsonrpc":"2.0","id":4,"result":{deep}}}"#) }));
    assert_eq!(
        (&rpc["envelope"]["code"], &rpc["envelope"]["details"]["limit"]),
        (&json!("output_too_large"), &json!("the body nests over 128 deep"))
    );
    let plain = on_get(json!({ "status": 200, "body": deep }));
    assert_eq!((&plain["failed"], &plain["uninspected"]), (&json!(false), &json!(true)));
}
