//! Splits messages and codes into the words that rules match.
//!
//! Quoted values, paths and stack frames are data, not wording: `'feature/timeout'` is no timeout. Each becomes
//! one opaque word, which only a `*` in a phrase can match.

pub mod hash;

use bumpalo::collections::Vec;
use errwarden_lanes::{Class, contains, first, lane, split_once};

/// Stands for a value.
pub const OPAQUE: u64 = 0;
/// Stands for the end of a sentence, which no phrase crosses.
pub const BREAK: u64 = 1;
/// A quote that does not close within this many bytes is an apostrophe.
const LONGEST_QUOTE: usize = 300;

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub hash: u64,
    /// Its offset in the text that was split.
    pub at: usize,
    /// It has only letters, and no capital but the first, so it is neither a code nor a number.
    pub is_plain: bool,
}

impl Word<'_> {
    pub const BREAK: Self = Self { text: "", hash: BREAK, at: 0, is_plain: true };
}

/// Whether a word is one of these, which are in lower case.
macro_rules! is_one_of {
    ($word:expr, $($known:literal)|+) => { $($word.hash == const { $crate::words::hash::of_known($known) })||+ };
}
pub(crate) use is_one_of;

/// Appends the words of an identifier in any case style.
pub fn split_code<'a>(code: &'a str, words: &mut Vec<Word<'a>>) {
    let bytes = code.as_bytes();
    let mut start = 0;
    for at in 0..=bytes.len() {
        let byte = bytes.get(at).copied().unwrap_or(b' ');
        let is_letter = byte.is_ascii_alphabetic() || !byte.is_ascii();
        let is_hump = byte.is_ascii_uppercase()
            && at > start
            && (bytes[at - 1].is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
        if !is_letter || is_hump {
            if let Some(text) = code.get(start..at).filter(|text| !text.is_empty()) {
                words.push(Word { text, hash: hash::of_word(text), at: start, is_plain: true });
            }
            start = if is_hump { at } else { at + 1 };
        }
    }
    words.push(Word::BREAK);
}

const LETTER: u8 = 1;
const DIGIT: u8 = 2;
/// Joins a word when letters follow, as in `don't` and `21.4s`.
const JOINER: u8 = 4;
const HYPHEN: u8 = 8;
/// Makes a word a path or an address.
const SLASH: u8 = 16;
const NOT_ASCII: u8 = 32;
/// A capital or an underscore.
const CODE_LIKE: u8 = 64;

const CLASS: [u8; 256] = {
    let (mut class, mut byte) = ([0; 256], 0);
    while byte < 256 {
        class[byte] = match byte as u8 {
            b'a'..=b'z' => LETTER,
            b'A'..=b'Z' | b'_' => LETTER | CODE_LIKE,
            b'0'..=b'9' => DIGIT,
            b'.' | b'\'' => JOINER,
            b'-' => HYPHEN,
            b'/' | b'\\' | b'@' => SLASH,
            128.. => NOT_ASCII,
            _ => 0,
        };
        byte += 1;
    }
    class
};

/// Appends the words of a message.
pub fn split<'a>(text: &'a str, words: &mut Vec<Word<'a>>) {
    let mut splitter = Splitter { text, at: 0, words };
    while let Some(byte) = splitter.byte(splitter.at) {
        if !splitter.plain_word(byte) {
            splitter.step(byte);
        }
    }
    words.push(Word::BREAK);
}

struct Splitter<'a, 'w, 'arena> {
    text: &'a str,
    at: usize,
    words: &'w mut Vec<'arena, Word<'a>>,
}

impl Splitter<'_, '_, '_> {
    fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }

    fn class(&self, at: usize) -> u8 {
        self.byte(at).map_or(0, |byte| CLASS[usize::from(byte)])
    }

    fn rest(&self) -> &str {
        self.text.get(self.at..).unwrap_or_default()
    }

    #[inline(always)]
    fn push(&mut self, end: usize, hash: u64) {
        self.words.push(Word {
            text: self.text.get(self.at..end).unwrap_or_default(),
            hash,
            at: self.at,
            is_plain: true,
        });
        self.at = end;
    }

    /// Takes a word as most are: short, in lower case after its first letter, and joined to nothing.
    #[inline(always)]
    fn plain_word(&mut self, initial: u8) -> bool {
        const LOWER: &Class = &Class::of("").span(b'a', b'z');
        let lane = lane(self.text.as_bytes(), self.at);
        let length = (LOWER.positions(lane) | 1).trailing_ones() as usize;
        let end = self.at + length;
        let is_plain = initial.is_ascii_alphabetic() && length < 16 && self.class(end) == 0;
        if is_plain {
            self.push(end, hash::of_lane(first(lane, length)));
            self.at += usize::from(self.byte(end) == Some(b' '));
        }
        is_plain
    }

    #[inline(never)]
    fn step(&mut self, byte: u8) {
        match byte {
            b' ' => self.at += 1,
            // A terminal's colour code.
            0x1b => self.at += 1 + self.rest().bytes().take(32).position(|it| it.is_ascii_alphabetic()).unwrap_or(0),
            b'\n' => {
                self.push(self.at + 1, BREAK);
                self.skip_frames();
            }
            b'.' | b';' | b'!' | b'?' if self.byte(self.at + 1) == Some(b' ') => self.push(self.at + 1, BREAK),
            b'"' | b'\'' | b'`' => self.quote(char::from(byte), 1),
            b'-' if self.class(self.at + 1) == DIGIT => self.word(),
            _ if self.class(self.at) & (LETTER | DIGIT | SLASH) != 0 => self.word(),
            128.. => self.other_script(),
            _ => self.at += 1,
        }
    }

    fn word(&mut self) {
        let (mut end, mut seen) = (self.at + 1, self.class(self.at) & !CODE_LIKE);
        while let Some(byte) = self.byte(end) {
            let class = CLASS[usize::from(byte)];
            if class & (LETTER | DIGIT) == 0 {
                if class == NOT_ASCII && self.text.get(end..).is_some_and(|rest| rest.starts_with(is_word_part)) {
                    return self.other_script();
                }
                let joins = class & (JOINER | HYPHEN) != 0 && self.class(end + 1) & (LETTER | DIGIT) != 0;
                if class != SLASH && !joins {
                    break;
                }
            }
            (end, seen) = (end + 1, seen | class);
        }
        if seen & SLASH != 0 {
            let tail = self.text.as_bytes()[end..].iter().take_while(|byte| byte.is_ascii_graphic()).count();
            self.push(end + tail, OPAQUE);
        } else if seen & (HYPHEN | DIGIT) == HYPHEN
            && let Some((first, second)) = self.text.get(self.at..end).and_then(|word| split_once(word, "-"))
            && !contains(second, "-")
        {
            // `rate-limited` is wording, while `fix-timeout-bug` and `order-404` are names.
            self.push(self.at + first.len(), hash::of_word(first));
            self.at += 1;
            self.push(end, hash::of_word(second));
        } else {
            let text = &self.text[self.at..end];
            self.words.push(Word { text, hash: hash::of_word(text), at: self.at, is_plain: seen == LETTER });
            self.at = end;
        }
    }

    fn other_script(&mut self) {
        let Some(first) = self.rest().chars().next() else { return self.at += 1 };
        let length = match first {
            '“' => return self.quote('”', first.len_utf8()),
            '«' => return self.quote('»', first.len_utf8()),
            '「' => return self.quote('」', first.len_utf8()),
            _ if is_word_part(first) => self.rest().find(|letter| !is_word_part(letter)).unwrap_or(self.rest().len()),
            // These scripts have no spaces, so each character is a word.
            '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{feff}' => first.len_utf8(),
            _ => return self.at += first.len_utf8(),
        };
        let letters = self.rest()[..length].chars().filter(|letter| *letter != '’').flat_map(char::to_lowercase);
        let hash = hash::of_word(&bumpalo::collections::String::from_iter_in(letters, self.words.bump()));
        self.push(self.at + length, hash);
    }

    fn quote(&mut self, closer: char, width: usize) {
        let inside = &self.rest()[width..];
        let inside = &inside[..inside.floor_char_boundary(LONGEST_QUOTE)];
        let closes = |at: &usize| self.class(self.at + width + at + closer.len_utf8()) & (LETTER | DIGIT) == 0;
        let opens = self.at == 0 || self.class(self.at - 1) & (LETTER | DIGIT | JOINER) == 0;
        match inside.match_indices(closer).map(|(at, _)| at).find(closes).filter(|_| opens) {
            Some(length) if !self.holds_message(&inside[..length]) => {
                self.push(self.at + width + length + closer.len_utf8(), OPAQUE);
            }
            _ => self.at += width,
        }
    }

    /// Whether a quote here holds another error's message, as in `Server error '503 Service Unavailable'`.
    fn holds_message(&self, inside: &str) -> bool {
        if !contains(inside, " ") {
            return false;
        }
        let Some(before) = self.words.last().filter(|word| word.hash != BREAK) else { return self.at < 2 };
        is_one_of!(before, "error" | "stderr" | "message" | "reason" | "detail" | "details" | "desc" | "said")
            || is_one_of!(before, "a" | "status") && inside.starts_with(['4', '5'])
            || before.text.ends_with("Error")
            || before.text.ends_with("Exception")
    }

    fn skip_frames(&mut self) {
        loop {
            let line = self.rest().trim_start_matches([' ', '\t']);
            // A Python frame is followed by its source line.
            let lines = match line.len() < self.rest().len() {
                true if line.starts_with("File \"") => 2,
                true if line.starts_with("at ") => 1,
                _ => return,
            };
            let frame = self.rest().split_inclusive('\n').take(lines).take_while(|line| line.starts_with([' ', '\t']));
            self.at += frame.map(str::len).sum::<usize>();
        }
    }
}

/// Letters of the scripts that put spaces between words.
fn is_word_part(letter: char) -> bool {
    matches!(letter, 'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '’' | 'À'..='\u{dff}' | '\u{1000}'..='\u{1fff}')
}
