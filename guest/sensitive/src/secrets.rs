//! Literal values that the host knows to be secret, however they are encoded.

use std::cell::OnceCell;
use std::num::NonZero;

use errwarden_lanes::{Lane, lane};

use crate::Span;
use crate::credential::{blob, header};
use crate::escapes::{self, DEEPEST, Decoded};
use crate::spellings::{DISTINCTIVE, Draft, SHORTEST, Spellings};
use crate::text::Cursor;
use crate::text::class::{Class, DOTTED, PADDING};

/// What most keys and tokens are made of. Neither a form nor an escape gives one of these another meaning.
const TOKEN: &Class = &DOTTED.plus("/=~");
/// What a token is spelt with, as it is or in base64.
const SPELT_TOKEN: &Class = &TOKEN.plus("+");

/// Literal values to hide.
///
/// Each is found as it is, under any nesting of percent, HTML and backslash escapes, and inside base64. Of a whole
/// header, such as `Bearer x`, `Basic base64` or a line of cookies, the secret parts are found.
pub struct Secrets<'a> {
    values: Vec<&'a str>,
    /// The least length among the parts, if they are all tokens. A text without so long a word holds none of them.
    shortest_token: Option<usize>,
    /// Working these out takes longer than judging a success, so it waits for a text that could hold one.
    spellings: OnceCell<Box<Spellings>>,
}

impl<'a> Secrets<'a> {
    /// Values of fewer than four bytes are left out.
    pub fn new(values: Vec<&'a str>) -> Self {
        let mut shortest_token = Some(usize::MAX);
        for_each_part(&values, &mut |part| {
            shortest_token = shortest_token.filter(|_| TOKEN.all(part)).map(|shortest| shortest.min(part.len()));
        });
        Secrets { values, shortest_token, spellings: OnceCell::new() }
    }

    /// Appends a span for every occurrence of a value. Of base64 that holds one, the span is the whole blob.
    pub fn find(&self, text: &str, spans: &mut Vec<Span>) {
        if self.has_room(text) {
            let first = spans.len();
            self.find_in_layer(text.as_bytes(), 0, spans);
            crate::widen_to_characters(text, &mut spans[first..]);
        }
    }

    /// Whether a value occurs.
    #[inline]
    pub fn are_in(&self, text: &str) -> bool {
        self.has_room(text) && {
            let mut spans = Vec::new();
            self.find_in_layer(text.as_bytes(), 0, &mut spans);
            !spans.is_empty()
        }
    }

    /// No encoding makes a value shorter.
    #[inline]
    fn has_room(&self, text: &str) -> bool {
        text.len() >= self.shortest_token.unwrap_or_else(|| self.spellings().shortest())
    }

    #[inline(never)]
    fn spellings(&self) -> &Spellings {
        self.spellings.get_or_init(|| {
            let mut spellings = Draft::default();
            for_each_part(&self.values, &mut |part| spellings.add(part));
            Box::new(spellings.finish())
        })
    }

    fn find_in_layer(&self, text: &[u8], depth: usize, spans: &mut Vec<Span>) {
        let first = spans.len();
        let may_hold_one = self.shortest_token.is_none_or(|shortest| SPELT_TOKEN.has_run(text, shortest));
        let is_glued = may_hold_one && self.spellings().find(text, spans);
        // What a short value is glued to may be an escape, as in `\n1234`.
        if depth < DEEPEST
            && (is_glued || spans.len() > first || self.may_be_escaped(text))
            && let Some(decoded) = Decoded::new(text)
        {
            decoded.keep_escapes_whole(&mut spans[first..]);
            let first = spans.len();
            self.find_in_layer(&decoded.text, depth + 1, spans);
            decoded.map_out(&mut spans[first..]);
        }
    }

    fn uses(&self, byte: u8) -> bool {
        (self.shortest_token.is_none() || SPELT_TOKEN.has(byte)) && self.spellings().uses(byte)
    }

    /// Whether decoding could show a secret. JSON is full of `\"` and `\n`, so those are not visited without need.
    fn may_be_escaped(&self, text: &[u8]) -> bool {
        let matters = |at| {
            escapes::escape(Cursor::new(&text, at)).is_some_and(|(meaning, _)| {
                let byte = meaning.first_byte();
                self.uses(byte) || b"\\%&#;".contains(&byte)
            })
        };
        let Some(first) = memchr::memchr3(b'\\', b'%', b'&', text) else { return false };
        if text.len() < 256 || b"\"'\\\n\r\t".iter().any(|&byte| self.uses(byte)) {
            return memchr::memchr3_iter(b'\\', b'%', b'&', text).any(matters);
        }
        std::iter::successors(uncommon_escape(text, first), |at| uncommon_escape(text, at + 1)).any(matters)
    }
}

/// The next place where an escape may start that stands for more than a quote, a backslash or white space.
#[inline(never)]
fn uncommon_escape(text: &[u8], from: usize) -> Option<usize> {
    let is = |lane: Lane, byte| lane.simd_eq(Lane::splat(byte));
    (from..text.len()).step_by(16).find_map(|at| {
        let (this, next) = (lane(text, at), lane(text, at + 1));
        let found =
            is(this, b'%') | is(this, b'&') | is(this, b'\\') & (is(next, b'u') | is(next, b'x') | is(next, b'/'));
        NonZero::new(found.to_bitmask()).map(|found| at + found.trailing_zeros() as usize)
    })
}

fn for_each_part(values: &[&str], found: &mut dyn FnMut(&[u8])) {
    for value in values {
        split(value.trim().as_bytes(), &mut |part| {
            if part.len() >= SHORTEST {
                found(part);
            }
        });
    }
}

/// Calls `found` with a value, or with the secret parts of a header.
fn split(value: &[u8], found: &mut impl FnMut(&[u8])) {
    if let Some(token) = header::without_scheme(value).filter(|token| token.len() >= SHORTEST) {
        found(token);
        if value[..5].eq_ignore_ascii_case(b"basic")
            && let Some(login) = blob::decode(Cursor::new(&token, token.len()).back_up_to(2, PADDING).passed())
            && let Some(colon) = memchr::memchr(b':', &login)
        {
            // With no password to speak of, the user is the key.
            found(if login.len() - colon > 2 { &login[colon + 1..] } else { &login[..colon] });
        }
        return;
    }
    found(value);
    for (cookie, is_secret) in header::cookie_values(Cursor::new(&value, 0)) {
        if is_secret && cookie.len() >= DISTINCTIVE {
            found(cookie.text());
        }
    }
    // A connection string's password.
    if let Some(scheme) = memchr::memchr(b':', value).and_then(|at| Cursor::new(&value, at).literal("://"))
        && let Some(colon) = memchr::memchr(b':', scheme.rest())
        && let Some(password) = memchr::memrchr(b'@', scheme.rest()).and_then(|end| scheme.rest().get(colon + 1..end))
    {
        found(password);
    }
}
