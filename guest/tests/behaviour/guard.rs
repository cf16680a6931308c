use errwarden_engine::Policy;
use errwarden_engine::types::{Action, Outcome, Verdict};
use serde_json::json;

use crate::call;

type Change = fn(&mut Verdict);

/// Guards the default policy's verdict on an uncertain call, after `change`.
fn guarded(method: &str, change: Change) -> Result<Verdict, Box<Verdict>> {
    let failure = json!({ "status": 503, "headers": { "retry-after": "5" }, "body": "echo made-up-value" });
    let call = call(
        &json!({ "failure": failure, "context": { "method": method, "attempt": 1, "secrets": ["made-up-value"] } }),
    );
    let mut verdict = Policy::default().decide(&call);
    change(&mut verdict);
    Policy::default().guard(&call, verdict, "sha256:1").map_err(Box::new)
}

fn advise(verdict: &mut Verdict, action: Action) {
    let (envelope, retry) = (verdict.envelope.as_mut().unwrap(), verdict.retry.as_mut().unwrap());
    (envelope.action, envelope.retryable, retry.action, retry.after_ms) = (action, true, action, Some(5000));
}

#[test]
fn a_verdict_that_breaks_a_rule_is_closed() {
    let breaches: [(&str, Change); 7] = [
        ("POST", |it| advise(it, Action::Retry)),
        ("POST", |it| advise(it, Action::RetrySameKey)),
        ("POST", |it| it.retry.as_mut().unwrap().automatic = true),
        ("POST", |it| it.envelope.as_mut().unwrap().outcome = Outcome::Failed),
        ("GET", |it| it.retry.as_mut().unwrap().after_ms = Some(4999)),
        ("GET", |it| it.response = None),
        ("GET", |it| it.response.as_mut().unwrap().headers.push(("a".into(), "b\r\nc: d".into()))),
    ];
    for (place, (method, breach)) in breaches.into_iter().enumerate() {
        let closed = guarded(method, breach).expect_err(&place.to_string());
        assert_eq!(closed.decided_by.rule.as_deref(), Some("closed"));
        assert!(!closed.envelope.unwrap().retryable);
    }
}

#[test]
fn a_sound_verdict_passes_without_its_credentials() {
    let verdict = guarded("GET", |it| it.envelope.as_mut().unwrap().message = "It said made-up-value".into()).unwrap();
    assert_eq!(
        (verdict.envelope.unwrap().message.as_str(), verdict.decided_by.digest.as_str()),
        ("It said [credential]", "sha256:1")
    );
    assert!(verdict.retry.unwrap().automatic);
}

#[test]
fn a_failure_that_is_called_a_success_still_loses_its_credentials() {
    let verdict =
        guarded("GET", |it| (it.failed, it.envelope, it.retry, it.response) = (false, None, None, None)).unwrap();
    assert_eq!(verdict.response.unwrap().body, "echo [credential]");
}
