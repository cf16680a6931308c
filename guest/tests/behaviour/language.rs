use errwarden_engine::{Handling, Origin, Policy};
use serde_json::json;

use crate::{call, decide, gist, inside, policy};

#[test]
fn each_kind_of_condition_matches_and_misses() {
    let asked = json!({
        "failure": { "status": 400, "headers": { "X-Kind": "Ledger-7" }, "body": { "code": "ledgerLocked", "message": "Das Journal 'A' ist GESPERRT", "at": [{ "n": 7 }] } },
        "context": { "tool": { "name": "post-entry" } },
    });
    for (matches, misses) in [
        ("status = '4xx'", "status = 404"),
        ("upstream_code = 'LEDGER_LOCKED'", "upstream_code = 'LEDGER'"),
        ("code_words = 'locked'", "code_words = 'lock'"),
        ("message = 'journal * gesperrt'", "message = 'journal ist'"),
        ("pattern = '^Das .* ist'", "pattern = '^ist'"),
        ("header.x-kind = 'ledger-*'", "header.x-kind = 'ledger'"),
        ("pointer.'/at/*/n' = 7", "pointer.'/at/1/n' = 7"),
        ("tool = 'post-*'", "tool = 'get-*'"),
    ] {
        for (when, code) in [(matches, "declined"), (misses, "invalid_input")] {
            let policy = policy(&format!("[[rule]]\nwhen.{when}\ncode = 'declined'"));
            assert_eq!(decide(&policy, asked.clone())["envelope"]["code"], code, "{when}");
        }
    }
}

#[test]
fn phrases_work_in_any_script() {
    let policy = policy("[[rule]]\nwhen.message = ['Счёт закрыт', '在庫切れ']\ncode = 'declined'");
    for text in ["Ошибка: СЧЁТ ЗАКРЫТ.", "この商品は在庫切れです"] {
        assert_eq!(
            decide(&policy, json!({ "failure": { "status": 400, "body": text } }))["envelope"]["code"],
            "declined"
        );
    }
}

#[test]
fn a_code_alone_proves_nothing_and_a_declared_outcome_does() {
    let asked = json!({ "failure": { "status": 503 }, "context": { "method": "POST" } });
    let rule = "[[rule]]\nwhen.status = 503\ncode = 'declined'\n";
    assert_eq!(gist(&decide(&policy(rule), asked.clone())), "declined indeterminate verify_first");
    assert_eq!(gist(&decide(&policy(&format!("{rule}outcome = 'failed'")), asked)), "declined failed stop");
}

#[test]
fn a_rule_can_see_a_failure_in_a_success() {
    let policy = policy("[[rule]]\nwhen.pointer.'/result' = 'KO'\nfails = true\ncode = 'declined'");
    let answer = |result| decide(&policy, json!({ "failure": { "status": 200, "body": { "result": result } } }));
    assert_eq!((&answer("KO")["envelope"]["code"], &answer("OK")["failed"]), (&json!("declined"), &json!(false)));
}

#[test]
fn a_tool_s_facts_outrank_the_hints() {
    let policy =
        policy("[tool]\nfind.effect = 'read'\npay = { idempotency_argument = 'key', verify_with = 'list-payments' }");
    let timed_out = |name, arguments| {
        let context = json!({ "tool": { "name": name, "readOnlyHint": false }, "arguments": arguments });
        decide(&policy, json!({ "failure": { "transport": "timeout" }, "context": context }))
    };
    assert_eq!(gist(&timed_out("find", json!({}))), "timeout failed retry");
    assert_eq!(gist(&timed_out("pay", json!({ "key": "k1" }))), "timeout indeterminate retry_same_key");
    assert_eq!(timed_out("pay", json!({ "key": "" }))["envelope"]["next_steps"][1], "Call list-payments to check.");
}

#[test]
fn redaction_can_be_widened_and_narrowed() {
    let policy = policy(
        r"[redact]
        keys = '*_pin_code'
        keep = '^/srv/public/'
        pattern = [{ name = 'member', regex = 'member (M\d+)', kind = 'personal' }]
        [role.operator]
        reveal = 'path'",
    );
    let body = json!({ "message": "member M417 lacks /srv/public/a.txt and /srv/app/b.txt", "Door_Pin_Code": "open" });
    let shown =
        |role| decide(&policy, json!({ "failure": { "status": 400, "body": body }, "context": { "roles": [role] } }));
    assert_eq!(shown("guest")["envelope"]["message"], "member [personal] lacks /srv/public/a.txt and [path]");
    assert_eq!(shown("guest")["envelope"]["details"], json!({ "Door_Pin_Code": "[credential]" }));
    assert_eq!(shown("guest")["redactions"][0], json!({ "at": "message", "kind": "personal", "rule": "member" }));
    assert_eq!(
        shown("operator")["envelope"]["message"],
        "member [personal] lacks /srv/public/a.txt and /srv/app/b.txt"
    );
}

#[test]
fn a_template_keeps_types_and_leaves_out_empty_slots() {
    let policy = policy(
        r#"[code.rate_limited]
        name = "SLOW"
        [[reply]]
        status = 503
        headers.x-why = "{reason}"
        body = { is = "{name}", wait = "{retry_after_seconds}", id = "{request_id}", note = "{{{request_id|'none'}}}", "..." = "{details}" }"#,
    );
    let body = json!({ "message": "a\r\nb", "is": "theirs", "left": 1.10 });
    let response = &decide(
        &policy,
        json!({ "failure": { "status": 429, "headers": { "retry-after": "2" }, "body": body } }),
    )["response"];
    assert_eq!(inside(&response["body"]), json!({ "is": "SLOW", "wait": 2, "note": "{none}", "left": 1.1 }));
    assert_eq!((&response["status"], &response["headers"]["x-why"]), (&json!(503), &json!("a??b")));
}

#[test]
fn monitor_mode_changes_nothing_but_credentials() {
    let body = r#"{"n": 1.10, "at": "/srv/app/x.py", "echo": "made-up-value"}"#;
    let failure = json!({ "status": 503, "headers": { "x-powered-by": "A" }, "body": body });
    let context = json!({ "method": "GET", "attempt": 1, "secrets": ["made-up-value"] });
    let verdict = decide(&policy("mode = 'monitor'"), json!({ "failure": failure, "context": context }));
    let expected = json!({ "status": 503, "headers": { "x-powered-by": "A" }, "body": body.replace("made-up-value", "[credential]") });
    assert_eq!((&verdict["response"], &verdict["retry"]["automatic"]), (&expected, &json!(false)));
    assert_eq!(gist(&verdict), "unavailable failed retry");
}

#[test]
fn a_file_extends_another_and_wins_over_it() {
    let child = "version = 1\nextend = 'base.toml'\ncode.timeout.message = 'Mine.'";
    let base = "version = 1\nretry.attempts = 5\ncode.timeout.message = 'Theirs.'";
    assert_eq!(Policy::parse(&[child]).err().unwrap().wanted_file.as_deref(), Some("base.toml"));
    let asked = json!({ "failure": { "transport": "timeout" }, "context": { "method": "GET", "attempt": 4 } });
    let verdict = decide(&Policy::parse(&[child, base]).unwrap(), asked);
    assert_eq!((&verdict["envelope"]["message"], &verdict["retry"]["automatic"]), (&json!("Mine."), &json!(true)));
}

#[test]
fn the_digest_follows_the_meaning() {
    let digest = |text: &str| Policy::parse(&[text]).unwrap().digest().to_owned();
    let clean = digest("version = 1\n[retry]\nattempts = 2\n");
    assert_eq!(clean, digest("\u{feff}\r\n# Ours\r\nversion=1\r\n\r\nretry = { attempts = 2 }"));
    assert_ne!(clean, digest("version = 1\n[retry]\nattempts = 3\n"));
}

#[test]
fn a_review_lists_dead_rules_and_trusted_facts() {
    let text = "version = 1\ntool.find.effect = 'read'\n[[rule]]\nname = 'all'\nwhen.status = '5xx'\ncode = 'internal'\n\
                [[rule]]\nwhen = { status = 503, message = 'busy' }\ncode = 'overloaded'\n[[rule]]\nwhen.status = 404\ncode = 'declined'";
    let review = Origin::Files(vec![text.to_owned()]).review().unwrap();
    assert_eq!(review.warnings.iter().map(|it| it.line).collect::<Vec<_>>(), [7]);
    assert_eq!(review.facts, [r#"tool.find declares {"effect":"read"}"#]);
}

#[test]
fn no_shipped_policy_has_a_dead_rule() {
    for shipped in &errwarden_engine::SHIPPED {
        assert_eq!(Origin::Files(vec![shipped.text.to_owned()]).review().unwrap().warnings, []);
    }
}

#[test]
fn the_plan_buffers_only_what_may_be_an_error() {
    let limit = 16 << 20;
    for (status, headers, handling) in [
        (500, json!({ "content-type": "image/png" }), Handling::Buffer(limit)),
        (200, json!({ "content-type": "application/JSON; charset=utf-8" }), Handling::Buffer(limit)),
        (200, json!({ "content-type": "text/event-stream" }), Handling::Events(limit)),
        (200, json!({ "content-type": "application/json", "last-modified": "x" }), Handling::Pass),
        (200, json!({ "content-type": "application/json", "content-length": "99999999" }), Handling::Pass),
        (200, json!({ "content-type": "application/x-ndjson" }), Handling::Pass),
        (200, json!({ "content-type": "text/plain" }), Handling::Pass),
        (302, json!({ "content-type": "application/json" }), Handling::Pass),
    ] {
        let asked = json!({ "failure": { "status": status, "headers": headers }, "context": { "method": "GET" } });
        assert_eq!(Policy::default().plan(&call(&asked)), handling, "{asked}");
    }
}

#[test]
fn another_account_s_resource_is_a_not_found_to_the_byte() {
    let storekit = Policy::shipped("storekit").unwrap();
    for (context, source) in
        [json!({ "rpc": { "id": 1 } }), json!({})].iter().flat_map(|it| [(it, "server"), (it, "target")])
    {
        let response = |status: Option<u16>, error| {
            let failure = json!({ "status": status, "source": source, "body": { "error": error } });
            decide(&storekit, json!({ "failure": failure, "context": context }))["response"].clone()
        };
        let (other, missing) = (
            json!({ "code": "permission_denied", "details": { "reason": "other_account" } }),
            json!({ "code": "not_found" }),
        );
        assert_eq!(response(None, &other), response(None, &missing));
        assert_eq!(response(Some(403), &other), response(Some(404), &missing));
    }
}

#[test]
fn the_manual_s_policies_load() {
    let pages = [
        include_str!("../../../docs/policies.md"),
        include_str!("../../../docs/dialects.md"),
        include_str!("../../../README.md"),
    ];
    let examples: Vec<_> = pages
        .iter()
        .flat_map(|page| page.split("```toml\n").skip(1))
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    assert!(examples.len() > 5);
    for example in examples {
        policy(&example.replace("version = 1\n", ""));
    }
}
