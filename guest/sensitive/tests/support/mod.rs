//! Reads the samples, and applies spans as the engine does.
//!
//! A sample is a line in which `«kind text»` marks what must be hidden. `⏎` and `⇥` are a line break and a tab.
//! `‹alnum 36›` and the like are random text, so that no file holds anything shaped like a credential, and
//! `‹base64 …›` encodes what it encloses.
#![allow(dead_code, reason = "each test file uses a part")]

use base64::prelude::{BASE64_STANDARD, Engine};
use errwarden_sensitive::{Kinds, Span, find};
use fastrand::Rng;

pub const FILES: [&str; 7] = [
    include_str!("../samples/credentials.txt"),
    include_str!("../samples/encoded.txt"),
    include_str!("../samples/infrastructure.txt"),
    include_str!("../samples/personal.txt"),
    include_str!("../samples/sql.txt"),
    include_str!("../samples/traces.txt"),
    include_str!("../samples/untouched.txt"),
];

pub struct Sample {
    pub input: String,
    pub expected: String,
}

pub fn samples(seed: u64) -> Vec<Sample> {
    let mut rng = Rng::with_seed(seed);
    let lines = FILES.iter().flat_map(|file| file.lines()).filter(|line| !line.is_empty() && !line.starts_with("## "));
    lines.map(|line| sample(&expand(line, &mut rng))).collect()
}

fn sample(line: &str) -> Sample {
    let mut parts = line.split(['«', '»']);
    let (mut input, mut expected) = (String::new(), String::new());
    while let Some(kept) = parts.next() {
        input += kept;
        expected += kept;
        if let Some((kind, hidden)) = parts.next().and_then(|part| part.split_once(' ')) {
            input += hidden;
            expected += &format!("[{kind}]");
        }
    }
    Sample { input, expected }
}

pub fn expand(line: &str, rng: &mut Rng) -> String {
    const ALNUM: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    let mut line = line.replace('⏎', "\n").replace('⇥', "\t");
    while let Some(open) = line.rfind('‹') {
        let close = open + line[open..].find('›').unwrap();
        let (maker, argument) = line[open + '‹'.len_utf8()..close].split_once(' ').unwrap();
        let mut pick = |alphabet: &str| -> String {
            (0..argument.parse().unwrap())
                .map(|_| rng.choice(alphabet.as_bytes()).map(|&byte| byte as char).unwrap())
                .collect()
        };
        let made = match maker {
            "alnum" => pick(ALNUM),
            "digits" => pick(&ALNUM[1..10]),
            "caps" => pick(&ALNUM[2..36]),
            "hex" => pick("0123456789abcdef"),
            "urlsafe" => pick(&format!("{ALNUM}-_")),
            "b64" => pick(&format!("{ALNUM}+/")),
            "base64" => BASE64_STANDARD.encode(argument),
            "armour" => format!("-----{argument} KEY-----"),
            _ => panic!("no maker is called {maker}"),
        };
        line.replace_range(open..close + '›'.len_utf8(), &made);
    }
    line
}

pub fn spans(text: &str, horizon: usize, wanted: Kinds) -> Vec<Span> {
    let mut spans = Vec::new();
    find(text, horizon, wanted, &mut spans);
    spans
}

/// Replaces each run of overlapping spans by the marker of its first and widest.
pub fn replace(text: &str, mut spans: Vec<Span>) -> String {
    spans.sort_by_key(|span| (span.range.start, usize::MAX - span.range.end, span.kind));
    let (mut out, mut copied) = (String::new(), 0);
    for Span { range, kind, .. } in spans {
        if range.start >= copied {
            out += &format!("{}[{}]", &text[copied..range.start], kind.name());
        }
        copied = copied.max(range.end);
    }
    out + &text[copied..]
}

pub fn scrub(text: &str) -> String {
    replace(text, spans(text, text.len(), Kinds::ALL))
}
