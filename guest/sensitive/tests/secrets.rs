//! Literal secrets.

mod support;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use errwarden_sensitive::Secrets;
use fastrand::Rng;

fn scrub(values: &[&str], text: &str) -> String {
    let mut spans = Vec::new();
    Secrets::new(values.to_vec()).find(text, &mut spans);
    assert_eq!(Secrets::new(values.to_vec()).are_in(text), !spans.is_empty(), "{text}");
    support::replace(text, spans)
}

fn escape_symbols(text: &str, escape: fn(char) -> String) -> String {
    text.chars().map(|char| if char.is_ascii_alphanumeric() { char.to_string() } else { escape(char) }).collect()
}

const ENCODINGS: [fn(&str) -> String; 6] = [
    |text| escape_symbols(text, |char| char.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect()),
    |text| text.bytes().map(|byte| format!("%{byte:02x}")).collect(),
    |text| escape_symbols(text, |char| format!("&#x{:x};", char as u32)),
    |text| text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;"),
    |text| text.replace('\\', "\\\\").replace('"', "\\\"").replace('/', "\\/"),
    |text| {
        escape_symbols(text, |char| {
            char.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
        })
    },
];

#[test]
fn a_value_is_found_under_any_three_encodings() {
    let mut rng = Rng::with_seed(1);
    let symbols: Vec<char> = "abcXYZ019 &<\"/+=!é鍵🔑".chars().collect();
    for _ in 0..2000 {
        let middle: String = (0..rng.usize(6..20)).map(|_| rng.choice(&symbols).unwrap()).collect();
        let value = format!("k{middle}z");
        let encoded = (0..rng.usize(..4)).fold(value.clone(), |text, _| rng.choice(ENCODINGS).unwrap()(&text));
        let padding = "plain words ".repeat(rng.usize(..40));
        assert_eq!(scrub(&[&value], &format!("{padding}({encoded})")), format!("{padding}([credential])"), "{encoded}");
    }
}

#[test]
fn a_token_is_found_among_short_words_however_it_is_spelt() {
    let mut rng = Rng::with_seed(2);
    let symbols: Vec<char> = "abcXYZ019-_./=~".chars().collect();
    for _ in 0..4000 {
        let value: String = (0..rng.usize(6..60)).map(|_| rng.choice(&symbols).unwrap()).collect();
        let in_base64 = BASE64_STANDARD.encode(format!("{}{value}", "u".repeat(rng.usize(..3))));
        let spelt = if rng.bool() { value.clone() } else { in_base64 };
        let encoded = (0..rng.usize(..3)).fold(spelt, |text, _| rng.choice(ENCODINGS).unwrap()(&text));
        let padding = "a few, ".repeat(rng.usize(..60));
        assert_eq!(scrub(&[&value], &format!("{padding}({encoded})")), format!("{padding}([credential])"), "{encoded}");
    }
}

#[test]
fn base64_that_holds_a_value_is_hidden_whole() {
    let value = "open?sesame>>~now";
    for before in ["", "u", "us", "user:"] {
        for after in ["", "!", "!!"] {
            let plain = format!("{before}{value}{after}");
            let standard = BASE64_STANDARD.encode(&plain);
            for blob in [ENCODINGS[0](&standard), standard, BASE64_URL_SAFE_NO_PAD.encode(&plain)] {
                assert_eq!(scrub(&[value], &format!("got {blob}.")), "got [credential].", "{blob}");
            }
        }
    }
}

#[test]
fn parts_and_short_values() {
    let basic = format!("Basic {}", BASE64_STANDARD.encode("robot:open sesame"));
    let table = [
        ("Bearer sesame-1", "token sesame-1 expired", "token [credential] expired"),
        (&basic, "robot sent open+sesame", "robot sent [credential]"),
        ("theme=dark; sid=sesame-1", "dark mode, sesame-1", "dark mode, [credential]"),
        ("redis://app:sesame@cache", "AUTH sesame", "AUTH [credential]"),
        ("sesame\n", "a sesame b", "a [credential] b"),
        ("50%41&more", "50%41&amp;more", "[credential]"),
        ("1234", r"id 912345, pin 1234, again\n1234", r"id 912345, pin [credential], again\n[credential]"),
        ("", "a b", "a b"),
        ("id", r#"{"id": 1}"#, r#"{"id": 1}"#),
    ];
    for (value, text, expected) in table {
        assert_eq!(scrub(&[value], text), expected);
    }
    assert_eq!(scrub(&["", "abc", "    "], "abc    abc"), "abc    abc");
}

#[test]
fn thousands_of_values_are_each_found() {
    let values: Vec<String> = (0..2000).map(|index| format!("same-start/{index:05}")).collect();
    let values: Vec<&str> = values.iter().map(String::as_str).collect();
    let text = format!(
        "same-start/00007 same-start/99999 same-start%2F01999 {}",
        BASE64_STANDARD.encode("u:same-start/00500")
    );
    assert_eq!(scrub(&values, &text), "[credential] same-start/99999 [credential] [credential]");
}

#[test]
fn a_value_of_any_length_is_found_wherever_it_stands() {
    let mut rng = Rng::with_seed(7);
    for length in 4..50 {
        let [value, longer] = [length, 60].map(|length| (0..length).map(|_| rng.alphanumeric()).collect::<String>());
        for (before, after) in (0..50).flat_map(|before| [(before, 0), (before, 9)]) {
            let (before, after) = (" ".repeat(before), " ".repeat(after));
            for hidden in [&value, &longer] {
                let scrubbed = scrub(&[&value, &longer], &format!("{before}{hidden}{after}"));
                assert_eq!(scrubbed, format!("{before}[credential]{after}"), "{length}");
            }
        }
    }
}

#[test]
fn a_text_with_only_the_start_of_a_value_is_left_alone() {
    let text = "the session plum-orchard-seven has ended";
    assert_eq!(scrub(&["plum-orchard-eleven"], text), text);
}
