//! The sets of bytes that the rules share.

pub use errwarden_lanes::Class;

pub const DIGIT: &Class = &Class::of("0123456789");
pub const HEX: &Class = &DIGIT.plus("abcdefABCDEF");
pub const LOWER: &Class = &Class::of("abcdefghijklmnopqrstuvwxyz");
pub const UPPER: &Class = &Class::of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
pub const LETTER: &Class = &LOWER.span(b'A', b'Z');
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
