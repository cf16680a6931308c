//! A secret is gone from any failing body. The input is a policy, a kind of secret, its offset, and the body.
#![no_main]

use errwarden_engine::print_verdict;
use errwarden_engine::types::{Call, Outcome};
use errwarden_fuzz::common::secret::{Encoding, Origin, Secret};
use errwarden_fuzz::{checked_verdict, policy};
use fastrand::Rng;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&[choice, kind, high, low], body)) = input.split_first_chunk() else { return };
    let (origin, encoding) = (Origin::ALL[usize::from(kind % 3)], Encoding::ALL[usize::from(kind / 3 % 8)]);
    let secret = Secret::new(origin, encoding, &mut Rng::with_seed(kind.into()));
    // The fuzzer learns pieces of the secret from comparisons, and a piece alone is not recognizable.
    if secret.shows_in(&String::from_utf8_lossy(body)) {
        return;
    }
    let (before, after) = body.split_at(usize::from(u16::from_be_bytes([high, low])) % (body.len() + 1));
    let quoted = serde_json::to_string(&secret.spelling).unwrap();

    let mut call = Call::default();
    call.failure.status = Some(400);
    call.failure.body = [before, b" ", quoted.trim_matches('"').as_bytes(), b" ", after].concat();
    (call.context.audit, call.context.roles) = (true, vec!["operator".into()]);
    match origin {
        Origin::Host => call.context.secrets.push(secret.value.clone()),
        Origin::Arguments => call.context.arguments = Some(serde_json::json!({"password": secret.value}).to_string()),
        Origin::Vendor => {}
    }

    let verdict = checked_verdict(policy(choice), &call);
    // A partial reply's data is the caller's own.
    let may_be_data = origin == Origin::Vendor && verdict.envelope.as_ref().unwrap().outcome == Outcome::Partial;
    let printed = print_verdict(&verdict);
    let body = String::from_utf8_lossy(&call.failure.body);
    assert!(may_be_data || !secret.shows_in(&printed), "{} leaks from {body}: {printed}", secret.value);
});
