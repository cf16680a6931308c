use errwarden_engine::{Policy, parse_call};

fn mistakes(text: &str) -> Vec<String> {
    Policy::parse(&[text]).err().unwrap().diagnostics.iter().map(ToString::to_string).collect()
}

#[test]
fn every_mistake_of_a_policy_is_listed_with_its_place() {
    let text = "extend = 'cadmi'\n[retry]\natempts = 2\nbackoff_ms = -1\n[[rule]]\nwhen.status = 'é4'\ncode = 'NOT_FOUND'\n\
                [[rule]]\naction = 'retry'\n[role.a]\nreveal = ['path', 'credential']\n[[reply]]\nbody = '{mesage}'";
    assert_eq!(
        mistakes(text),
        [
            "line 1, column 1: the policy has no `version`; start it with `version = 1`",
            "line 1, column 10: unknown policy `cadmi`; did you mean `cademi`?",
            "line 3, column 1: unknown key `atempts`; did you mean `attempts`?",
            "line 4, column 14: expected a whole number, neither negative nor huge",
            r#"line 6, column 15: expected a status such as `404`, `"5xx"` or `"none"`"#,
            "line 7, column 8: unknown value `NOT_FOUND`; did you mean `not_found`?",
            "line 9, column 10: a rule cannot order a retry; write `transient = true`, and a retry follows where it is safe",
            "line 11, column 10: credentials cannot be revealed; take `credential` out of the list",
            "line 13, column 8: unknown slot `mesage`; did you mean `message`?",
        ]
    );
}

#[test]
fn what_is_past_a_limit_is_refused() {
    assert_eq!(mistakes("version = 2"), ["line 1, column 11: this release reads only 1"]);
    assert_eq!(mistakes(&"#".repeat((1 << 20) + 1)), ["the policy is over the limit of 1 MiB"]);
    assert!(mistakes("version = 1\nredact.keep = '(a{100}){100}'")[0].contains("size limit"));
}

#[test]
fn a_bad_call_is_named_by_place_and_cause() {
    for (call, error) in [
        (r#"{"context":{"secret":["x"]}}"#, "context: unknown key `secret`, did you mean `secrets`?"),
        (r#"{"context":{"secrets":"made-up"}}"#, "context.secrets: expected a list of strings"),
        (r#"{"context":{"tool":{"readOnlyHint":"yes"}}}"#, "context.tool.readOnlyHint: expected true or false"),
        (r#"{"failure":{"transport":"timout"}}"#, "failure.transport: unknown value `timout`, did you mean `timeout`?"),
        (r#"{"failure":{"status":"500"}}"#, "failure.status: expected an HTTP status from 100 to 999"),
        (r#"{"failure": }"#, "the call: not JSON: expected value at line 1 column 13"),
        ("[]", "the call: expected an object with `failure` and `context`"),
    ] {
        assert_eq!(parse_call(call.as_bytes(), None).unwrap_err().to_string(), error);
    }
}
