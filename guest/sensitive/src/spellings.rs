//! The ways in which a known secret can stand in a text that has no escapes.

use std::cell::OnceCell;
use std::ops::Range;

use base64::Engine;

use crate::credential::blob::{self, LENIENT};
use crate::escapes::{DEEPEST, Decoded};
use crate::needles::{List, Needles};
use crate::text::Cursor;
use crate::text::class::{ALNUM, BASE64, PADDING};
use crate::{Kind, Span};

/// A shorter value is all over any data, and is not looked for.
pub const SHORTEST: usize = 4;
/// A shorter value could be a chance part of a word or a blob, and is found only on its own.
pub const DISTINCTIVE: usize = 6;

/// Spellings that are still being collected.
#[derive(Default)]
pub struct Draft {
    plain: List,
    in_base64: List,
}

impl Draft {
    pub fn add(&mut self, value: &[u8]) {
        add_plain(value, &mut self.plain);
        add_base64(value, &mut self.in_base64);
    }

    pub fn finish(self) -> Spellings {
        Spellings {
            plain: Needles::new(self.plain),
            in_base64: Needles::new(self.in_base64),
            alphabet: OnceCell::new(),
        }
    }
}

pub struct Spellings {
    plain: Needles,
    in_base64: Needles,
    /// The bytes that occur in any needle, a bit each.
    alphabet: OnceCell<[u64; 4]>,
}

impl Spellings {
    pub fn shortest(&self) -> usize {
        self.plain.shortest()
    }

    /// Appends a span for each. Says whether it passed over a short one that is glued to a word.
    pub fn find(&self, text: &[u8], spans: &mut Vec<Span>) -> bool {
        let mut hide = |range| spans.push(Span { range, kind: Kind::Credential, rule: "known_secret" });
        let mut is_glued = false;
        self.plain.for_each(text, &mut |found| {
            let is_in_word =
                Cursor::new(&text, found.start).follows(ALNUM) || Cursor::new(&text, found.end).sees(ALNUM);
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
        is_glued
    }

    /// An escape for a byte that none of them has cannot be part of one.
    pub fn uses(&self, byte: u8) -> bool {
        let alphabet = self.alphabet.get_or_init(|| {
            let mut alphabet = [0; 4];
            let bytes = self.plain.bytes().iter().chain(self.in_base64.bytes());
            bytes.for_each(|byte| alphabet[usize::from(byte / 64)] |= 1 << (byte % 64));
            alphabet
        });
        alphabet[usize::from(byte / 64)] >> (byte % 64) & 1 == 1
    }
}

fn add_plain(value: &[u8], needles: &mut List) {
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
    let start = Cursor::new(&text, found.start).back_up_to(usize::MAX, BASE64);
    start.at..Cursor::new(&text, found.end).skip(BASE64).skip_up_to(2, PADDING).at
}
