//! Turns a JSON string into its text.

use bumpalo::Bump;

use super::scan::{contains, lane, positions};

/// The text of `raw`, which starts with a quote. A broken escape stays as it is.
#[inline]
pub fn unquote<'a>(raw: &'a str, arena: &'a Bump) -> &'a str {
    let inside = raw.get(1..).unwrap_or_default();
    let inside = inside.strip_suffix('"').unwrap_or(inside);
    if !contains(inside.as_bytes(), b'\\') { inside } else { unescape(inside.as_bytes(), arena) }
}

fn unescape<'a>(from: &[u8], arena: &'a Bump) -> &'a str {
    // Whole lanes are copied and then partly overwritten, hence the spare room.
    let to = arena.alloc_slice_fill_copy(from.len() + 16, 0);
    let (mut read, mut written) = (0, 0);
    while read < from.len() {
        let lane = lane(from, read);
        to[written..written + 16].copy_from_slice(&lane.to_array());
        let plain = (positions(lane, b'\\').trailing_zeros() as usize).min(16).min(from.len() - read);
        (read, written) = (read + plain, written + plain);
        if from.get(read) == Some(&b'\\') {
            let (letter, length) = escape(&from[read + 1..]).unwrap_or(('\\', 0));
            (read, written) = (read + 1 + length, written + letter.encode_utf8(&mut to[written..]).len());
        }
    }
    simdutf8::basic::from_utf8(&to[..written]).unwrap_or_default()
}

/// What follows a backslash stands for, and its length.
#[inline]
fn escape(rest: &[u8]) -> Option<(char, usize)> {
    let letter = match rest.first()? {
        b'u' => return unicode_escape(rest),
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        same @ (b'"' | b'\\' | b'/' | b'\'') => char::from(*same),
        _ => return None,
    };
    Some((letter, 1))
}

fn unicode_escape(rest: &[u8]) -> Option<(char, usize)> {
    let unit =
        |digits: &[u8]| digits.iter().try_fold(0, |sum, it| Some(sum << 4 | char::from(*it).to_digit(16)? as u16));
    let first = unit(rest.get(1..5)?)?;
    let second = rest.get(5..11).and_then(|next| unit(next.strip_prefix(b"\\u")?));
    let letter = char::decode_utf16([first].into_iter().chain(second)).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((letter, if letter.len_utf16() == 2 { 11 } else { 5 }))
}
