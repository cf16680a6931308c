//! The engine as a policy of its own: `default`, or the one that `errwarden build` put inside.

use std::cell::LazyCell;

use errwarden_engine::types::{Call, Verdict};
use errwarden_engine::{Origin, Policy, closed};

use crate::Stock;
use crate::bindings::exports::errwarden::policy::decider::Guest;

/// The address and length of an origin as JSON. `errwarden build` writes them into the finished module.
#[unsafe(no_mangle)]
static ERRWARDEN_BAKED: [usize; 2] = [0, 0];

thread_local! {
    static POLICY: LazyCell<Option<Policy>> = LazyCell::new(|| origin()?.load().ok());
}

fn origin() -> Option<Origin> {
    // SAFETY: the static is valid to read. The read is volatile because the compiler believes it to be zero.
    let [address, length] = unsafe { (&raw const ERRWARDEN_BAKED).read_volatile() };
    if length == 0 {
        return Some(Origin::Shipped("default".to_owned()));
    }
    // SAFETY: they describe a data segment that lies below the heap, and that nothing writes to.
    Origin::from_json(unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(address), length) })
}

impl Guest for Stock {
    fn decide(call: Call) -> Verdict {
        POLICY.with(|policy| policy.as_ref().map_or_else(|| closed(&call, "", ""), |policy| policy.decide(&call)))
    }

    fn declared_facts() -> Vec<String> {
        origin().iter().flat_map(Origin::texts).map(str::to_owned).collect()
    }
}
