use bumpalo::Bump;
use fastrand::Rng;
use serde_json::Value;

use super::{Document, Json, Writer};

fn awkward_text(rng: &mut Rng) -> String {
    let letters =
        ['"', '\\', '\\', '{', '}', '[', ']', ',', ':', ' ', '\n', '\r', '\t', '\u{1}', 'a', 'u', 'é', '注', '😀'];
    (0..rng.usize(..90)).map(|_| rng.choice(letters).unwrap()).collect()
}

fn any_value(rng: &mut Rng, depth: u32) -> Value {
    match rng.u8(..if depth == 0 { 3 } else { 6 }) {
        0 => rng.i64(..).into(),
        1 => rng.choice([Value::Null, true.into(), false.into()]).unwrap(),
        2 => awkward_text(rng).into(),
        3 => (0..rng.usize(..6)).map(|_| any_value(rng, depth - 1)).collect(),
        _ => (0..rng.usize(..6)).map(|_| (awkward_text(rng), any_value(rng, depth - 1))).collect(),
    }
}

fn copy(json: Json, out: &mut Writer) {
    if json.is_object() {
        assert_eq!(json.members().len(), json.entries().count());
        out.object(|out| json.members().iter().for_each(|member| copy(member.value, out.key(member.key))));
    } else if json.is_array() {
        out.array(json.items(), |out, item| copy(item, out));
    } else if let Some(text) = json.as_str() {
        out.string(text);
    } else {
        out.raw(json.raw());
    }
}

#[test]
fn reading_and_writing_agree_with_serde_json() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let (value, arena) = (any_value(&mut rng, 4), Bump::new());
        let text = if rng.bool() { format!("{value}") } else { format!("{value:#}") };
        let document = Document::parse(&text, &arena).unwrap();
        assert!(document.is_whole(), "{text}");
        let mut out = Writer::default();
        copy(document.root, &mut out);
        assert_eq!(out.finish(), value.to_string());
    }
}

#[test]
fn each_character_is_escaped_alike_wherever_it_stands() {
    // These two have short escapes in serde_json alone.
    for letter in ('\0'..='\u{80}').filter(|letter| !matches!(letter, '\u{8}' | '\u{c}')) {
        for (before, after) in (0..34).flat_map(|before| [(before, 0), (before, 1), (before, 40)]) {
            let text = format!("{}{letter}{}", "a".repeat(before), "\"".repeat(after));
            let mut out = Writer::default();
            out.string(&text);
            assert_eq!(out.finish(), Value::from(text).to_string());
        }
    }
}

#[test]
fn a_lone_escape_counts_wherever_it_stands_in_a_long_text() {
    let arena = Bump::new();
    for escaped in ["\"", "\\", "\\\"", "\n"] {
        for (before, after) in (0..200).flat_map(|before| [(before, 0), (before, 70)]) {
            let text = format!("{}{escaped}{}", "]".repeat(before), "[".repeat(after));
            let list = serde_json::json!([text, "]"]).to_string();
            let document = Document::parse(&list, &arena).unwrap();
            assert!(document.is_whole(), "{list}");
            assert_eq!(Vec::from_iter(document.root.items().map(Json::as_str)), [Some(&*text), Some("]")]);
        }
    }
}

#[test]
fn a_container_cut_anywhere_is_not_whole() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..40 {
        let (text, arena) = (serde_json::json!({ "a": any_value(&mut rng, 3) }).to_string(), Bump::new());
        for (end, _) in text.char_indices().skip(1) {
            assert!(!Document::parse(&text[..end], &arena).unwrap().is_whole(), "{}", &text[..end]);
        }
    }
}

#[test]
fn a_cut_off_text_keeps_what_came() {
    let arena = Bump::new();
    let root = Document::parse(r#"{"error":{"code":"busy","message":"Try ag"#, &arena).unwrap().root;
    let error = root.get("error").unwrap();
    assert_eq!((error.text("code"), error.text("message")), (Some("busy"), Some("Try ag")));
}

#[test]
fn surrogates_pair_up_or_are_replaced() {
    let arena = Bump::new();
    let root = Document::parse(r#""\ud83d\ude00 \ud83d\u0041 \udc00""#, &arena).unwrap().root;
    assert_eq!(root.as_str(), Some("😀 \u{fffd}A \u{fffd}"));
}

#[test]
fn depth_is_limited_exactly() {
    let arena = Bump::new();
    for (open, close) in [("[", "]"), (r#"{"a":"#, "}")] {
        for (depth, too_deep) in [(128, false), (129, true)] {
            let text = format!("{}1{}", open.repeat(depth), close.repeat(depth));
            assert_eq!(Document::parse(&text, &arena).unwrap().is_too_deep(), too_deep);
        }
    }
}
