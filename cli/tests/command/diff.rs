use crate::Folder;

const OLD: &str = "version = 1\n[[redact.pattern]]\nname = 'project'\nregex = 'Falcon'\nkind = 'personal'";

const NEW: &str = "version = 1
[tool.search]
effect = 'read'
[[rule]]
when = { status = 410 }
code = 'declined'";

const CALLS: &str = r#"{"failure": {"status": 410}}
{"failure": {"status": 404, "body": {"message": "Project Falcon is not here"}}}

{"failure": {"transport": "timeout"}, "context": {"tool": {"name": "search"}, "attempt": 1}}
{"failure": {"transport": "timeout"}, "context": {"tool": {"name": "search"}}}
{"failure": {"status": 410}}
{"failure": {"status": 200}}
"#;

fn folder() -> Folder {
    Folder::new().with("old.toml", OLD).with("new.toml", NEW).with("calls.jsonl", CALLS)
}

#[test]
fn risky_changes_come_first() {
    let sections = [
        ["Newly declared facts", "search", "\n"],
        ["New automatic retries", "action verify_first → retry", "line 4"],
        ["Newly advised retries", "1 call", "line 5"],
        ["Newly visible text", "Falcon\n", "line 2"],
        ["Other changes", "→ declined", "lines 1, 6"],
    ];
    folder().run("diff old.toml new.toml calls.jsonl").says(1, sections.as_flattened()).says(1, &["5 of 6 verdicts"]);
}

#[test]
fn the_way_back_has_no_risky_change() {
    let out = folder().run("diff new.toml old.toml calls.jsonl").says(1, &["no longer declared", "Other changes"]).out;
    assert!(!out.contains("New"), "{out}");
}

#[test]
fn another_name_alone_is_no_difference() {
    let folder = folder().with("same.toml", "version = 1\nname = 'same'");
    assert_eq!(folder.run("diff default same.toml calls.jsonl").says(0, &[]).out, "0 of 6 verdicts changed\n");
}

#[test]
fn a_file_that_is_not_calls_proves_nothing() {
    folder().pipe("{}\n[]\n", "diff default default -").says(2, &["standard input: line 2"]);
    folder().pipe("\n", "diff default default -").says(2, &["no calls"]);
}
