use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::{ERRWARDEN, Folder, Run};

const TIMEOUT: &str = r#"{"failure": {"transport": "timeout"}}"#;

fn gist(verdict: &Value) -> Value {
    json!([verdict["envelope"]["code"], verdict["envelope"]["outcome"], verdict["retry"]["action"]])
}

#[test]
fn flags_describe_a_raw_reply() {
    let decide = |flags: &str| Folder::new().pipe("HTTP/2 503 \r\n\r\nbusy", &format!("decide {flags}")).verdict();
    assert_eq!(gist(&decide("-X POST")), json!(["unavailable", "indeterminate", "verify_first"]));
    assert_eq!(gist(&decide("-X get")), json!(["unavailable", "failed", "retry"]));
    assert_eq!(decide("-X POST --idempotency-key k1")["retry"]["action"], "retry_same_key");
    assert_eq!(decide("--read-only --attempt 1")["retry"]["automatic"], true);
}

#[test]
fn flags_add_to_a_call_and_lose_nothing_of_it() {
    let call = r#"{"failure": {"exception": {"message": "no plum1234, no pear5678", "public": true}},
        "context": {"secrets": ["plum1234"], "rpc": {"id": 123456789012345678901234567890}}}"#;
    let folder = Folder::new().with("call.json", call);
    let mut command = folder.command(ERRWARDEN);
    let run =
        Run::from(command.args(["decide", "call.json", "--secret-env", "P"]).env("P", "pear5678").output().unwrap());
    let out = run.says(0, &["123456789012345678901234567890"]).out;
    assert!(!out.contains("plum1234") && !out.contains("pear5678"), "{out}");
}

#[test]
fn a_request_that_got_no_reply_needs_its_reason() {
    Folder::new().run("decide").says(2, &["no reply", "--transport"]);
    Folder::new().pipe("HTTP/1.1 100 Continue\r\n\r\n", "decide").says(2, &["--transport"]);
    let verdict = Folder::new().run("decide -X POST --transport connect").verdict();
    assert_eq!(gist(&verdict), json!(["unavailable", "failed", "retry"]));
}

#[test]
fn a_cut_off_success_is_no_success() {
    let reply = "HTTP/1.1 201 Created\r\nContent-Length: 500\r\n\r\n{\"id\": 1";
    assert_eq!(Folder::new().pipe(reply, "decide -X POST").verdict()["failed"], true);
    assert_eq!(Folder::new().pipe(reply.replace("{\"id\": 1", ""), "decide -X HEAD").verdict()["failed"], false);
}

#[test]
fn bad_input_gets_one_line_that_names_the_place() {
    for (input, arguments, phrases) in [
        (r#"{"context": {"secret": []}}"#, "decide", ["context", "`secrets`"]),
        (r#"{"context": 5}"#, "decide --read-only", ["context", "object"]),
        ("{\n\"failure\": }", "explain", ["standard input", "line 2"]),
        ("<html>", "decide", ["standard input", "curl -i"]),
        ("", "decide none.json", ["none.json", "No such file"]),
        (TIMEOUT, "decide --policy storkit", ["storkit", "storekit"]),
        (TIMEOUT, "decide --policy none.toml", ["none.toml", "No such file"]),
        (TIMEOUT, "decide --secret-env NOT_SET_HERE", ["NOT_SET_HERE", "not set"]),
    ] {
        let run = Folder::new().pipe(input, arguments).says(2, &phrases);
        assert_eq!((run.out.as_str(), run.err.lines().count()), ("", 1), "{}", run.err);
    }
}

#[test]
fn a_bad_line_is_answered_in_its_place() {
    let run = Folder::new().pipe(format!("\u{feff}{TIMEOUT}\r\n\r\nnonsense\r\n{TIMEOUT}"), "decide --jsonl");
    let clean = Folder::new().pipe(TIMEOUT, "decide").verdict();
    let [first, error, last] = &run.says(2, &["error: standard input: line 3"]).lines()[..] else { panic!() };
    assert_eq!([first, last], [&clean; 2]);
    assert!(error["error"].as_str().unwrap().starts_with("line 3: "));
}

#[test]
fn each_verdict_comes_before_the_next_line_is_whole() {
    let folder = Folder::new();
    let mut command = folder.command(ERRWARDEN);
    let mut child = command.args(["decide", "--jsonl"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut verdicts = BufReader::new(child.stdout.take().unwrap()).lines();
    for chunk in [format!("{TIMEOUT}\n\n{}", &TIMEOUT[..9]), format!("{}\n", &TIMEOUT[9..])] {
        child.stdin.as_ref().unwrap().write_all(chunk.as_bytes()).unwrap();
        assert!(verdicts.next().unwrap().unwrap().contains("verify_first"));
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn upstream_text_cannot_steer_a_terminal() {
    let text = "bad \u{1b}]0;title\u{7} \u{9b}2J \u{202e}name\rok";
    let call = json!({"failure": {"status": 400, "body": {"message": text, "code": text, text: 1}}}).to_string();
    for arguments in ["decide --text --audit", "explain"] {
        let folder = Folder::new().with("call.json", &call);
        // With colour forced, nothing strips escapes on the way out.
        let mut command = folder.command(ERRWARDEN);
        command.args(arguments.split(' ')).arg("call.json").env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1");
        let out = Run::from(command.output().unwrap()).says(0, &["bad"]).out;
        assert!(!out.contains("\u{1b}]") && !out.contains(['\u{7}', '\u{9b}', '\u{202e}', '\r']), "{out:?}");
    }
}

#[test]
fn explain_ends_in_the_verdict_of_decide() {
    let explanation = Folder::new().pipe(TIMEOUT, "explain --json").verdict();
    assert_eq!(explanation["verdict"], Folder::new().pipe(TIMEOUT, "decide").verdict());
    Folder::new().pipe(TIMEOUT, "explain").says(0, &["Evidence", "Steps", "Verdict", "verify_first"]);
}
