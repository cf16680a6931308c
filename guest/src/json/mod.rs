//! A view of JSON that borrows from its text.
//!
//! A `serde_json::Value` would round numbers, reorder keys and refuse a body that was cut off, and it
//! would build a tree of a large success only to learn that it is one. This view keeps each value's own
//! bytes, reads as far as the text makes sense, and looks inside a container only when asked.

mod escape;
mod parse;
mod scan;
mod string;
mod write;

use bumpalo::Bump;

pub use self::parse::{Document, Entries, Items, MAX_DEPTH, strings_in};
pub use self::write::Writer;

/// One value, as it stands in the text.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    raw: &'a str,
    /// An object's first members, where they were read on the way.
    members: Option<&'a [Member<'a>]>,
    arena: &'a Bump,
}

/// A member of an object.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub key: &'a str,
    /// The key as it stands in the text, with its quotes.
    pub raw_key: &'a str,
    pub value: Json<'a>,
}

impl<'a> Json<'a> {
    pub fn raw(self) -> &'a str {
        self.raw
    }

    pub fn is_object(self) -> bool {
        self.raw.starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.raw.starts_with('[')
    }

    pub fn is_string(self) -> bool {
        self.raw.starts_with('"')
    }

    pub fn is_null(self) -> bool {
        self.raw == "null"
    }

    /// False for `null`, `false`, zero and whatever is empty: the ways to write "no error".
    pub fn is_something(self) -> bool {
        match self.raw.as_bytes() {
            [b'{' | b'[', inside @ ..] => !matches!(inside.trim_ascii_start(), [] | [b'}' | b']', ..]),
            _ => !matches!(self.raw, "null" | "false" | "0" | "0.0" | "\"\"" | "\"0\""),
        }
    }

    pub fn as_bool(self) -> Option<bool> {
        match self.raw {
            "true" => Some(true),
            "false" => Some(false),
            _ => None,
        }
    }

    pub fn as_str(self) -> Option<&'a str> {
        self.is_string().then(|| string::unquote(self.raw, self.arena))
    }

    /// A string's text, or the spelling of a number or a boolean.
    pub fn as_text(self) -> Option<&'a str> {
        self.as_str().or((!self.is_object() && !self.is_array() && !self.is_null()).then_some(self.raw))
    }

    /// The members by which an object is recognized: all of them, unless it is very wide.
    pub fn members(self) -> &'a [Member<'a>] {
        match self.members {
            Some(members) => members,
            None if self.is_object() => {
                Document::parse(self.raw, self.arena).and_then(|it| it.root.members).unwrap_or(&[])
            }
            None => &[],
        }
    }

    /// Every member of an object, read on the fly.
    pub fn entries(self) -> Entries<'a> {
        Entries::of(self)
    }

    /// Every item of an array, read on the fly.
    pub fn items(self) -> Items<'a> {
        Items::of(self)
    }

    /// The same value, ready for repeated look-ups.
    pub fn opened(self) -> Self {
        Self { members: Some(self.members()), ..self }
    }

    /// The same value with other scratch memory, so that a walk over many need not fill the call's.
    pub fn using<'s>(self, scratch: &'s Bump) -> Json<'s>
    where
        'a: 's,
    {
        Json { arena: scratch, ..self }
    }

    /// As in most parsers, the last of several members with one key counts.
    pub fn get(self, key: &str) -> Option<Self> {
        self.members().iter().rev().find(|member| member.key == key).map(|member| member.value)
    }

    /// The text under `key`.
    pub fn text(self, key: &str) -> Option<&'a str> {
        self.get(key)?.as_text()
    }
}

/// Whether `text` is one well-formed JSON value, which the view does not check.
pub fn is_valid(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

/// Where `part`, a slice of `whole`, lies in it.
pub fn range_in(whole: &str, part: &str) -> std::ops::Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

#[cfg(test)]
mod tests;
