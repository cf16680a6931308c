//! What the fuzz targets share.

#[path = "../../tests/common/mod.rs"]
pub mod common;

use std::sync::LazyLock;

use errwarden_engine::Policy;
use errwarden_engine::types::{Call, Verdict};

use crate::common::promises;

/// One of the test policies.
pub fn policy(choice: u8) -> &'static Policy {
    static POLICIES: LazyLock<Vec<Policy>> = LazyLock::new(common::policies);
    &POLICIES[usize::from(choice) % POLICIES.len()]
}

/// The verdict, held to the promises that apply to every call.
pub fn checked_verdict(policy: &Policy, call: &Call) -> Verdict {
    let verdict = policy.decide(call);
    let kept = promises::well_formed(call, &verdict, common::keeps_shape(policy));
    let kept = kept.and_then(|()| promises::lending_agrees(policy, call, &verdict));
    if let Err(broken) = kept.and_then(|()| promises::no_duplicate(call, &verdict)) {
        panic!("{broken}, under {}: {verdict:?}", policy.name());
    }
    verdict
}
