use std::fs;

use errwarden::{Call, Handling, LoadError, STOCK_COMPONENT};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::support::*;

fn extending(base: &str) -> String {
    format!("version = 1\nextend = \"{base}\"\n")
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

#[test]
fn every_shipped_policy_loads() {
    assert!(engine().shipped_policies().iter().any(|policy| policy.name == "default"));
    for shipped in engine().shipped_policies() {
        assert_eq!(engine().shipped(&shipped.name).unwrap().name(), shipped.name);
    }
}

#[test]
fn an_unknown_name_is_refused_with_the_nearest() {
    let error = engine().shipped("defualt").unwrap_err().to_string();
    assert!(error.contains("defualt") && error.contains("default"), "{error}");
}

#[test]
fn each_file_is_found_relative_to_the_one_that_extends_it() {
    let texts = [extending("shared/team.toml"), extending("company.toml"), toml("company")];
    let folder =
        folder(&[("acme.toml", &texts[0]), ("shared/team.toml", &texts[1]), ("shared/company.toml", &texts[2])]);
    let policy = engine().load_file(folder.path().join("acme.toml")).unwrap();
    assert_eq!(policy.texts(), texts);
    assert_eq!(policy.check().unwrap().warnings, []);
}

#[test]
fn a_mistake_is_placed_in_its_own_file() {
    let folder = folder(&[("acme.toml", &extending("base.toml")), ("base.toml", "version = 1\n\nnmae = \"x\"\n")]);
    let error = engine().load_file(folder.path().join("acme.toml")).unwrap_err();
    assert!(error.to_string().contains("base.toml:3:1: "), "{error}");
    assert_eq!(error.diagnostics()[0].excerpt, "nmae = \"x\"");
}

#[test]
fn a_bad_base_is_refused_at_the_line_that_extends_it() {
    let huge = "#".repeat((1 << 20) + 1);
    let folder = folder(&[("huge.toml", &huge), ("binary.toml", "\0asm\x0d\0\x01\0")]);
    let cases =
        [("./acme.toml", "cycle"), ("gone.toml", "os error 2"), ("huge.toml", "1 MiB"), ("binary.toml", "component")];
    for (base, cause) in cases {
        fs::write(folder.path().join("acme.toml"), extending(base)).unwrap();
        let error = engine().load_file(folder.path().join("acme.toml")).unwrap_err().to_string();
        assert!(error.contains("acme.toml:2:") && error.contains(cause), "{error}");
    }
}

#[test]
fn bytes_cannot_extend_a_file() {
    let folder = folder(&[("base.toml", &toml("base"))]);
    let text = format!("version = 1\nextend = '{}'\n", folder.path().join("base.toml").display());
    assert_eq!(engine().load(text).unwrap_err().diagnostics()[0].line, 2);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let saved = format!("\u{feff}{}", toml("acme").replace('\n', "\r\n"));
    assert_eq!(engine().load(saved).unwrap().digest(), named("acme").digest());
}

#[test]
fn what_is_no_policy_is_refused_in_one_line_that_says_why() {
    let whole = component(&[]);
    let wrong_type = r#"(component (core module $m (func (export "f"))) (core instance $m (instantiate $m))
        (func $f (canon lift (core func $m "f"))) (instance $i (export "declared-facts" (func $f)))
        (export "errwarden:policy/decider@1.0.0" (instance $i)))"#;
    let cases = [
        (Vec::new(), "version"),
        (b"\xff\xfev\0".to_vec(), "UTF-8"),
        (b"version = 1\n\"a\\nb\\u001b\" = 1".to_vec(), "line 2"),
        (wat::parse_str("(module)").unwrap(), "core module"),
        (wat::parse_str("(component)").unwrap(), "does not export `errwarden:policy/decider@1.0.0`"),
        (wat::parse_str(wrong_type).unwrap(), "`declared-facts` has the wrong type"),
        (whole[..whole.len() / 2].to_vec(), "not a policy component"),
    ];
    for (bytes, cause) in cases {
        let error = engine().load(bytes).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains(char::is_control), "{error:?}");
    }
}

#[cfg(unix)]
#[test]
fn an_endless_file_is_refused() {
    assert!(matches!(engine().load_file("/dev/zero"), Err(LoadError::TooLarge { .. })));
}

#[test]
fn bad_declared_facts_are_refused() {
    let one_text = "(i64.store (i32.const 512) (i64.const 0x100000014))";
    let error = engine().load(component(&[("facts", one_text)])).unwrap_err();
    assert_eq!(error.diagnostics()[0].file, "(declared facts)");
}

#[test]
fn the_stock_engine_serves_as_a_component_and_is_named_by_its_bytes() {
    let (component, data) = (engine().load(STOCK_COMPONENT).unwrap(), engine().shipped("default").unwrap());
    assert_eq!(component.digest(), format!("sha256:{:x}", Sha256::digest(STOCK_COMPONENT)));
    let call = uncertain_write_json();
    let expected = data.decide_json(&call, None).unwrap().replace(data.digest(), component.digest());
    assert_eq!(component.decide_json(&call, None).unwrap(), expected);
    assert_eq!(json(&component.explain_json(&call, None).unwrap())["verdict"], json(&expected));
    assert_eq!(component.decide_json(b"[", None), data.decide_json(b"[", None));
    assert!(matches!(component.plan(&uncertain_write()), Handling::Buffer(_)));
}

#[test]
fn a_split_verdict_is_the_same_verdict() {
    let (component, data) = (engine().load(STOCK_COMPONENT).unwrap(), engine().shipped("default").unwrap());
    let success = br#"{"failure": {"status": 200, "body": "fine"}}"#;
    let lines =
        br#"{"failure": {"status": 200, "body": "one\nhunter2hunter2\n"}, "context": {"secrets": ["hunter2hunter2"]}}"#;
    for call in [&uncertain_write_json()[..], success, lines] {
        for policy in [&component, &data] {
            assert_eq!(rejoined(policy, call), json(&policy.decide_json(call, None).unwrap()));
        }
    }
    assert_eq!(data.decide_split(lines, None).unwrap().1.unwrap(), "one\n[credential]\n");
    assert_eq!(data.decide_split(b"[", None).unwrap_err(), data.decide_json(b"[", None).unwrap_err());
}

#[test]
fn a_misspelt_key_is_no_call() {
    let error = named("acme").decide_json(br#"{"context": {"secrest": []}}"#, None).unwrap_err();
    assert!(error.to_string().contains("secrets"), "{error}");
}

#[test]
fn debug_output_leaves_out_secrets() {
    let mut call = Call::default();
    call.context.secrets = vec!["open sesame".into()];
    call.context.arguments = Some(r#"{"password": "open sesame"}"#.into());
    call.context.method = Some("POST".into());
    let printed = format!("{call:?}");
    assert!(printed.contains("POST") && !printed.contains("sesame"), "{printed}");
}
