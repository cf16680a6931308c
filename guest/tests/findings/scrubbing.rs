//! What the scrubber reaches and where it stops.

use errwarden_engine::{Policy, parse_call};
use serde_json::{Value, json};

use crate::decide;

const PATH: &str = "/srv/app/orders.py";

fn message(lines: &str, text: &str, context: Value) -> String {
    decide(lines, json!({"status": 400, "body": {"message": text}}), context).envelope.unwrap().message
}

fn details(lines: &str, details: Value) -> Value {
    let verdict = decide(lines, json!({"status": 400, "body": {"message": "it broke", "details": details}}), json!({}));
    serde_json::from_str(&verdict.envelope.unwrap().details.unwrap()).unwrap()
}

/// The body after it was scrubbed in place.
fn kept(status: u16, body: &Value) -> Value {
    let verdict = decide("extend = 'transparent'", json!({"status": status, "body": body}), json!({"method": "POST"}));
    serde_json::from_str(&verdict.response.unwrap().body).unwrap()
}

#[test]
fn a_partial_reply_is_scrubbed_in_its_errors_and_nowhere_else() {
    // `@` stands where the path must go, and `#` where it is data.
    for body in [
        r##"{"data":{"a":"#","errorLog":"#","b":{"userErrors":["@"]}},"errors":[{"message":"@"}],"extensions":{"a":"@"}}"##,
        r##"{"responses":[{"status":200,"m":"#","extensions":"#","data":{"error":"@"},"failure":"@"},{"status":500,"m":"@"}]}"##,
        r##"{"status":"failed","m":"#","responses":[{"status":500},{"isError":true,"m":"@"},{"isError":false,"m":"#"}]}"##,
        r##"{"responses":[{"status":500},{"ok":false,"m":"@"},{"ok":true,"m":"#"},{"status":"error","m":"@"}]}"##,
        r##"{"responses":[{"status":500},{"errorCode":"E1","m":"@"},{"errorCode":null,"m":"#","password":"data"}]}"##,
    ] {
        let filled = |hidden| serde_json::from_str::<Value>(&body.replace('@', hidden).replace('#', PATH)).unwrap();
        assert_eq!(kept(200, &filled(PATH)), filled("[path]"));
    }
}

#[test]
fn a_key_decides_for_all_beneath_it_except_flags_and_complaints() {
    let sent = json!({
        "password": {"old": "sunshine", "list": [7], "is_set": true, "new": ""},
        "api_key": ["is too short"],
        "secret": ["open sesame"],
        "passphrase": ["is"],
        "a": {"field": "user.password", "value": "sunshine", "other": "stays"},
        "b": {"field": "colour", "value": "stays"},
        "c": {"label": "password", "value": "stays"},
    });
    let mut expected = sent.clone();
    expected["password"] = json!({"old": "[credential]", "list": ["[credential]"], "is_set": true, "new": ""});
    (expected["secret"][0], expected["passphrase"][0]) = (json!("[credential]"), json!("[credential]"));
    expected["a"]["value"] = json!("[credential]");
    assert_eq!(kept(400, &json!({"error": sent}))["error"], expected);
}

#[test]
fn json_in_strings_is_scrubbed_by_its_keys() {
    let wrapped = |value: &str| {
        let inner = json!({"field": "password", "value": [value]});
        json!({"error": (0..3).fold(inner, |inner, _| json!({"in": inner.to_string()}))})
    };
    assert_eq!(kept(400, &wrapped("sunshine")), wrapped("[credential]"));
}

#[test]
fn details_keep_their_types_and_lose_their_secrets() {
    let card: u64 = format!("4{}", "1".repeat(15)).parse().unwrap();
    let sent = json!({"a": [1.5, "2", null, {"password": "sunshine", "secret": true, "token": ""}], "n": card});
    let shown =
        json!({"a": [1.5, "2", null, {"password": "[credential]", "secret": true, "token": ""}], "n": "[personal]"});
    assert_eq!(details("", sent), shown);
}

#[test]
fn details_are_bounded_in_depth_length_and_size() {
    let nested = |depth, inner: Value, wrap: fn(Value) -> Value| json!({"a": (0..depth).fold(inner, |it, _| wrap(it))});
    for wrap in [(|it| json!([it])) as fn(_) -> _, |it| json!({"a": it})] {
        assert_eq!(details("", nested(12, json!(1), wrap)), nested(12, json!(1), wrap));
        assert_eq!(details("", nested(13, json!(1), wrap)), nested(12, Value::Null, wrap));
    }
    let lists = json!({"few": [1, 2, 3], "many": [1, 2, 3]});
    assert_eq!(details("limits.list_items.few = 2", lists), json!({"few": [1, 2], "many": [1, 2, 3]}));

    let words = vec!["some words"; 40];
    let shown = details("limits.details_bytes = 64", json!({"a": words, "b": 1}));
    assert_eq!(shown, json!({"a": words[..5]}));
}

#[test]
fn field_errors_are_shown_once_and_bounded() {
    let errors = vec![json!({"field": "email", "message": "is not an address at all"}); 9];
    let failure = json!({"status": 422, "body": {"errors": errors, "fields": "taken", "zone": "eu"}});
    let shown = |lines| decide(lines, failure.clone(), json!({})).envelope.unwrap().details.unwrap();
    assert_eq!((shown("").matches("email").count(), shown("").matches("\"fields\"").count()), (9, 1));
    assert!(shown("").ends_with(r#""zone":"eu"}"#));
    assert_eq!(shown("limits.details_bytes = 100").matches("email").count(), 2);
    assert_eq!(decide("", json!({"status": 422}), json!({})).envelope.unwrap().details, None);
}

#[test]
fn a_message_is_cut_after_it_is_scrubbed() {
    let tight = "limits.message_bytes = 64";
    let words = |length: usize| "some words ".repeat(9)[..length].to_owned();
    assert_eq!(message(tight, &words(64), json!({})), words(64));
    assert_eq!(message(tight, &words(65), json!({})), words(64) + "…");
    // What a marker saves makes room for what follows, and what follows the cut is not listed.
    let long = format!("open /srv/{}.py or {PATH} failed", "a/".repeat(200));
    assert_eq!(message(tight, &long, json!({})), "open [path] or [path] failed");
    let beyond = json!({"status": 400, "body": {"message": format!("{} {PATH}", words(64))}});
    assert_eq!(decide(tight, beyond, json!({})).redactions, []);
    // A long secret that starts before the cut goes whole.
    let secret = "0123456789".repeat(2000);
    assert_eq!(message(tight, &format!("bad {secret} here"), json!({"secrets": [secret]})), "bad [credential] here");
    let pattern = format!("{tight}\nredact.pattern = [{{ regex = 'q[0-9]+q' }}]");
    assert_eq!(message(&pattern, &format!("bad q{}q here", "1".repeat(7000)), json!({})), "bad [credential] here");
}

#[test]
fn of_overlapping_spans_the_outer_one_names_the_marker() {
    let lines = "redact.pattern = [{ regex = 'alpha', kind = 'personal' }, { regex = 'alpha beta', kind = 'host' }]";
    assert_eq!(message(lines, "one alpha beta two", json!({})), "one [host] two");
}

#[test]
fn what_the_caller_sent_stays_unless_it_is_a_credential() {
    let text = format!("cannot open {PATH} or /srv/app/other.py with sunshine or moonlight");
    let arguments =
        json!({"file": PATH, "login": [{"password": {"now": "sunshine"}}], "url": "https://a:moonlight@b.example"});
    let expected = format!("cannot open {PATH} or [path] with [credential] or [credential]");
    assert_eq!(message("", &text, json!({"arguments": arguments})), expected);
    assert_eq!(
        message("", "it is true now", json!({"arguments": {"password": true, "when": "true now"}})),
        "it is true now"
    );
}

#[test]
fn each_redaction_is_listed_once_by_place_and_the_list_is_bounded() {
    let listed = |details: Value| {
        let failure = json!({"status": 400, "body": {"message": format!("{PATH} and {PATH}"), "details": details}});
        decide("", failure, json!({"audit": true})).redactions.into_iter().map(|it| it.at).collect::<Vec<_>>()
    };
    assert_eq!(listed(json!({"a": [1, PATH]})), ["message", "details/a/1"]);
    assert_eq!(listed(json!({"a": vec![PATH; 50], "b": vec![PATH; 50]})).len(), 64);
}

#[test]
fn a_5xx_shows_only_its_named_evidence() {
    let body = json!({"code": "db_down", "message": "it broke", "execution_id": "exe_1", "other": "x"});
    let failure = json!({"status": 500, "headers": {"x-request-id": "theirs"}, "body": body});
    let shown = |lines| decide(lines, failure.clone(), json!({"request_id": "ours"})).envelope.unwrap();
    assert_eq!(shown("").details.unwrap(), r#"{"execution_id":"exe_1"}"#);
    assert_eq!((shown("").upstream_code.unwrap(), shown("").request_id.unwrap()), ("db_down".into(), "theirs".into()));
    assert_eq!(shown("wording = [{ show = 'nothing' }]").request_id.unwrap(), "ours");
}

#[test]
fn a_quoted_code_is_shown_unless_it_is_hidden() {
    let code = |text: &str| decide("", json!({"status": 400, "body": text}), json!({})).envelope.unwrap().upstream_code;
    assert_eq!(code("for pat@example.com the error: row_locked").as_deref(), Some("row_locked"));
    assert_eq!(code(&format!("{}\nerror: row_locked", "some words ".repeat(400))).as_deref(), Some("row_locked"));
}

#[test]
fn what_steers_a_client_reaches_it_from_the_server_alone() {
    let reply = |status: u16, source: &str| {
        let error = json!({"code": -32000, "message": "sign in", "data": {"where": PATH}});
        let (headers, body) =
            (json!({"www-authenticate": "Bearer"}), json!({"jsonrpc": "2.0", "id": "a-1", "error": error}));
        let failure = json!({"status": status, "source": source, "headers": headers, "body": body});
        let template = "[[reply]]\nrpc_error = { data = '{rpc_data}', challenge = '{challenge}', code = 1 }";
        decide(template, failure, json!({})).response.unwrap().body
    };
    let framed = |error: &str| format!(r#"{{"jsonrpc":"2.0","id":"a-1","error":{{{error}"code":1}}}}"#);
    assert_eq!(reply(401, "server"), framed(r#""data":{"where":"[path]"},"challenge":"Bearer","#));
    assert_eq!(reply(500, "server"), framed(r#""challenge":"Bearer","#));
    assert_eq!(reply(401, "target"), framed(""));
}

#[test]
fn an_id_comes_back_as_it_was_sent_unless_it_is_a_secret() {
    let reply = |id: Value| {
        let context = json!({"rpc": {"id": id}, "secrets": ["sunshine", "20270102"]});
        let body = decide("", json!({"transport": "reset"}), context).response.unwrap().body;
        serde_json::from_str::<Value>(&body).unwrap()["id"].take()
    };
    assert_eq!(
        [json!("a-1"), json!(20_270_102), json!("sunshine")].map(reply),
        [json!("a-1"), json!(20_270_102), json!("[credential]")]
    );
}

#[test]
fn the_audit_keeps_paths_and_hides_people_even_those_that_the_caller_named() {
    let text = format!("pat@example.com cannot open {PATH}{}", " and so on".repeat(2000));
    let context = json!({"audit": true, "arguments": {"to": "pat@example.com"}});
    let audit = decide("", json!({"status": 400, "body": text}), context).audit.unwrap();
    assert!(audit.starts_with(&format!("HTTP 400\n[personal] cannot open {PATH} and")), "{audit}");
    assert_eq!(audit.len(), "HTTP 400\n…".len() + 16 * 1024);
}

#[test]
fn a_success_is_rewritten_only_where_something_was_hidden() {
    let reply = |warning: &str| {
        let failure = json!({"status": 200, "body": {"file": PATH, "warnings": [warning]}});
        decide("redact.in_successes = 'warnings'", failure, json!({"secrets": ["sunshine"]})).response.map(|it| it.body)
    };
    assert_eq!(reply("all is well"), None);
    assert_eq!(reply(PATH).unwrap(), json!({"file": PATH, "warnings": ["[path]"]}).to_string());
}

#[test]
fn an_environment_gives_its_credentials_and_not_its_settings() {
    for (name, value, expected) in [
        ("DB_PASSWORD", "sunshine", Some("sunshine")),
        ("DB_PASSWORD", "/sunshine", Some("/sunshine")),
        ("DB_PASSWORD", "sun.shine", Some("sun.shine")),
        ("MAPS_KEY", "0123456789ab", Some("0123456789ab")),
        ("GITHUB_PAT", "Sunshinemoon", Some("Sunshinemoon")),
        ("DATABASE_URL", "postgres://app:sunshine@db/app", Some("sunshine")),
        ("SORT_KEY", "created_at_utc", None),
        ("GREETING", "0123456789ab", None),
        ("EMAIL", "pat at home", None),
        ("API_KEY", "test", None),
        ("APP_CREDENTIALS", "/srv/key.json", None),
        ("PWD", "/srv/app", None),
    ] {
        let call = parse_call(json!({"context": {"environment": {name: value}}}).to_string().as_bytes(), None);
        assert_eq!(call.unwrap().context.secrets, Vec::from_iter(expected), "{name}={value}");
    }
}

#[test]
fn a_diagnostic_quotes_its_line_without_the_credential() {
    let refusal = Policy::parse(&["version = 1\nnme = 'https://app:sunshine@example.com'"]).err().unwrap();
    assert_eq!(refusal.diagnostics[0].excerpt, "nme = 'https://app:[credential]@example.com'");
}

#[test]
fn a_body_that_cannot_be_spliced_is_scrubbed_whole_if_it_failed() {
    let reply = |body: String| {
        decide("", json!({"status": 200, "body": body}), json!({"secrets": ["sunshine"]})).response.unwrap().body
    };
    let cut_off = |path| format!(r#"{{"data":{{"a":1}},"errors":[{{"message":"cannot open {path} now"#);
    assert_eq!(reply(cut_off(PATH)), cut_off("[path]"));
    assert_eq!(reply(format!("sunshine wrote {PATH}")), format!("[credential] wrote {PATH}"));
}

#[test]
fn a_policy_s_own_keys_hide_their_values_and_no_others() {
    let shown = details("redact.keys = 'voucher_*'", json!({"Voucher_A": "spring", "season": "spring"}));
    assert_eq!(shown, json!({"Voucher_A": "[credential]", "season": "spring"}));
}

#[test]
fn arguments_are_searched_as_deep_as_is_lawful_and_not_without_end() {
    let message = |open: &str, close: &str, depth: usize| {
        let mut call = crate::call(json!({"status": 400, "body": "bad sunshine"}), json!({}));
        call.context.arguments =
            Some([&open.repeat(depth), r#"{"password":"sunshine"}"#, &close.repeat(depth)].concat());
        Policy::default().decide(&call).envelope.unwrap().message
    };
    for (open, close) in [("[", "]"), (r#"{"a":"#, "}")] {
        assert_eq!(message(open, close, 127), "bad [credential]");
        assert!(message(open, close, 100_000).starts_with("bad"));
    }
}

#[test]
fn a_template_can_name_the_tool() {
    let lines = "wording = [{ message = '{tool} failed' }]";
    assert_eq!(message(lines, "it broke", json!({"tool": {"name": "pay"}})), "pay failed");
}
