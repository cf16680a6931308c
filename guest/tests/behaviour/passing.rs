//! Which replies go on without a verdict.

use errwarden_engine::{Message, Policy};
use serde_json::json;

use super::{call, policy};

const SENT: &str = "open-sesame-1234";

fn passes(policy: &Policy, status: u16, headers: &[(&str, &str)], body: &str) -> bool {
    let asked = json!({"failure": {"status": status}, "context": {"secrets": [format!("Bearer {SENT}")]}});
    policy.passes(&call(&asked), Message { headers, body: body.as_bytes() }, || Some("acme"))
}

#[test]
fn data_passes() {
    for body in ["", "fine", r#"{"id": 1, "error": "a column"}"#, r#"[{"link": "https://example.org/orders/1234567"}]"#]
    {
        assert!(passes(&Policy::default(), 200, &[("content-type", "application/json")], body), "{body}");
    }
}

#[test]
fn a_failure_does_not() {
    let default = Policy::default();
    assert!(!passes(&default, 500, &[], "{}"));
    assert!(!passes(&default, 200, &[], r#"{"error": "No such order"}"#));
    assert!(!passes(&default, 200, &[], r#"{"FailedRecordCount": 2}"#));
    assert!(!passes(&default, 200, &[("X-Amz-Function-Error", "Unhandled")], "{}"));
}

#[test]
fn nor_does_what_is_a_failure_from_this_upstream() {
    let acme =
        policy("[[rule]]\nwhen = { upstream = 'acme', pointer.'/state' = 'lost' }\nfails = true\ncode = 'conflict'");
    assert!(passes(&acme, 200, &[], r#"{"state": "sent"}"#));
    assert!(!passes(&acme, 200, &[], r#"{"state": "lost"}"#));
    assert!(passes(&acme, 200, &[], "Error: only an unflagged server means this"));
    assert!(!passes(&policy("unflagged = 'acme'"), 200, &[], "Error: only an unflagged server means this"));
}

#[test]
fn plain_data_needs_no_upstream() {
    let (asked, message) =
        (call(&json!({"failure": {"status": 200}})), Message { headers: &[], body: br#"{"id": 1}"# });
    assert!(Policy::default().passes(&asked, message, || panic!("the upstream is asked for")));
}

#[test]
fn nor_does_a_success_that_must_change() {
    assert!(!passes(&Policy::default(), 200, &[], &format!(r#"{{"you_sent": "{SENT}"}}"#)));
    assert!(!passes(&Policy::default(), 200, &[("x-echo", SENT)], "{}"));
    assert!(!passes(&policy("redact.in_successes = 'warnings'"), 200, &[], r#"{"warnings": ["10.2.3.4 is slow"]}"#));
    assert!(!passes(&policy("limits.result_bytes = 1024"), 200, &[], &json!(vec![1; 1024]).to_string()));
}

#[test]
fn a_result_passes_at_its_limit_and_not_a_byte_over() {
    let limited = policy("limits.result_bytes = 1024");
    let of_size = |bytes: usize| json!(["x".repeat(bytes - 4)]).to_string();
    assert!(passes(&limited, 200, &[], &of_size(1024)));
    assert!(!passes(&limited, 200, &[], &of_size(1025)));
}

#[test]
fn only_credentials_are_taken_from_a_monitored_reply_or_a_file() {
    let rules = "limits.result_bytes = 1024\nredact.in_successes = 'warnings'";
    let body = json!({ "warnings": ["10.2.3.4 is slow"], "rows": vec![1; 1024] }).to_string();
    let (enforcing, monitoring) = (policy(rules), policy(&format!("mode = 'monitor'\n{rules}")));
    assert!(!passes(&enforcing, 200, &[], &body));
    assert!(passes(&monitoring, 200, &[], &body));
    assert!(passes(&enforcing, 200, &[("content-disposition", "attachment")], &body));
    assert!(!passes(&monitoring, 200, &[("x-echo", SENT)], &body));
}
