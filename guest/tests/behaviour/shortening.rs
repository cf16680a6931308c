use errwarden_engine::Policy;
use serde_json::{Value, json};

use crate::{decide, gist, inside};

const LIMIT: usize = 65_536;

fn answer(payload: &Value) -> Value {
    let result =
        json!({ "content": [{ "type": "text", "text": format!("{payload:#}") }], "structuredContent": payload });
    decide(
        &Policy::shipped("cademi").unwrap(),
        json!({ "failure": { "body": { "jsonrpc": "2.0", "id": 1, "result": result } } }),
    )
}

/// The shortened payload, which both forms must hold alike.
fn shortened(payload: &Value) -> Value {
    let verdict = answer(payload);
    let result = &inside(&verdict["response"]["body"])["result"];
    assert_eq!(verdict["failed"], false);
    assert_eq!(inside(&result["content"][0]["text"]), result["structuredContent"]);
    assert!(result["structuredContent"].to_string().len() <= LIMIT);
    result["structuredContent"].clone()
}

fn rows(count: usize) -> Value {
    (0..count).map(|id| json!({ "id": id, "name": "é".repeat(40) })).collect()
}

#[test]
fn a_result_within_the_limit_is_untouched() {
    assert_eq!(answer(&json!({ "items": rows(400) })).get("response"), None);
}

#[test]
fn long_texts_are_clipped_first_with_a_count() {
    let result = shortened(&json!({ "text": "é".repeat(50_000), "items": rows(10) }));
    let (kept, note) = result["text"].as_str().unwrap().split_once('…').unwrap();
    assert_eq!(note, format!(" [{} characters omitted]", 50_000 - kept.chars().count()));
    assert_eq!(
        (&result["items"], &result["truncated"], &result["truncation"]["strings_clipped"]),
        (&rows(10), &json!(true), &json!(1))
    );
}

#[test]
fn then_the_largest_list_loses_its_end() {
    let result = shortened(&json!({ "few": rows(5), "page": { "items": rows(2000), "next": "c2" } }));
    let returned = result["page"]["items"].as_array().unwrap().len();
    assert!(returned > 600);
    assert_eq!((&result["few"], &result["page"]), (&rows(5), &json!({ "items": rows(returned), "next": "c2" })));
    assert_eq!(
        result["truncation"]["arrays"],
        json!([{ "path": "page.items", "returned": returned, "omitted": 2000 - returned }])
    );
}

#[test]
fn a_list_inside_a_lone_item_is_cut_instead_of_the_item() {
    let result = shortened(&json!({ "courses": [{ "lessons": rows(2000) }] }));
    assert_eq!(result["truncation"]["arrays"][0]["path"], "courses.0.lessons");
}

#[test]
fn far_over_the_limit_a_write_has_still_succeeded() {
    let verdict = answer(&json!({ "text": "a".repeat(20 * LIMIT) }));
    assert_eq!(gist(&verdict), "output_too_large succeeded stop");
    assert_eq!(
        inside(&verdict["response"]["body"])["result"]["structuredContent"]["error"]["code"],
        "OUTPUT_TOO_LARGE"
    );
}

#[test]
fn warnings_are_scrubbed_and_data_is_not() {
    let with = |message| json!({ "email": "ana@example.com", "warnings": [{ "message": message, "request_id": "01JREQ00WARN" }] });
    assert_eq!(shortened(&with("No file /srv/app/a.db")), with("No file [path]"));
}
