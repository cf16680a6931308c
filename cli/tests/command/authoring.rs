use std::fs;

use crate::Folder;

#[test]
fn a_new_policy_is_clean_and_passes_its_tests_however_it_is_saved() {
    let folder = Folder::new();
    folder.run("init acme").says(0, &["acme.toml"]);
    folder.run("init acme.toml").says(2, &["acme.toml", "exists"]);
    let clean = folder.run("check --strict acme.toml").says(0, &["2 tests, 0 warnings"]).out;
    assert_eq!(folder.run("decide -p acme.toml --transport dns").verdict()["decided_by"]["policy"], "acme");

    let text = fs::read_to_string(folder.path("acme.toml")).unwrap();
    let folder = folder.with("acme.toml", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(folder.run("check --strict acme.toml").out, clean);
    folder.run("test acme.toml").says(0, &["2 tests passed"]);
}

#[test]
fn check_reports_the_mistakes_of_rules_and_tests_together() {
    let policy = r#"version = 1
[[rule]]
when = { status = 423 }
code = "conflcit"
[[test]]
failure = { staus = 423 }
expect = { acton = "stop", hides = 7 }
[[test]]
name = "idle"
"#;
    let phrases = [
        ["acme.toml:4:8", "code = \"conflcit\"", "`conflict`"],
        ["`status`", "acme.toml:6:1", "^^^^^^^"],
        ["acme.toml:7:12", "^^^^^", "`action`"],
        ["`hides` takes a list", "expects nothing", "5 mistakes"],
    ];
    let folder = Folder::new().with("acme.toml", policy);
    for command in ["check acme.toml", "test acme.toml", "build acme.toml -o acme.wasm"] {
        folder.run(command).says(1, phrases.as_flattened());
    }
    assert!(!folder.path("acme.wasm").exists());
}

#[test]
fn an_excerpt_of_a_test_holds_no_credential() {
    let policy = "version = 1\n[[test]]\nfailur = { body = 'at https://app:not-a-real-password@example.com' }";
    let out = Folder::new().with("acme.toml", policy).run("check acme.toml").says(1, &["3 | failur = "]).out;
    assert!(!out.contains("not-a-real-password"), "{out}");
}

#[test]
fn a_rule_that_cannot_match_fails_only_a_strict_check() {
    let rule = |name| format!("[[rule]]\nname = '{name}'\nwhen = {{ status = 423 }}\ncode = 'conflict'\n");
    let folder = Folder::new().with("acme.toml", format!("version = 1\n{}{}", rule("one"), rule("two")));
    folder.run("check acme.toml").says(0, &["warning", "acme.toml:", "1 warning"]);
    folder.run("check --strict acme.toml").says(1, &["FAILED"]);
}

#[test]
fn every_kind_of_expectation_can_fail() {
    let policy = r#"version = 1
[[test]]
name = "all wrong"
failure = { status = 404, body = { message = 'No "café" here' } }
[test.expect]
failed = false
code = "conflict"
outcome = "partial"
action = "retry"
automatic = true
rule = "mine"
status = 200
keeps = ['No "café"', "tea"]
hides = ['"café"', "tea"]
[[test]]
name = "a success is forwarded as it is"
failure = { status = 200, body = "plain" }
expect = { failed = false, status = 200, keeps = ["plain"] }
[[test]]
failure = { status = 200, body = "plain" }
expect = { hides = ["plain"] }
"#;
    let keys = ["failed:", "code:", "outcome:", "action:", "automatic:", "rule:", "status:", "keeps:", "hides:"];
    let run = Folder::new().with("acme.toml", policy).run("test acme.toml").says(1, &keys);
    let out = run.says(1, &["acme.toml:2", "ok      a success", "FAILED  test 3", "2 of 3 tests failed"]).out;
    assert_eq!((out.matches("keeps:").count(), out.matches("hides:").count()), (1, 2), "{out}");
}

#[test]
fn a_policy_without_tests_does_not_pass() {
    Folder::new().with("acme.toml", "version = 1").run("test acme.toml").says(1, &["no tests"]);
}

#[test]
fn shipped_policies_are_listed_printed_and_pass_their_tests() {
    let names = ["default", "transparent", "ekaya", "nfl", "storekit", "cademi", "api-gateway"];
    let folder = Folder::new();
    for name in names {
        folder.run("policies").says(0, &[name]);
        fs::write(folder.path("copy.toml"), folder.run(&format!("policies {name}")).out).unwrap();
        folder.run("test copy.toml").says(0, &["passed"]);
    }
    folder.run(&format!("test {}", names.join(" "))).says(0, &[]);
    folder.run("policies ekya").says(2, &["`ekaya`"]);
}

#[test]
fn the_schema_and_completions_are_printed() {
    assert!(Folder::new().run("schema").verdict()["properties"]["rule"].is_object());
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Folder::new().run(&format!("completions {shell}")).says(0, &["trust-hints"]);
    }
}
