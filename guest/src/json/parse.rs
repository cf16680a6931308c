//! Splits JSON text into values.

use bumpalo::Bump;
use bumpalo::collections::Vec;
use errwarden_lanes::Class;

use super::scan::{Flaw, container_end, string_end};
use super::{Json, Member, string};

/// How deep JSON may nest.
pub const MAX_DEPTH: u32 = 128;
/// An object wider than this is a table of data, and its other members are not needed to recognize it.
const MAX_MEMBERS: usize = 128;
/// Objects inside objects are read on the way, so that a large reply is crossed once. This many are.
const MAX_OPENED: u32 = 16;
const SPACE: &Class = &Class::of(" \n\r\t");
const SCALAR: &Class = &Class::of("-+.").span(b'0', b'9').span(b'a', b'z').span(b'A', b'Z');

/// A text that starts as JSON.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub root: Json<'a>,
    flaw: Option<Flaw>,
    trailing: bool,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str, arena: &'a Bump) -> Option<Self> {
        Self::parse_to_depth(text, arena, MAX_DEPTH)
    }

    pub fn parse_to_depth(text: &'a str, arena: &'a Bump, max_depth: u32) -> Option<Self> {
        Parser { text, at: 0, arena, may_open: MAX_OPENED, max_depth, flaw: None }.document()
    }

    /// The same, for a text that starts as an object or a list, and not as a sentence in brackets.
    pub fn parse_container(text: &'a str, arena: &'a Bump) -> Option<Self> {
        starts_as_container(text).then(|| Self::parse(text, arena))?
    }

    /// The same without reading any object on the way, for a text that will only be walked.
    pub fn scan_container(text: &'a str, arena: &'a Bump) -> Option<Self> {
        starts_as_container(text)
            .then(|| Parser { text, at: 0, arena, may_open: 0, max_depth: MAX_DEPTH, flaw: None }.document())?
    }

    /// Nothing is missing, and nothing follows.
    pub fn is_whole(self) -> bool {
        self.flaw.is_none() && !self.trailing
    }

    pub fn has_trailing_text(self) -> bool {
        self.trailing
    }

    pub fn is_too_deep(self) -> bool {
        self.flaw == Some(Flaw::TooDeep)
    }
}

fn starts_as_container(text: &str) -> bool {
    let Some((first, rest)) = text.trim_ascii_start().as_bytes().split_first() else { return false };
    matches!((first, rest.trim_ascii_start()), (b'{', [b'"' | b'}', ..]) | (b'[', [b'"' | b'{' | b'[' | b']', ..]))
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    arena: &'a Bump,
    may_open: u32,
    max_depth: u32,
    flaw: Option<Flaw>,
}

impl<'a> Parser<'a> {
    /// A parser of what `container` holds, or of nothing when it does not start with `bracket`.
    fn inside(container: Json<'a>, bracket: char) -> Self {
        let text = container.raw.strip_prefix(bracket).unwrap_or_default();
        Self { text, at: 0, arena: container.arena, may_open: 0, max_depth: MAX_DEPTH, flaw: None }
    }

    #[inline(never)]
    fn document(mut self) -> Option<Document<'a>> {
        let root = self.value(0)?;
        Some(Document { root, flaw: self.flaw, trailing: self.peek().is_some() })
    }

    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        match *self.text.as_bytes().get(self.at)? {
            ..=b' ' => self.peek_past_space(),
            byte => Some(byte),
        }
    }

    #[inline(never)]
    fn peek_past_space(&mut self) -> Option<u8> {
        let rest = &self.text.as_bytes()[self.at..];
        self.at += if let [b' ', b'!'..=b'~', ..] = rest { 1 } else { SPACE.leading(rest) };
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Moves to `end`. After a flaw, the value takes the rest of the text.
    #[inline]
    fn advance(&mut self, end: Result<usize, Flaw>) {
        self.flaw = self.flaw.or(end.err());
        self.at = end.unwrap_or(self.text.len());
    }

    #[inline(always)]
    fn value(&mut self, level: u32) -> Option<Json<'a>> {
        let (first, start, bytes) = (self.peek()?, self.at, self.text.as_bytes());
        let mut members = None;
        match first {
            b'"' => self.advance(string_end(bytes, start + 1).map(|end| end.at).ok_or(Flaw::Broken)),
            b'{' if self.may_open > 0 => members = Some(self.object(level + 1)),
            b'{' | b'[' => self.advance(container_end(bytes, start + 1, level + 1, self.max_depth)),
            _ => self.at += SCALAR.run_after(bytes, start, usize::MAX),
        }
        let raw = self.text.get(start..self.at).filter(|raw| !raw.is_empty())?;
        Some(Json { raw, members, arena: self.arena })
    }

    #[inline(never)]
    fn object(&mut self, level: u32) -> &'a [Member<'a>] {
        (self.at, self.may_open) = (self.at + 1, self.may_open - 1);
        let mut members = Vec::with_capacity_in(8, self.arena);
        while members.len() < MAX_MEMBERS
            && let Some(member) = self.member(level)
        {
            members.push(member);
        }
        if !self.eat(b'}') {
            self.flaw = self.flaw.or((members.len() < MAX_MEMBERS).then_some(Flaw::Broken));
            self.advance(container_end(self.text.as_bytes(), self.at, level, self.max_depth));
        }
        members.into_bump_slice()
    }

    #[inline(always)]
    fn member(&mut self, level: u32) -> Option<Member<'a>> {
        let start = self.peek().filter(|first| *first == b'"').map(|_| self.at)?;
        let member = self.key_and_value(start, level);
        let is_followed = if self.eat(b',') { self.peek() == Some(b'"') } else { self.peek() == Some(b'}') };
        if member.is_none() || !is_followed {
            self.flaw = self.flaw.or(Some(Flaw::Broken));
        }
        member.filter(|_| is_followed || self.is_between_values())
    }

    /// If not, a stray quote has ended the last value early, and what was read of it may be half of a secret.
    fn is_between_values(&mut self) -> bool {
        matches!(self.peek(), None | Some(b'}' | b']'))
    }

    #[inline(always)]
    fn key_and_value(&mut self, start: usize, level: u32) -> Option<Member<'a>> {
        let end = string_end(self.text.as_bytes(), start + 1)?;
        self.at = end.at;
        let raw_key = self.text.get(start..self.at)?;
        let key = if end.has_escapes {
            string::unquote(raw_key, self.arena)
        } else {
            self.text.get(start + 1..end.at - 1)?
        };
        if self.eat(b':') { Some(Member { key, raw_key, value: self.value(level)? }) } else { None }
    }
}

/// The members of an object.
pub struct Entries<'a>(Parser<'a>);

impl<'a> Entries<'a> {
    pub(super) fn of(object: Json<'a>) -> Self {
        Self(Parser::inside(object, '{'))
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = Member<'a>;

    #[inline(never)]
    fn next(&mut self) -> Option<Member<'a>> {
        self.0.member(1)
    }
}

/// The items of an array.
pub struct Items<'a>(Parser<'a>);

impl<'a> Items<'a> {
    pub(super) fn of(array: Json<'a>) -> Self {
        Self(Parser::inside(array, '['))
    }

    /// The next item, ready for repeated look-ups.
    pub fn next_opened(&mut self) -> Option<Json<'a>> {
        self.0.may_open = MAX_OPENED;
        let item = self.next();
        self.0.may_open = 0;
        item
    }

    /// The first `most` items, each ready for repeated look-ups.
    pub fn opened(mut self, most: usize) -> impl Iterator<Item = Json<'a>> {
        std::iter::from_fn(move || self.next_opened()).take(most)
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = Json<'a>;

    #[inline(never)]
    fn next(&mut self) -> Option<Json<'a>> {
        let item = self.0.value(1)?;
        (self.0.eat(b',') || self.0.is_between_values()).then_some(item)
    }
}

/// Every string of a text, keys included, whatever its structure.
pub fn strings_in<'a>(text: &'a str, arena: &'a Bump) -> impl Iterator<Item = &'a str> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + memchr::memchr(b'"', &text.as_bytes()[end..])?;
        end = string_end(text.as_bytes(), start + 1)?.at;
        Some(string::unquote(text.get(start..end)?, arena))
    })
}
