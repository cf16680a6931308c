use errwarden::{Call, Code, LoadError, Policy};

use crate::support::*;

const IMPORTS: &str = r#"
  (import "wasi:cli/environment@0.2.3" (instance $environment
    (export "get-environment" (func (result (list (tuple string string)))))))
  (import "wasi:filesystem/types@0.2.3" (instance $files (export "descriptor" (type (sub resource)))))
  (alias export $files "descriptor" (type $descriptor))
  (import "wasi:filesystem/preopens@0.2.3" (instance $preopens
    (export "descriptor" (type $folder (eq $descriptor)))
    (export "get-directories" (func (result (list (tuple (own $folder) string)))))))
  (import "wasi:sockets/network@0.2.3" (instance $sockets (export "network" (type (sub resource)))))
  (alias export $sockets "network" (type $network))
  (import "wasi:sockets/instance-network@0.2.3" (instance $instance-network
    (export "network" (type $own-network (eq $network)))
    (export "instance-network" (func (result (own $own-network))))))
  (import "wasi:io/poll@0.2.3" (instance $poll
    (export "pollable" (type $pollable (sub resource)))
    (export "[method]pollable.block" (func (param "self" (borrow $pollable))))))
  (alias export $poll "pollable" (type $pollable))
  (import "wasi:clocks/monotonic-clock@0.2.3" (instance $clock
    (export "pollable" (type $timer (eq $pollable)))
    (export "now" (func (result u64)))
    (export "subscribe-duration" (func (param "when" u64) (result (own $timer))))))

  ;; Answers land in a memory of their own, which starts out as all ones.
  (core module $answers
    (memory (export "memory") 1)
    (data (i32.const 0) "\ff\ff\ff\ff\ff\ff\ff\ff")
    (func (export "realloc") (param i32 i32 i32 i32) (result i32) (i32.const 64))
    (func (export "length") (result i32) (i32.load (i32.const 4))))
  (core instance $answers (instantiate $answers))
  (alias core export $answers "memory" (core memory $answer-memory))
  (alias core export $answers "realloc" (core func $answer-realloc))
  (core func $variables
    (canon lower (func $environment "get-environment") (memory $answer-memory) (realloc $answer-realloc)))
  (core func $folders
    (canon lower (func $preopens "get-directories") (memory $answer-memory) (realloc $answer-realloc)))
  (core func $network (canon lower (func $instance-network "instance-network")))
  (core func $now (canon lower (func $clock "now")))
  (core func $timer (canon lower (func $clock "subscribe-duration")))
  (core func $block (canon lower (func $poll "[method]pollable.block")))
"#;

const CORE_IMPORTS: &str = r#"
  (import "wasi" "variables" (func $variables (param i32)))
  (import "wasi" "folders" (func $folders (param i32)))
  (import "wasi" "network" (func $network (result i32)))
  (import "wasi" "now" (func $now (result i64)))
  (import "wasi" "timer" (func $timer (param i64) (result i32)))
  (import "wasi" "block" (func $block (param i32)))
  (import "answers" "length" (func $length (result i32)))
"#;

const WITH: &str = r#"
  (with "answers" (instance $answers))
  (with "wasi" (instance (export "variables" (func $variables)) (export "folders" (func $folders))
    (export "network" (func $network)) (export "now" (func $now))
    (export "timer" (func $timer)) (export "block" (func $block))))
"#;

fn deciding(code: &str) -> Policy {
    let insertions = [("component", IMPORTS), ("module", CORE_IMPORTS), ("with", WITH), ("decide", code)];
    engine().load(component(&insertions)).unwrap()
}

/// Whether the guest got through this code without a trap.
fn survives(guest: &str) -> bool {
    let mut call = Call::default();
    call.failure.status = Some(503);
    code(&deciding(guest).decide(&call)) == Code::ToolFailed
}

#[test]
fn there_are_no_variables_and_no_folders() {
    assert!(!survives("(if (call $length) (then unreachable))"));
    assert!(survives("(call $variables (i32.const 0)) (if (call $length) (then unreachable))"));
    assert!(survives("(call $folders (i32.const 0)) (if (call $length) (then unreachable))"));
}

#[test]
fn the_clock_stands_still() {
    assert!(survives("(if (i64.ne (call $now) (i64.const 0)) (then unreachable))"));
}

#[test]
fn a_guest_cannot_sleep() {
    assert!(survives("(call $block (call $timer (i64.const -1)))"));
}

#[test]
fn asking_for_the_network_fails_closed() {
    assert_fails_closed(&deciding("(drop (call $network))"));
}

#[test]
fn any_other_import_is_refused_by_name() {
    let import = r#"(import "acme:db/query" (instance (export "run" (func))))"#;
    let error = engine().load(component(&[("component", import)])).unwrap_err();
    assert!(matches!(error, LoadError::Component { .. }) && error.to_string().contains("acme:db/query"), "{error}");
}
