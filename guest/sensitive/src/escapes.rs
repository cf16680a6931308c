//! Backslash, percent, HTML and terminal escapes, decoded a layer at a time with a map back to the text as it came.

use std::ops::Range;

use crate::Span;
use crate::text::class::{Class, DIGIT, HEX, LETTER};
use crate::text::{Cursor, Lexicon};

/// How many encodings deep a text is read.
pub const DEEPEST: usize = 6;

const OPENER: &Class = &Class::of("\\%&\x1b");

/// A text with one layer of escapes decoded.
pub struct Decoded {
    pub text: Vec<u8>,
    escapes: Vec<Escape>,
}

/// Where one escape stood, and where its meaning stands. The rest of the text is copied.
struct Escape {
    outer: Range<usize>,
    inner: Range<usize>,
}

impl Decoded {
    /// `None`, with nothing allocated, when the text holds no escape.
    pub fn new(outer: &[u8]) -> Option<Decoded> {
        let mut decoded = Decoded { text: Vec::new(), escapes: Vec::new() };
        let mut copied = 0;
        let opener_from = |from: usize| Some(from + OPENER.find(&outer[from..])?);
        for at in std::iter::successors(opener_from(0), |at| opener_from(at + 1)) {
            let Some((meaning, end)) = Cursor::new(&outer, at).only_if(at >= copied).and_then(escape) else { continue };
            decoded.text.reserve(outer.len() - copied);
            decoded.text.extend_from_slice(&outer[copied..at]);
            let start = decoded.text.len();
            match meaning {
                Meaning::Byte(byte) => decoded.text.push(byte),
                Meaning::Char(char) => decoded.text.extend_from_slice(char.encode_utf8(&mut [0; 4]).as_bytes()),
            }
            decoded.escapes.push(Escape { outer: at..end.at, inner: start..decoded.text.len() });
            copied = end.at;
        }
        (copied > 0).then(|| {
            decoded.text.extend_from_slice(&outer[copied..]);
            decoded
        })
    }

    /// Moves spans of the decoded text to where they stand in the outer one.
    pub fn map_out(&self, spans: &mut [Span]) {
        let outer = |at: usize| match self.escapes[..self.escapes.partition_point(|it| it.inner.start < at)].last() {
            Some(escape) => escape.outer.end + at.saturating_sub(escape.inner.end),
            None => at,
        };
        for Span { range, .. } in spans {
            *range = outer(range.start)..outer(range.end);
        }
    }

    /// Shrinks spans of the outer text so that none splits an escape, as an address that took the `n` of `\n` would.
    pub fn keep_escapes_whole(&self, spans: &mut [Span]) {
        let split_at = |at: usize| {
            let escape = self.escapes.get(self.escapes.partition_point(|it| it.outer.end <= at))?;
            (escape.outer.start < at).then_some(&escape.outer)
        };
        for Span { range, .. } in spans {
            let start = split_at(range.start).map_or(range.start, |escape| escape.end);
            let end = split_at(range.end).map_or(range.end, |escape| escape.start);
            if start < end {
                *range = start..end;
            }
        }
    }
}

/// What an escape stands for.
#[derive(Clone, Copy)]
pub enum Meaning {
    Byte(u8),
    Char(char),
}

impl Meaning {
    pub fn first_byte(self) -> u8 {
        match self {
            Meaning::Byte(byte) => byte,
            Meaning::Char(char) => char.encode_utf8(&mut [0; 4]).as_bytes()[0],
        }
    }
}

/// The escape that starts here, and its end.
pub fn escape(start: Cursor<'_>) -> Option<(Meaning, Cursor<'_>)> {
    let next = start.step(1);
    match (start.peek(), next.peek()) {
        (b'%', _) => byte(next),
        (b'&', _) => entity(next),
        // A colour code ends in a letter, which would otherwise be glued to the word that it colours.
        (0x1b, b'[') => {
            Some((Meaning::Byte(b' '), next.step(1).skip_up_to(32, const { &DIGIT.plus(";?") }).one(LETTER)?))
        }
        (b'\\', b'0' | b'e') => {
            Some((Meaning::Byte(0x1b), next.any_of(&["033", "e"]).filter(|end| end.peek() == b'[')?))
        }
        (b'\\', b'x') => byte(next.step(1)),
        (b'\\', b'u') => utf16(start),
        (b'\\', b'n') => Some((Meaning::Byte(b'\n'), next.step(1))),
        (b'\\', b'r') => Some((Meaning::Byte(b'\r'), next.step(1))),
        (b'\\', b't') => Some((Meaning::Byte(b'\t'), next.step(1))),
        (b'\\', itself @ (b'\\' | b'/' | b'"' | b'\'')) => Some((Meaning::Byte(itself), next.step(1))),
        _ => None,
    }
}

fn value(digits: &[u8], radix: u32) -> Option<u32> {
    digits.iter().try_fold(0, |value, &digit| Some(value * radix + char::from(digit).to_digit(radix)?))
}

fn byte(digits: Cursor<'_>) -> Option<(Meaning, Cursor<'_>)> {
    Some((Meaning::Byte(value(digits.rest().get(..2)?, 16)? as u8), digits.step(2)))
}

fn utf16(start: Cursor<'_>) -> Option<(Meaning, Cursor<'_>)> {
    let unit = |at: Cursor| Some(value(at.literal("\\u")?.rest().get(..4)?, 16)? as u16);
    let char = char::decode_utf16([unit(start)?, unit(start.step(6)).unwrap_or(0)]).next()?.ok()?;
    Some((Meaning::Char(char), start.step(6 * char.len_utf16())))
}

fn entity(name: Cursor<'_>) -> Option<(Meaning, Cursor<'_>)> {
    #[rustfmt::skip]
    static NAMED: Lexicon<u8, 64> = Lexicon::new(&[
        (b'&', "amp"), (b'<', "lt"), (b'>', "gt"), (b'"', "quot"), (b'\'', "apos"), (b' ', "nbsp"), (b'/', "sol"),
        (b'\\', "bsol"), (b':', "colon"), (b'=', "equals"), (b'+', "plus"), (b'@', "commat"), (b'!', "excl"),
        (b'$', "dollar"), (b'*', "ast"), (b'#', "num"), (b'%', "percnt"), (b'.', "period"), (b'_', "lowbar"),
    ]);
    let (digits, class, radix) = match name.rest() {
        [b'#', b'x' | b'X', ..] => (name.step(2), HEX, 16),
        [b'#', ..] => (name.step(1), DIGIT, 10),
        _ => {
            let end = name.run(2, 6, LETTER)?;
            return Some((Meaning::Byte(NAMED.get(name.to(end))?), end.literal(";")?));
        }
    };
    let end = digits.run(1, 7, class)?;
    Some((Meaning::Char(char::from_u32(value(digits.to(end), radix)?)?), end.literal(";")?))
}
