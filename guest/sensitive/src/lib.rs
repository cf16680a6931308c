//! Finds the spans of a text that must not reach a caller: credentials, personal data, stack traces, SQL, file paths,
//! cloud accounts, and internal addresses and hosts.
//!
//! ```
//! use errwarden_sensitive::{Kind, Kinds, find};
//!
//! let text = "GET /v1/orders failed: connect ECONNREFUSED 10.4.0.17:9200";
//! let mut spans = Vec::new();
//! find(text, text.len(), Kinds::ALL, &mut spans);
//! assert_eq!((spans[0].kind, &text[spans[0].range.clone()]), (Kind::Address, "10.4.0.17:9200"));
//! ```
//!
//! `scan` walks the text once and hands words and punctuation to the rules, which have a file per kind. `escapes`
//! repeats that under each layer of encoding. All tables are built by the compiler, and time is linear in the text.
#![forbid(unsafe_code)]

mod account;
mod address;
mod bloom;
mod credential;
mod escapes;
mod host;
mod kind;
mod named;
mod names;
mod needles;
mod path;
mod personal;
mod scan;
mod secrets;
mod sieve;
mod spellings;
mod sql;
mod text;
mod trace;
mod url;

use std::ops::Range;

pub use kind::{Kind, Kinds};
pub use named::field_kind;
pub use names::key_kind;
pub use secrets::Secrets;
use text::class::{Class, LOWER, UPPER};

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

/// How far a rule may have to read to recognize a span, or to be sure that it has ended.
const LOOKAHEAD: usize = 1024;

/// Appends every span of a wanted kind that touches `text[..horizon]`, each to its true end.
///
/// Spans come in any order and may overlap: a password in a URL in a trace has a span of its own. The work is
/// proportional to `horizon` and those spans, however long the text is.
pub fn find(text: &str, horizon: usize, wanted: Kinds, spans: &mut Vec<Span>) {
    if is_plain_name(text.as_bytes()) {
        return;
    }
    let first = spans.len();
    let mut window = horizon.saturating_add(LOOKAHEAD + LOOKAHEAD / 2);
    loop {
        scan::layers(&text.as_bytes()[..window.min(text.len())], 0, spans);
        let unwanted = |span: &mut Span| span.range.start >= horizon || !wanted.contains(span.kind);
        spans.extract_if(first.., unwanted).for_each(drop);
        if window >= text.len() || spans[first..].iter().all(|span| span.range.end + LOOKAHEAD <= window) {
            break;
        }
        spans.truncate(first);
        window = window.saturating_mul(4);
    }
    widen_to_characters(text, &mut spans[first..]);
}

/// Keys, codes and header names are most of the texts asked about. A few short words in one case hold nothing.
fn is_plain_name(text: &[u8]) -> bool {
    let is_dash = |byte: &u8| matches!(byte, b'_' | b'-');
    let is_in = |case: &Class| case.all(text) && (text.len() <= 11 || text.split(is_dash).all(|word| word.len() <= 11));
    text.len() <= 28
        && (is_in(const { &LOWER.plus("_-") }) || is_in(const { &UPPER.plus("_-") }))
        && !text.eq_ignore_ascii_case(b"localhost")
}

fn widen_to_characters(text: &str, spans: &mut [Span]) {
    for Span { range, .. } in spans {
        *range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
    }
}
