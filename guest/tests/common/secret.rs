//! Secrets made at run time, the spellings in which they come back, and the search for what is left of them.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use fastrand::Rng;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

/// So many of a secret's random characters in a row count as a leak.
const TELLING: usize = 8;

/// Why the engine can tell that a value is a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The host lists it in `context.secrets`.
    Host,
    /// The caller sent it under a password-like key.
    Arguments,
    /// It has the shape of a vendor's token.
    Vendor,
}

impl Origin {
    pub const ALL: [Self; 3] = [Self::Host, Self::Arguments, Self::Vendor];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    Percent,
    PercentTwice,
    Html,
    Backslash,
    Base64,
    Base64Url,
    /// As the password of a `Basic` login.
    Login,
}

impl Encoding {
    pub const ALL: [Self; 8] = [
        Self::Plain,
        Self::Percent,
        Self::PercentTwice,
        Self::Html,
        Self::Backslash,
        Self::Base64,
        Self::Base64Url,
        Self::Login,
    ];

    fn apply(self, value: &str) -> String {
        let percent = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
        let escaped = |escape: fn(u32) -> String| {
            value.chars().map(|it| if it.is_ascii_alphanumeric() { it.into() } else { escape(it.into()) }).collect()
        };
        match self {
            Self::Plain => value.to_owned(),
            Self::Percent => percent(value),
            Self::PercentTwice => percent(&percent(value)),
            Self::Html => escaped(|code| format!("&#{code};")),
            Self::Backslash => escaped(|code| format!("\\u{code:04x}")),
            Self::Base64 => BASE64_STANDARD.encode(value),
            Self::Base64Url => BASE64_URL_SAFE_NO_PAD.encode(value),
            Self::Login => BASE64_STANDARD.encode(format!("gateway:{value}")),
        }
    }
}

#[derive(Debug)]
pub struct Secret {
    pub origin: Origin,
    pub encoding: Encoding,
    pub value: String,
    /// The value in its encoding.
    pub spelling: String,
    /// Stretches of the value and of its spelling that no escape changes, in lower case.
    traces: Vec<String>,
}

impl Secret {
    pub fn new(origin: Origin, encoding: Encoding, rng: &mut Rng) -> Self {
        let (prefix, random) = if origin == Origin::Vendor { token(rng) } else { ("", password(rng)) };
        let value = format!("{prefix}{random}");
        let spelling = encoding.apply(&value);
        let mut telling = vec![random.as_str()];
        if matches!(encoding, Encoding::Base64 | Encoding::Base64Url | Encoding::Login) {
            telling.push(&spelling[spelling.len() - random.len()..]);
        }
        let runs = telling.into_iter().flat_map(|text| text.split(|it: char| !it.is_ascii_alphanumeric()));
        let traces = runs.flat_map(|run| (TELLING..=run.len()).map(|end| run[end - TELLING..end].to_ascii_lowercase()));
        Self { origin, encoding, traces: traces.collect(), value, spelling }
    }

    /// Whether `text` holds the secret or a telling part of it, in any letter case.
    pub fn shows_in(&self, text: &str) -> bool {
        let text = text.to_ascii_lowercase();
        self.traces.iter().any(|trace| memchr::memmem::find(text.as_bytes(), trace.as_bytes()).is_some())
    }
}

fn letters(count: usize, rng: &mut Rng) -> String {
    (0..count).map(|_| rng.alphanumeric()).collect()
}

/// Random runs, joined by the characters at which readers split a text or encoders escape it.
fn password(rng: &mut Rng) -> String {
    // The digit keeps it from being a plain word, which a complaint about a misspelt key may quote.
    let mut password = format!("{}7{}", letters(4, rng), letters(5, rng));
    for _ in 0..rng.usize(..3) {
        password.push(rng.choice("-_./:+=&#;,@ %\"\\<é".chars().collect::<Vec<_>>()).unwrap());
        password.push('x');
        password += &letters(10, rng);
    }
    password
}

/// A vendor's prefix, and the random part that follows it.
fn token(rng: &mut Rng) -> (&'static str, String) {
    match rng.u8(..7) {
        0 => ("ghp_", letters(36, rng)),
        1 => ("sk_live_", letters(48, rng)),
        2 => ("glpat-", letters(20, rng)),
        3 => ("sk-ant-api03-", letters(93, rng)),
        4 => ("AKIA", (0..16).map(|_| rng.uppercase()).collect()),
        5 => ("SG.", [letters(22, rng), letters(43, rng)].join(".")),
        _ => ("eyJhbGciOiJIUzI1NiJ9.eyJ", [letters(40, rng), letters(43, rng)].join(".")),
    }
}
