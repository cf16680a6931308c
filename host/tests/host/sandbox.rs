use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use errwarden::{BODY_LIMIT, Call, Code, Fault, Limits, LoadError, Outcome, Policy};

use crate::support::*;

const LOOP: &str = "(loop (br 0))";
const RECURSE: &str = "(drop (call $decide (local.get $call)))";
const GROW: &str = "(loop (drop (memory.grow (i32.const 16))) (br 0))";

fn deciding(code: &str) -> Policy {
    engine().load(component(&[("decide", code)])).unwrap()
}

#[test]
fn a_component_of_the_1_0_world_loads_and_its_verdict_passes() {
    let policy = engine().load(component(&[])).unwrap();
    let verdict = policy.decide(&uncertain_write());
    assert_eq!(verdict.envelope.unwrap().message, "It failed.");
    assert_eq!((policy.name(), verdict.decided_by.digest.as_str()), ("custom", policy.digest()));
}

#[test]
fn a_guest_that_loops_fails_closed() {
    assert_fails_closed(&deciding(LOOP));
}

#[test]
fn a_guest_that_recurses_fails_closed() {
    assert_fails_closed(&deciding(RECURSE));
}

#[test]
fn a_guest_that_grows_its_memory_fails_closed() {
    assert_fails_closed(&deciding("(drop (memory.grow (i32.const 512)))"));
}

#[test]
fn a_guest_that_grows_a_table_fails_closed() {
    let grow = "(drop (table.grow (ref.null func) (i32.const 100000000)))";
    assert_fails_closed(&engine().load(component(&[("module", "(table 1 funcref)"), ("decide", grow)])).unwrap());
}

#[test]
fn a_guest_that_traps_fails_closed() {
    assert_fails_closed(&deciding("unreachable"));
}

#[test]
fn a_huge_verdict_fails_closed() {
    let two_mib_body = "(drop (memory.grow (i32.const 64)))
        (i32.store (i32.const 160) (i32.const 0x20000)) (i32.store (i32.const 164) (i32.const 0x200000))";
    assert_fails_closed(&deciding(two_mib_body));
}

#[test]
fn a_malformed_verdict_fails_closed() {
    assert_fails_closed(&deciding("(i32.store8 (i32.const 16) (i32.const 200))"));
    assert_fails_closed(&deciding("(i32.store (i32.const 20) (i32.const -1))"));
    assert_fails_closed(&deciding("(i32.store8 (i32.const 1024) (i32.const 0xff))"));
}

#[test]
fn advice_to_repeat_an_uncertain_write_fails_closed() {
    let retry = "(i32.store16 (i32.const 29) (i32.const 1)) (i32.store16 (i32.const 104) (i32.const 0x100))";
    assert_fails_closed(&deciding(retry));
    assert_fails_closed(&deciding(&format!("{retry} (i32.store8 (i32.const 28) (i32.const 0))")));
}

#[test]
fn a_broken_read_had_no_effect() {
    let mut call = uncertain_write();
    call.context.method = Some("GET".into());
    call.context.rpc = None;
    let envelope = deciding("unreachable").decide(&call).envelope.unwrap();
    assert_eq!((envelope.code, envelope.outcome, envelope.retryable), (Code::Internal, Outcome::Failed, false));
}

#[test]
fn a_trapped_instance_is_thrown_away() {
    // On a 500 it spoils its verdict and traps.
    let policy = deciding(
        "(if (i32.eq (i32.load16_u offset=2 (local.get $call)) (i32.const 500))
            (then (i32.store8 (i32.const 16) (i32.const 200)) unreachable))",
    );
    let codes = [503, 500, 503].map(|status| {
        let mut call = Call::default();
        call.failure.status = Some(status);
        code(&policy.decide(&call))
    });
    assert_eq!(codes, [Code::ToolFailed, Code::Internal, Code::ToolFailed]);
}

#[test]
fn a_guest_that_leaks_is_replaced_before_it_fails() {
    let policy = deciding(
        "(drop (memory.grow (i32.const 16))) (if (i32.gt_u (memory.size) (i32.const 256)) (then unreachable))",
    );
    let mut call = Call::default();
    call.failure.status = Some(503);
    assert!((0..100).all(|_| code(&policy.decide(&call)) == Code::ToolFailed));
}

#[test]
fn other_tenants_carry_on_beside_hostile_ones() {
    let good = named("good");
    let expected = good.decide(&uncertain_write());
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        let hostile = [LOOP, RECURSE, GROW].map(|code| scope.spawn(|| assert_fails_closed(&deciding(code))));
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                assert_eq!(good.decide(&uncertain_write()), expected);
            }
        });
        let results = hostile.map(|thread| thread.join());
        done.store(true, Ordering::Relaxed);
        assert!(results.iter().all(Result::is_ok));
    });
}

#[test]
fn a_deadline_holds_after_the_engine_has_been_idle() {
    let policy = builder().limits(LIMITS).build().unwrap().load(component(&[("decide", LOOP)])).unwrap();
    thread::sleep(Duration::from_millis(1300));
    assert_fails_closed(&policy);
}

#[test]
fn limits_hold_while_a_component_loads() {
    let fault_of = |place, code: &str| match engine().load(component(&[(place, code)])) {
        Err(LoadError::Fault { fault, .. }) => fault,
        other => panic!("{other:?}"),
    };
    assert_eq!(fault_of("facts", LOOP), Fault::Time);
    assert_eq!(
        fault_of("facts", RECURSE.replace("(call $decide (local.get $call))", "(call 2)").as_str()),
        Fault::Stack
    );
    assert_eq!(fault_of("facts", GROW), Fault::Memory);
    assert_eq!(fault_of("facts", "unreachable"), Fault::Trap);
    assert_eq!(fault_of("module", "(func $start (loop (br 0))) (start $start)"), Fault::Time);
    assert_eq!(fault_of("module", "(table 100000000 funcref)"), Fault::Memory);
}

#[test]
fn the_stock_engine_fails_closed_too() {
    let policy = builder().limits(Limits { verdict_size: 8, ..LIMITS }).build().unwrap().shipped("default").unwrap();
    assert_fails_closed(&policy);
    let explained = json(&policy.explain_json(&uncertain_write_json(), None).unwrap());
    assert_eq!(explained["verdict"]["envelope"]["code"], "internal");
    assert!(policy.record_json(&uncertain_write_json(), None).is_err());
    assert_eq!(json(&policy.plan_json(&uncertain_write_json()).unwrap())["handling"], "buffer");
    assert!(policy.decide_json(b"{", None).is_err());
}

#[test]
fn the_largest_lawful_bodies_stay_within_the_default_limits() {
    let engine = builder().build().unwrap();
    let shapes = [
        (r#"{"errors":["#, "1,", "1]}"),
        (r#"{"errors":["#, r#"{"message":"a"},"#, "{}]}"),
        (r#"{"message":""#, "mail a@b.example at 10.0.0.1 ", r#""}"#),
        ("", "\u{1}", ""),
    ];
    for policy in ["default", "transparent"].map(|name| engine.shipped(name).unwrap()) {
        for (start, part, end) in shapes {
            let mut call = Call::default();
            call.failure.status = Some(404);
            call.failure.body = [start, &part.repeat((BODY_LIMIT - 64) / part.len()), end].concat().into();
            assert_eq!(code(&policy.decide(&call)), Code::NotFound, "{} on {part:?}", policy.name());
        }
    }
}

#[test]
fn a_body_past_the_limit_is_forwarded_unread() {
    let policy = engine().shipped("default").unwrap();
    let mut call = Call::default();
    call.failure.status = Some(200);
    call.failure.body = vec![b'a'; 3 * BODY_LIMIT];
    assert!(policy.decide(&call).uninspected);
    let verdict = policy.decide_json(br#"{"failure": {"status": 200}}"#, Some(&call.failure.body)).unwrap();
    assert_eq!(json(&verdict)["uninspected"], true);
}
