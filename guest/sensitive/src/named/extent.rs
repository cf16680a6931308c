//! Where a value starts and ends.

use super::tie::Tie;
use crate::names::Role;
use crate::text::class::{ALNUM, Class, DIGIT, DOTTED, GRAPHIC, LETTER, QUOTE};
use crate::text::looks::{is_common_word, is_placeholder, is_plain_word};
use crate::text::{Cursor, Word};

/// Past what a language prints before a string: `b'`, `Some("`, `['`, `string(8) "`.
pub fn unwrapped(start: Cursor<'_>) -> Cursor<'_> {
    const OPENERS: &Class = &Class::of("([");
    let after_name = start.skip_up_to(16, LETTER);
    let sized = || after_name.literal("(")?.number()?.literal(") ");
    let wrapped = || after_name.one(OPENERS).map(|it| it.optional("b"));
    let prefixed = || start.any_of(&["b", "u", "r", "N"]);
    sized().or_else(wrapped).or_else(prefixed).filter(|it| it.sees(QUOTE)).unwrap_or(start)
}

/// A value between tags or brackets: XML, ODBC's `{x}`, Go's `[x]`, PostgreSQL's `(x)`.
pub fn enclosed(start: Cursor<'_>) -> Option<Word<'_>> {
    if start.before() == b'>' && !start.comes_after("=>") || start.comes_after("CDATA[") {
        let end =
            start.until(usize::MAX, |it| it.any_of(&["</", "]]>", "&lt;/", "\\u003"]).is_some() || it.ends_line());
        return Some(Word { start, end });
    }
    let value = Word { start: start.step(1), end: start.bracketed(256)?.step_back(1) };
    let is_structure = QUOTE.any(value.text()) || value.text().contains(&b':') || value.end.step(1).sees(ALNUM);
    (!is_structure && !is_placeholder(start.to(value.end.step(1)))).then_some(value)
}

/// A value with nothing around it. A password may hold `&`, `;` and `,`, so those end it only before another field.
pub fn bare(role: Role, tie: Tie, start: Cursor<'_>) -> Word<'_> {
    const TRAILING: &Class = &Class::of(".,;:)]}>");
    const FIELD: &Class = &DOTTED.plus("[]% ");
    if matches!(role, Role::Identity | Role::Contact | Role::Pin) {
        return grouped_number(start);
    }
    if let Some(end) = template(start) {
        return Word { start, end };
    }
    let ends_value = |it: Cursor| match it.rest() {
        [b'&' | b';' | b',', ..] if role != Role::Password => !it.starts_with("&#"),
        [b'&' | b';' | b',', ..] => matches!(it.step(1).skip_up_to(32, FIELD).peek(), b'=' | b':'),
        [b'\\', next, ..] => b"nrt\"'u\\".contains(next) || it.at == start.at,
        [b'<', next, ..] => *next == b'/' || it.starts_with("<br") || role != Role::Password,
        [b'"' | b'\'' | b'`', ..] => role != Role::Password || it.at == start.at || !it.step(1).sees(ALNUM),
        [b'[' | b'{', ..] => it.at == start.at || it.marker().is_some(),
        [0xc2..0xe0 | 0x80..0xc0, ..] => role != Role::Password,
        _ => !it.sees(GRAPHIC),
    };
    let first = Word { start, end: start.until(usize::MAX, ends_value) }.trim(TRAILING);
    match role == Role::Password && tie != Tie::Sentence && is_plain_word(first.text()) {
        true => Word { start, end: passphrase_end(first) },
        false => first,
    }
}

/// Past `<your token>`, `${TOKEN}` or `{token}`.
fn template(start: Cursor<'_>) -> Option<Cursor<'_>> {
    let angled = || start.literal("<")?.until(40, |it| it.peek() == b'>').literal(">");
    angled().or_else(|| start.optional("$").bracketed(40)).filter(|&end| is_placeholder(start.to(end)))
}

/// The end of the plain words that fill the rest of a field, or of the first alone if a sentence goes on.
fn passphrase_end(first: Word<'_>) -> Cursor<'_> {
    let mut end = first.end;
    for _ in 0..24 {
        let Some(word) = end.literal(" ").map(|next| next.word(ALNUM)) else { return end };
        if matches!(word.end.peek(), b'=' | b':') || word.len() == 0 {
            return end;
        }
        if is_common_word(word.text()) {
            break;
        }
        end = word.end;
    }
    first.end
}

/// A number or date, in groups or not, with the letters that ids have.
fn grouped_number(start: Cursor<'_>) -> Word<'_> {
    const GROUP: &Class = &DOTTED.plus("+/()");
    let mut end = start.skip_up_to(40, GROUP);
    while let Some(group) = end.literal(" ").map(|next| next.word(GROUP))
        && end.at - start.at < 32
        && group.start.sees(DIGIT)
        && (DIGIT.any(start.to(end)) || end.at - start.at == 2)
    {
        end = group.end;
    }
    Word { start, end }.trim(const { &Class::of(".)") })
}
