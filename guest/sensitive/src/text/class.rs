//! Sets of bytes.

/// A set of bytes.
pub struct Class([bool; 256]);

impl Class {
    pub const fn of(members: &str) -> Class {
        Class([false; 256]).plus(members)
    }

    pub const fn plus(&self, members: &str) -> Class {
        self.set(members, true)
    }

    pub const fn minus(&self, members: &str) -> Class {
        self.set(members, false)
    }

    const fn span(&self, mut first: usize, last: usize) -> Class {
        let mut table = self.0;
        while first <= last {
            table[first] = true;
            first += 1;
        }
        Class(table)
    }

    const fn set(&self, members: &str, value: bool) -> Class {
        let (mut table, mut members) = (self.0, members.as_bytes());
        while let [member, rest @ ..] = members {
            table[*member as usize] = value;
            members = rest;
        }
        Class(table)
    }

    pub const fn has(&self, byte: u8) -> bool {
        self.0[byte as usize]
    }

    pub fn all(&self, bytes: &[u8]) -> bool {
        bytes.iter().all(|&byte| self.has(byte))
    }

    pub fn any(&self, bytes: &[u8]) -> bool {
        bytes.iter().any(|&byte| self.has(byte))
    }

    /// How many bytes at the start belong to the set.
    pub fn leading(&self, bytes: &[u8]) -> usize {
        bytes.iter().position(|&byte| !self.has(byte)).unwrap_or(bytes.len())
    }

    /// How many bytes at the end belong to the set.
    pub fn trailing(&self, bytes: &[u8]) -> usize {
        bytes.iter().rev().position(|&byte| !self.has(byte)).unwrap_or(bytes.len())
    }

    pub fn count(&self, bytes: &[u8]) -> usize {
        bytes.iter().filter(|&&byte| self.has(byte)).count()
    }
}

pub const DIGIT: &Class = &Class::of("0123456789");
pub const HEX: &Class = &DIGIT.plus("abcdefABCDEF");
pub const LOWER: &Class = &Class::of("abcdefghijklmnopqrstuvwxyz");
pub const UPPER: &Class = &Class::of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
pub const LETTER: &Class = &LOWER.span(b'A' as usize, b'Z' as usize);
pub const ALNUM: &Class = &LETTER.plus("0123456789");
pub const IDENTIFIER: &Class = &ALNUM.plus("_");
/// Also the URL-safe base64 alphabet.
pub const LABEL: &Class = &IDENTIFIER.plus("-");
pub const DOTTED: &Class = &LABEL.plus(".");
/// Both base64 alphabets, without the padding.
pub const BASE64: &Class = &LABEL.plus("+/");
pub const PADDING: &Class = &Class::of("=");
pub const PERIOD: &Class = &Class::of(".");
pub const BLANK: &Class = &Class::of(" \t");
pub const SPACE: &Class = &BLANK.plus("\r\n");
pub const QUOTE: &Class = &Class::of("\"'`");
/// Printable ASCII but the space.
pub const GRAPHIC: &Class = &Class::of("").span(0x21, 0x7e);
/// Anything but white space and control characters.
pub const INK: &Class = &GRAPHIC.span(0x80, 0xff);
/// Anything but a line break.
pub const INLINE: &Class = &INK.plus(" \t");
/// What stands between two words of a sentence or a dump.
pub const GAP: &Class = &Class::of(" \t\"'`:=([<#,");
