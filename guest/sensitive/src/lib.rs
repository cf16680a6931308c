//! Finds the spans of a text that must not reach a caller.

mod kind;

use std::ops::Range;

pub use kind::{Kind, Kinds};

/// A stretch of text to hide.
#[derive(Clone, Debug)]
pub struct Span {
    /// Bytes of the original text, on character boundaries.
    pub range: Range<usize>,
    /// What it holds.
    pub kind: Kind,
    /// The rule that found it.
    pub rule: &'static str,
}

/// Appends every span of a wanted kind that touches `text[..horizon]`.
pub fn find(text: &str, horizon: usize, wanted: Kinds, spans: &mut Vec<Span>) {
    for (start, _) in text.match_indices("Bearer ").take_while(|(start, _)| *start < horizon) {
        let start = start + "Bearer ".len();
        let end = text[start..].find(' ').map_or(text.len(), |length| start + length);
        if wanted.contains(Kind::Credential) {
            spans.push(Span { range: start..end, kind: Kind::Credential, rule: "authorization" });
        }
    }
}

/// Literal values to hide.
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Prepares the search for `values`.
    pub fn new<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        Secrets(values.into_iter().filter(|value| value.len() > 3).map(str::to_owned).collect())
    }

    /// Whether there is nothing to look for.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Appends every occurrence of a value.
    pub fn find(&self, text: &str, spans: &mut Vec<Span>) {
        for (start, value) in self.0.iter().flat_map(|value| text.match_indices(value.as_str())) {
            spans.push(Span { range: start..start + value.len(), kind: Kind::Credential, rule: "secret" });
        }
    }
}

/// The kind and rule for a key whose whole value is sensitive.
pub fn key_kind(key: &str) -> Option<(Kind, &'static str)> {
    key.eq_ignore_ascii_case("password").then_some((Kind::Credential, "password"))
}
