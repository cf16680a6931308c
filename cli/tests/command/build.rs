use std::fs;

use serde_json::{Value, json};

use crate::{Folder, project};

const BASE: &str =
    "version = 1\n[[rule]]\nname = 'mine'\nwhen = { status = 503 }\ncode = 'overloaded'\noutcome = 'failed'";

fn calls() -> String {
    let files = ["rules", "wild", "dialects-write"].map(|name| project(&format!("tests/cases/{name}.jsonl")));
    let cases = files.map(|file| fs::read_to_string(file).unwrap()).concat();
    let cases = cases.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    cases.map(|case| format!("{}\n", json!({"failure": case["failure"], "context": case["context"]}))).collect()
}

/// Gives the verdicts, having checked that they are the same from `source` and from its build.
fn verdicts_of_both(folder: &Folder, source: &str) -> Vec<Value> {
    folder.run(&format!("build {source} -o built.wasm")).says(0, &["built.wasm", "sha256:"]);
    let elsewhere = Folder::new().with("built.wasm", fs::read(folder.path("built.wasm")).unwrap());
    let [expected, built] = [(folder, source), (&elsewhere, "built.wasm")].map(|(folder, policy)| {
        let mut verdicts = folder.pipe(calls(), &format!("decide --jsonl -p {policy}")).says(0, &[]).lines();
        verdicts.iter_mut().for_each(|verdict| verdict["decided_by"]["digest"] = Value::Null);
        verdicts
    });
    assert!(expected.len() > 100 && built.len() == expected.len());
    built.iter().zip(&expected).for_each(|(built, expected)| assert_eq!(built, expected));
    built
}

#[test]
fn a_chain_of_files_builds_to_the_same_verdicts() {
    // The comment makes the policy span several pages of memory.
    let policy = format!("version = 1\nname = 'açme'\nextend = 'base.toml'\n# {}", "x".repeat(200_000));
    let folder = Folder::new().with("acme.toml", policy).with("base.toml", BASE);
    assert!(verdicts_of_both(&folder, "acme.toml").iter().any(|verdict| verdict["decided_by"]["rule"] == "mine"));
    folder.run("build built.wasm -o again.wasm").says(2, &["a component already"]);
}

#[test]
fn a_shipped_policy_builds_to_the_same_verdicts() {
    assert_eq!(verdicts_of_both(&Folder::new(), "cademi")[0]["decided_by"]["policy"], "cademi");
}

#[test]
fn the_source_is_never_overwritten() {
    let folder = Folder::new().with("acme.toml", BASE);
    folder.run("build acme.toml -o acme.toml").says(2, &["not WebAssembly"]);
    assert_eq!(fs::read_to_string(folder.path("acme.toml")).unwrap(), BASE);
}
