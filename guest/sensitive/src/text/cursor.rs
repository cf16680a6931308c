//! A position in a text. Each step returns a new cursor, so a rule reads as a chain of steps that `?` abandons.

use super::class::{ALNUM, BLANK, Class, DIGIT, GAP, LETTER, QUOTE};
use crate::Kind;

/// A position in a text.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    /// With one word for the text, a cursor travels in two registers. With two, it would be copied through memory.
    text: &'a &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a &'a [u8], at: usize) -> Self {
        Cursor { text, at }
    }

    pub fn rest(self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn passed(self) -> &'a [u8] {
        self.text.get(..self.at).unwrap_or_default()
    }

    /// The text from here to `end`.
    pub fn to(self, end: Cursor) -> &'a [u8] {
        self.text.get(self.at..end.at).unwrap_or_default()
    }

    /// The next byte, or zero at the end.
    pub fn peek(self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(0)
    }

    /// The previous byte, or zero at the start.
    pub fn before(self) -> u8 {
        self.passed().last().copied().unwrap_or(0)
    }

    pub fn is_end(self) -> bool {
        self.at >= self.text.len()
    }

    pub fn sees(self, class: &Class) -> bool {
        class.has(self.peek())
    }

    pub fn follows(self, class: &Class) -> bool {
        class.has(self.before())
    }

    pub fn starts_with(self, literal: &str) -> bool {
        self.rest().starts_with(literal.as_bytes())
    }

    pub fn comes_after(self, literal: &str) -> bool {
        self.passed().ends_with(literal.as_bytes())
    }

    pub fn step(self, bytes: usize) -> Self {
        Cursor { at: (self.at + bytes).min(self.text.len()), ..self }
    }

    pub fn step_back(self, bytes: usize) -> Self {
        Cursor { at: self.at.saturating_sub(bytes), ..self }
    }

    pub fn only_if(self, condition: bool) -> Option<Self> {
        condition.then_some(self)
    }

    pub fn literal(self, literal: &str) -> Option<Self> {
        self.step(literal.len()).only_if(self.starts_with(literal))
    }

    pub fn optional(self, literal: &str) -> Self {
        self.literal(literal).unwrap_or(self)
    }

    #[inline(always)]
    pub fn any_of(self, literals: &[&str]) -> Option<Self> {
        // Inlined, this is a few comparisons with constants, and mostly all that is needed.
        let next = self.peek();
        literals.iter().any(|literal| literal.as_bytes().first() == Some(&next)).then(|| self.first_of(literals))?
    }

    #[inline(never)]
    fn first_of(self, literals: &[&str]) -> Option<Self> {
        let next = self.peek();
        literals.iter().filter(|literal| literal.as_bytes().first() == Some(&next)).find_map(|it| self.literal(it))
    }

    /// Past a whole word, in any letter case.
    #[inline(never)]
    pub fn keyword(self, keyword: &str) -> Option<Self> {
        let end = self.step(keyword.len());
        end.only_if(self.to(end).eq_ignore_ascii_case(keyword.as_bytes()) && !end.sees(ALNUM) && end.peek() != b'_')
    }

    pub fn one(self, class: &Class) -> Option<Self> {
        self.step(1).only_if(self.sees(class))
    }

    /// Past any number of bytes of a class. A rule that may fail afterwards uses [`Self::skip_up_to`] or marks the run
    /// as read, unless no other word of the run can start the same rule.
    pub fn skip(self, class: &Class) -> Self {
        self.skip_up_to(usize::MAX, class)
    }

    pub fn skip_up_to(self, limit: usize, class: &Class) -> Self {
        if self.sees(class) {
            Cursor { at: self.at + run_after(self.text, self.at, limit, class), ..self }
        } else {
            self
        }
    }

    /// Past at least one byte of a class.
    pub fn some(self, class: &Class) -> Option<Self> {
        self.one(class).map(|next| next.skip(class))
    }

    /// Past a whole run of a class, whose length is from `least` to `most`.
    pub fn run(self, least: usize, most: usize, class: &Class) -> Option<Self> {
        let end = self.skip_up_to(most, class);
        end.only_if(end.at - self.at >= least && !end.sees(class))
    }

    pub fn number(self) -> Option<Self> {
        self.run(1, 10, DIGIT)
    }

    pub fn blanks(self) -> Self {
        self.skip_up_to(64, BLANK)
    }

    pub fn back_up_to(self, limit: usize, class: &Class) -> Self {
        if self.follows(class) {
            Cursor { at: self.at - run_before(self.text, self.at, limit, class), ..self }
        } else {
            self
        }
    }

    /// Back over the bytes of a class, but not past `start`.
    pub fn trim(self, start: Cursor, class: &Class) -> Self {
        self.back_up_to(self.at.saturating_sub(start.at), class)
    }

    /// The run of a class that starts here.
    pub fn word(self, class: &Class) -> Word<'a> {
        Word { start: self, end: self.skip_up_to(256, class) }
    }

    /// The last word before this position, if only a little punctuation lies between.
    pub fn previous_word(self) -> Word<'a> {
        const BETWEEN: &Class = &GAP.plus("-_./");
        let end = self.back_up_to(6, BETWEEN);
        Word { start: end.back_up_to(32, LETTER), end }
    }

    /// The last `count` words, nearest first.
    pub fn previous_words(self, count: usize) -> impl Iterator<Item = &'a [u8]> {
        let words = std::iter::successors(Some(self.previous_word()), |word| Some(word.start.previous_word()));
        words.take(count).map(Word::text)
    }

    /// The runs of letters and digits within `distance` bytes on either side.
    pub fn words_around(self, distance: usize) -> impl Iterator<Item = &'a [u8]> {
        self.step_back(distance).to(self.step(distance)).split(|&byte| !ALNUM.has(byte))
    }

    pub fn newline(self) -> Option<Self> {
        self.optional("\r").literal("\n")
    }

    /// Whether a line ends here. An escaped break counts: the text is read again once that is decoded.
    pub fn ends_line(self) -> bool {
        matches!(self.rest(), [] | [b'\n' | b'\r', ..] | [b'\\', b'n' | b'r', ..])
    }

    pub fn starts_line(self) -> bool {
        matches!(self.back_up_to(64, BLANK).before(), 0 | b'\n' | b'\r')
    }

    /// The first position within `limit` bytes where `found` holds, or else the last one tried.
    pub fn until(mut self, limit: usize, found: impl Fn(Self) -> bool) -> Self {
        let last = self.at.saturating_add(limit).min(self.text.len());
        while self.at < last && !found(self) {
            self.at += 1;
        }
        self
    }

    pub fn line_end(self) -> Self {
        self.until(usize::MAX, Self::ends_line)
    }

    /// What the quote that opens here encloses. One that is left open was cut off, and runs to the end of its line.
    pub fn quoted(self, limit: usize) -> Option<Word<'a>> {
        let start = self.one(QUOTE)?;
        let mut end = start;
        while end.at - start.at < limit && !matches!(end.peek(), 0 | b'\n' | b'\r') && end.peek() != self.peek() {
            end = end.step(if end.peek() == b'\\' { 2 } else { 1 });
        }
        Some(Word { start, end })
    }

    /// Past the bracket that closes the one that opens here, on this line.
    pub fn bracketed(self, limit: usize) -> Option<Self> {
        let (open, close) = match self.peek() {
            b'(' => (b'(', b')'),
            b'[' => (b'[', b']'),
            b'{' => (b'{', b'}'),
            _ => return None,
        };
        let mut depth = 0;
        let length = self.rest().iter().take(limit).take_while(|&&byte| byte != b'\n').position(|&byte| {
            depth += i32::from(byte == open) - i32::from(byte == close);
            depth == 0
        })?;
        Some(self.step(length + 1))
    }

    /// Past a marker such as `[path]`, which an earlier pass left.
    pub fn marker(self) -> Option<Self> {
        let name = self.literal("[")?;
        Kind::ALL.iter().find_map(|kind| name.literal(kind.name())?.literal("]"))
    }
}

// Hundreds of steps share these two loops, which keeps the module small.
#[inline(never)]
fn run_after(text: &[u8], at: usize, limit: usize, class: &Class) -> usize {
    class.run_after(text, at, limit)
}

#[inline(never)]
fn run_before(text: &[u8], at: usize, limit: usize, class: &Class) -> usize {
    class.run_before(text, at, limit)
}

/// A stretch of a text that knows what surrounds it.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub start: Cursor<'a>,
    pub end: Cursor<'a>,
}

impl<'a> Word<'a> {
    pub fn text(self) -> &'a [u8] {
        self.start.to(self.end)
    }

    pub fn len(self) -> usize {
        self.end.at.saturating_sub(self.start.at)
    }

    pub fn is(self, word: &str) -> bool {
        self.text().eq_ignore_ascii_case(word.as_bytes())
    }

    pub fn trim(self, class: &Class) -> Self {
        Word { end: self.end.trim(self.start, class), ..self }
    }
}
