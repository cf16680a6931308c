//! Places where a secret, or a part of one, came out.

use errwarden_engine::{Policy, parse_call, print_verdict};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::common::policy;
use crate::common::secret::{Encoding, Origin, Secret};
use crate::{call, decide};

const TRANSPARENT: &str = "extend = 'transparent'";

/// Tries many secrets of this origin in the failure that `failure` builds around each.
#[track_caller]
fn assert_hidden(policy: &Policy, origin: Origin, failure: impl Fn(&str) -> Value) {
    for seed in 0..120 {
        let secret = Secret::new(origin, Encoding::Plain, &mut Rng::with_seed(seed));
        let secrets = Vec::from_iter((origin == Origin::Host).then_some(&secret.value));
        let call = call(failure(&secret.value), json!({"method": "POST", "secrets": secrets}));
        let explanation = policy.explain(&call);
        assert!(policy.decide(&call).response.is_some(), "{} is forwarded", secret.value);
        assert!(!secret.shows_in(&explanation), "{} is in {explanation}", secret.value);
    }
}

#[test]
fn a_failed_item_of_a_batch_is_scrubbed() {
    assert_hidden(&Policy::default(), Origin::Vendor, |token| {
        let items = json!([{"status": 200}, {"status": 500, "body": {"message": format!("bad {token}")}}]);
        json!({"status": 200, "body": {"responses": items}})
    });
}

#[test]
fn no_piece_of_a_secret_becomes_the_upstream_code() {
    let policy = Policy::default();
    for origin in [Origin::Host, Origin::Vendor] {
        assert_hidden(&policy, origin, |it| json!({"status": 401, "body": it}));
        assert_hidden(&policy, origin, |it| json!({"exception": {"type": it, "public": true}}));
        assert_hidden(&policy, origin, |it| json!({"status": 400, "body": {"type": it}}));
        assert_hidden(&policy, origin, |it| json!({"status": 400, "body": {"__type": it}}));
        assert_hidden(&policy, origin, |it| json!({"status": 400, "headers": {"x-amzn-query-error": it}}));
    }
}

#[test]
fn a_header_name_does_not_carry_a_secret_in_lower_case() {
    let named = |status: u16| move |it: &str| json!({"status": status, "headers": {format!("{it}.request-id"): "1"}});
    assert_hidden(&Policy::default(), Origin::Host, named(503));
    assert_hidden(&Policy::default(), Origin::Host, named(200));
    assert_hidden(&Policy::default(), Origin::Vendor, named(503));
}

#[test]
fn a_kept_reply_loses_its_tokens_around_the_body_too() {
    let policy = policy(TRANSPARENT);
    assert_hidden(&policy, Origin::Vendor, |it| json!({"status": 503, "headers": {"content-type": it}}));
    for lead in ["data: @\n\n", ": @\n", "id: @\n"] {
        let body = |token: &str| format!("data: 1\n\n{}event: error\ndata: no\n\n", lead.replace('@', token));
        assert_hidden(&policy, Origin::Vendor, |it| json!({"status": 503, "body": body(it)}));
    }
}

#[test]
fn a_password_in_json_inside_an_argument_is_a_credential() {
    let arguments = json!({"body": json!({"password": "correct horse"}).to_string()});
    let verdict = decide("", json!({"status": 400, "body": "correct horse is wrong"}), json!({"arguments": arguments}));
    assert!(!print_verdict(&verdict).contains("horse"));
}

#[test]
fn a_complaint_about_a_call_quotes_no_secret() {
    let call = json!({"failure": {"source": "Tr0ub4dor3xyz"}, "context": {"secrets": ["Tr0ub4dor3xyz"]}});
    let error = parse_call(call.to_string().as_bytes(), None).unwrap_err().to_string();
    assert!(error.starts_with("failure.source") && !error.contains("Tr0ub"), "{error}");
}

#[test]
fn a_marker_does_not_make_its_key_sensitive() {
    let body = r#"{"error":{"[credential]":"keep me"}}"#;
    assert_eq!(decide(TRANSPARENT, json!({"status": 400, "body": body}), json!({})).response.unwrap().body, body);
}

#[test]
fn a_reader_does_not_cut_a_secret_in_two() {
    let policy = Policy::default();
    let page = |it: &str| format!("<Error><Code>bad {it}</Code><Message>no {it}</Message></Error>");
    assert_hidden(&policy, Origin::Host, |it| json!({"status": 400, "body": page(it)}));
    let challenge = |it: &str| format!("Bearer error_description={}", json!(it));
    assert_hidden(&policy, Origin::Host, |it| json!({"status": 401, "headers": {"www-authenticate": challenge(it)}}));
}

#[test]
fn broken_json_does_not_cut_a_secret_in_two() {
    for body in [r#"{"error":"bad","sent":[ @ ]}"#, r#"{"message":"bad @"}"#] {
        assert_hidden(&Policy::default(), Origin::Host, |it| json!({"status": 400, "body": body.replace('@', it)}));
    }
}

#[test]
fn a_grpc_message_that_passes_is_scrubbed_like_any_message() {
    let headers = json!({"grpc-status": "5", "grpc-message": "no%20db at 10.2.3.4 for ann%40example.com"});
    let verdict = decide(TRANSPARENT, json!({"status": 200, "headers": headers}), json!({}));
    let passed = ("grpc-message".to_owned(), "no%20db at [address] for [personal]".to_owned());
    assert!(verdict.response.unwrap().headers.contains(&passed));
}
