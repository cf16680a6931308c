//! Literal values that the host knows to be secret, however they are encoded.

use std::cell::OnceCell;
use std::ops::Range;

use base64::Engine;
use memchr::memmem;

use crate::credential::blob::{self, LENIENT};
use crate::credential::header;
use crate::escapes::{self, DEEPEST, Decoded};
use crate::needles::{List, Needles};
use crate::text::Cursor;
use crate::text::class::{ALNUM, BASE64, PADDING};
use crate::{Kind, Span};

/// A shorter value is all over any data, and is not looked for.
const SHORTEST: usize = 4;
/// A shorter value could be a chance part of a word or a blob, and is found only on its own.
const DISTINCTIVE: usize = 6;

/// Literal values to hide.
///
/// Each is found as it is, under any nesting of percent, HTML and backslash escapes, and inside base64. Of a whole
/// header, such as `Bearer x`, `Basic base64` or a line of cookies, the secret parts are found.
pub struct Secrets {
    plain: Needles,
    in_base64: Needles,
    /// The bytes that occur in any needle, a bit each. An escape for another byte cannot be part of a secret.
    alphabet: OnceCell<[u64; 4]>,
}

impl Secrets {
    /// Prepares the search. Values of fewer than four bytes are left out.
    pub fn new<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut plain, mut in_base64) = (List::default(), List::default());
        for value in values {
            for_each_part(value.trim().as_bytes(), &mut |part| {
                if part.len() >= SHORTEST {
                    add_spellings(part, &mut plain);
                    add_base64(part, &mut in_base64);
                }
            });
        }
        Secrets { plain: Needles::new(plain), in_base64: Needles::new(in_base64), alphabet: OnceCell::new() }
    }

    /// Whether there is nothing to look for.
    pub fn is_empty(&self) -> bool {
        self.plain.shortest() == usize::MAX
    }

    /// Appends a span for every occurrence of a value. Of base64 that holds one, the span is the whole blob.
    pub fn find(&self, text: &str, spans: &mut Vec<Span>) {
        // No encoding makes a value shorter.
        if text.len() >= self.plain.shortest() {
            let first = spans.len();
            self.find_in_layer(text.as_bytes(), 0, spans);
            crate::widen_to_characters(text, &mut spans[first..]);
        }
    }

    fn find_in_layer(&self, text: &[u8], depth: usize, spans: &mut Vec<Span>) {
        let first = spans.len();
        let mut hide = |range| spans.push(Span { range, kind: Kind::Credential, rule: "known_secret" });
        let mut is_glued = false;
        self.plain.for_each(text, &mut |found| {
            let is_in_word = Cursor::new(text, found.start).follows(ALNUM) || Cursor::new(text, found.end).sees(ALNUM);
            if found.len() < DISTINCTIVE && is_in_word {
                is_glued = true;
            } else {
                hide(found);
            }
        });
        let mut blob = 0..0;
        self.in_base64.for_each(text, &mut |found| {
            if !blob.contains(&found.start) {
                blob = blob_around(text, found);
                hide(blob.clone());
            }
        });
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
        let alphabet = self.alphabet.get_or_init(|| {
            let mut alphabet = [0; 4];
            let bytes = self.plain.bytes().iter().chain(self.in_base64.bytes());
            bytes.for_each(|byte| alphabet[usize::from(byte / 64)] |= 1 << (byte % 64));
            alphabet
        });
        alphabet[usize::from(byte / 64)] >> (byte % 64) & 1 == 1
    }

    /// Whether decoding could show a secret. JSON is full of `\"` and `\n`, so those are not visited without need.
    fn may_be_escaped(&self, text: &[u8]) -> bool {
        let matters = |at| {
            escapes::escape(Cursor::new(text, at)).is_some_and(|(meaning, _)| {
                let byte = meaning.first_byte();
                self.uses(byte) || b"\\%&#;".contains(&byte)
            })
        };
        if memchr::memchr3(b'\\', b'%', b'&', text).is_none() {
            return false;
        } else if text.len() < 256 || b"\"'\\\n\r\t".iter().any(|&byte| self.uses(byte)) {
            return memchr::memchr3_iter(b'\\', b'%', b'&', text).any(matters);
        }
        let has = |escape: &[u8]| memmem::find_iter(text, escape).any(matters);
        memchr::memchr2_iter(b'%', b'&', text).any(matters)
            || memchr::memchr(b'\\', text).is_some() && (has(b"\\u") || has(b"\\x") || self.uses(b'/') && has(b"\\/"))
    }
}

/// Calls `found` with a value, or with the secret parts of a header.
fn for_each_part(value: &[u8], found: &mut dyn FnMut(&[u8])) {
    if let Some(token) = header::without_scheme(value).filter(|token| token.len() >= SHORTEST) {
        found(token);
        if value[..5].eq_ignore_ascii_case(b"basic")
            && let Some(login) = blob::decode(Cursor::new(token, token.len()).back_up_to(2, PADDING).passed())
            && let Some(colon) = memchr::memchr(b':', &login)
        {
            // With no password to speak of, the user is the key.
            found(if login.len() - colon > 2 { &login[colon + 1..] } else { &login[..colon] });
        }
        return;
    }
    found(value);
    for (cookie, is_secret) in header::cookie_values(Cursor::new(value, 0)) {
        if is_secret && cookie.len() >= DISTINCTIVE {
            found(cookie.text());
        }
    }
    // A connection string's password.
    if let Some(scheme) = memchr::memchr(b':', value).and_then(|at| Cursor::new(value, at).literal("://"))
        && let Some(colon) = memchr::memchr(b':', scheme.rest())
        && let Some(password) = memchr::memrchr(b'@', scheme.rest()).and_then(|end| scheme.rest().get(colon + 1..end))
    {
        found(password);
    }
}

fn add_spellings(value: &[u8], needles: &mut List) {
    needles.push(value);
    // Forms write a space as a plus, and read a plus as a space.
    for (from, to) in [(b' ', b'+'), (b'+', b' ')] {
        if memchr::memchr(from, value).is_some() {
            needles.push(&Vec::from_iter(value.iter().map(|&byte| if byte == from { to } else { byte })));
        }
    }
    // What looks like an escape inside the value is decoded along with the real ones around it.
    let decodings = std::iter::successors(Decoded::new(value), |outer| Decoded::new(&outer.text));
    decodings.take(DEEPEST).filter(|it| it.text.len() >= SHORTEST).for_each(|it| needles.push(&it.text));
}

/// Adds the base64 digits that depend on the value alone, for each of the three places that it can have in a group.
fn add_base64(value: &[u8], needles: &mut List) {
    if value.len() < DISTINCTIVE {
        return needles.push(format!("{}=", LENIENT.encode(value)).as_bytes());
    }
    let padded = [&[0, 0], value].concat();
    let mut encoded = vec![0; padded.len().div_ceil(3) * 4];
    for offset in 0..3 {
        _ = LENIENT.encode_slice(&padded[2 - offset..], &mut encoded);
        let digits = &mut encoded[(offset * 4).div_ceil(3)..(offset + value.len()) * 4 / 3];
        needles.push(digits);
        if memchr::memchr2(b'+', b'/', digits).is_some() {
            digits.iter_mut().for_each(|digit| *digit = blob::url_safe(*digit));
            needles.push(digits);
        }
    }
}

fn blob_around(text: &[u8], found: Range<usize>) -> Range<usize> {
    let start = Cursor::new(text, found.start).back_up_to(usize::MAX, BASE64);
    start.at..Cursor::new(text, found.end).skip(BASE64).skip_up_to(2, PADDING).at
}
