//! Any bytes are refused in one line, or are a call that every JSON entry answers. The input is a policy and a call.
#![no_main]

use errwarden_engine::types::Action;
use errwarden_engine::{closed, parse_call, print_handling};
use errwarden_fuzz::common::promises::{is_json, no_duplicate, well_formed};
use errwarden_fuzz::{checked_verdict, policy};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, text)) = input.split_first() else { return };
    let policy = policy(choice);
    let call = match parse_call(text, None) {
        Ok(call) => call,
        Err(error) => return assert!(!error.to_string().contains(char::is_control), "{error:?} is not one line"),
    };
    let verdict = checked_verdict(policy, &call);
    assert!(is_json(policy.explain(&call).as_bytes()), "the explanation is not JSON");
    assert!(is_json(print_handling(policy.plan(&call)).as_bytes()), "the plan is not JSON");
    assert_eq!(policy.guard(&call, verdict.clone(), policy.digest()), Ok(verdict), "the guard objects to the engine");

    let record = policy.record(text, None).expect("a call can be recorded");
    assert!(!record.contains('\n') && (is_json(record.as_bytes()) || !is_json(text)), "{record} is no line of JSON");

    let closed = closed(&call, policy.name(), policy.digest());
    well_formed(&call, &closed, false).and_then(|()| no_duplicate(&call, &closed)).unwrap();
    assert!(!matches!(closed.retry.unwrap().action, Action::Retry | Action::RetrySameKey), "it fails open");
});
