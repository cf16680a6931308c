//! Any text is refused with a place and a cause, or is a policy that keeps the rules. The input is a policy file.
#![no_main]

use std::sync::LazyLock;

use errwarden_engine::types::{Call, Outcome};
use errwarden_engine::{Origin, parse_call, print_refusal, print_verdict};
use errwarden_fuzz::common::promises::{is_json, no_duplicate, well_formed};
use errwarden_fuzz::common::secret::{self, Encoding, Secret};
use fastrand::Rng;
use serde_json::json;

static SECRET: LazyLock<Secret> =
    LazyLock::new(|| Secret::new(secret::Origin::Host, Encoding::Plain, &mut Rng::with_seed(1)));

/// Writes that may have landed.
static PROBES: LazyLock<[Call; 3]> = LazyLock::new(|| {
    let error = json!({"code": -32603, "message": format!("lost {}", SECRET.value), "data": {"hint": SECRET.value}});
    [
        json!({"transport": "timeout"}),
        json!({"status": 503, "headers": {"retry-after": "2", "x-request-id": SECRET.value}, "body": {"error": error}}),
        json!({"body": {"jsonrpc": "2.0", "id": 1, "error": error}}),
    ]
    .map(|failure| json!({"failure": failure, "context": {"attempt": 1, "secrets": [SECRET.value], "audit": true}}))
    .map(|call| parse_call(call.to_string().as_bytes(), None).unwrap())
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let origin = Origin::Files(vec![text.to_owned()]);
    let policy = match origin.load() {
        Ok(policy) => policy,
        Err(refusal) => {
            assert!(!refusal.diagnostics.is_empty() && refusal.diagnostics.iter().all(|it| !it.message.is_empty()));
            return assert!(is_json(print_refusal(&refusal).as_bytes()));
        }
    };
    let declares_nothing = origin.review().expect("what loads can be checked").facts.is_empty();
    for call in &*PROBES {
        let verdict = policy.decide(call);
        well_formed(call, &verdict, false).unwrap();
        no_duplicate(call, &verdict).unwrap();
        assert!(SECRET.shows_in(text) || !SECRET.shows_in(&print_verdict(&verdict)), "a secret leaks");
        let outcome = verdict.envelope.expect("a failure stays one").outcome;
        assert!(!declares_nothing || outcome != Outcome::Failed, "doubt is lifted, and the review lists no fact");
    }
});
