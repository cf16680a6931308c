//! The calls of `tests/cases`, as the ground to plant in.

use std::collections::HashMap;
use std::fs;

use serde_json::value::RawValue;
use serde_json::{Value, json};

type Object<'t> = HashMap<&'t str, &'t RawValue>;

/// Each call in its JSON form, with a text for its body and an object for its headers.
pub fn calls() -> Vec<Value> {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cases")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|it| it == "jsonl"));
    files.sort();
    let calls: Vec<_> =
        files.iter().flat_map(|file| fs::read_to_string(file).unwrap().lines().map(call).collect::<Vec<_>>()).collect();
    assert!(!calls.is_empty());
    calls
}

fn call(line: &str) -> Value {
    let case: Value = serde_json::from_str(line).unwrap();
    let mut call = json!({"failure": case["failure"], "context": case["context"]});
    if !call["failure"]["body"].is_string() {
        // From the line itself, since the order of its keys has a meaning.
        let failure = serde_json::from_str::<Object>(line).unwrap()["failure"].get();
        let body = serde_json::from_str::<Object>(failure).unwrap().remove("body");
        call["failure"]["body"] = body.map_or("", RawValue::get).into();
    }
    if call["failure"]["headers"].is_null() {
        call["failure"]["headers"] = json!({});
    }
    call
}
