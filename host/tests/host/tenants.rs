use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Barrier, Mutex};
use std::thread;

use errwarden::{Call, Tenants, Verdict};

use crate::support::*;

fn decider(tenants: &Tenants, tenant: &str) -> String {
    tenants.decide(tenant, &uncertain_write()).decided_by.policy
}

#[test]
fn a_tenant_has_its_own_policy_or_else_the_default() {
    let tenants = Tenants::new(named("fallback"));
    assert!(tenants.insert("acme", named("first")).is_none());
    assert_eq!(tenants.insert("acme", named("second")).unwrap().name(), "first");
    assert_eq!([decider(&tenants, "acme"), decider(&tenants, "other")], ["second", "fallback"]);
    assert_eq!(tenants.names(), ["acme"]);
    assert_eq!([tenants.get("acme").tenant(), tenants.get("other").tenant()], [Some("acme"), None]);

    assert_eq!(tenants.set_default(named("new-fallback")).name(), "fallback");
    assert_eq!(tenants.remove("acme").unwrap().name(), "second");
    assert_eq!(decider(&tenants, "acme"), "new-fallback");
}

#[test]
fn a_request_under_way_finishes_on_the_old_policy() {
    let tenants = Tenants::new(named("fallback"));
    tenants.insert("acme", named("old"));
    let held = tenants.get("acme");
    for _ in 0..3 {
        tenants.insert("acme", named("new"));
    }
    assert_eq!(held.decide(&uncertain_write()).decided_by.policy, "old");
    assert_eq!(decider(&tenants, "acme"), "new");
}

#[test]
fn changes_from_several_threads_are_all_kept() {
    let (tenants, policy) = (Tenants::new(named("fallback")), named("shared"));
    thread::scope(|scope| {
        for thread in 0..4 {
            let (tenants, policy) = (&tenants, &policy);
            scope.spawn(move || (0..1000).for_each(|n| _ = tenants.insert(&format!("{thread}-{n}"), policy.clone())));
        }
    });
    assert_eq!(tenants.names().len(), 4000);
}

#[test]
fn a_thousand_swaps_under_load_lose_no_call_and_mix_no_policies() {
    const THREADS: usize = 3;
    let version = |n: usize| {
        let base = ["default", "transparent"][n % 2];
        engine().load(format!("{}extend = \"{base}\"\n", toml(&format!("v{n}")))).unwrap()
    };
    let mut call = Call::default();
    call.failure.status = Some(404);
    call.failure.body = br#"{"message": "no such order"}"#.into();

    let tenants = Tenants::new(named("fallback"));
    let expected = Mutex::new(HashMap::<String, Verdict>::new());
    let swap = |n| {
        let policy = version(n);
        expected.lock().unwrap().insert(policy.digest().into(), policy.decide(&call));
        tenants.insert("acme", policy);
    };
    swap(0);
    let (start, done, answered) = (Barrier::new(THREADS + 1), AtomicBool::new(false), AtomicUsize::new(0));
    thread::scope(|scope| {
        let ask = || {
            start.wait();
            while !done.load(Relaxed) {
                let verdict = tenants.decide("acme", &call);
                assert_eq!(Some(&verdict), expected.lock().unwrap().get(&verdict.decided_by.digest));
                answered.fetch_add(1, Relaxed);
            }
        };
        let callers: Vec<_> = (0..THREADS).map(|_| scope.spawn(ask)).collect();
        start.wait();
        for n in 1..=1000 {
            while answered.load(Relaxed) < n * THREADS && !callers.iter().any(|caller| caller.is_finished()) {
                thread::yield_now();
            }
            swap(n);
        }
        done.store(true, Relaxed);
    });
    let expected = expected.into_inner().unwrap();
    assert_eq!(expected.len(), 1001);
    assert!(expected.values().all(|verdict| code(verdict) == errwarden::Code::NotFound));
    assert_eq!(decider(&tenants, "acme"), "v1000");
}
