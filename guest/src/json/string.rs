//! Turns a JSON string into its text.

use std::num::NonZero;

use bumpalo::Bump;
use errwarden_lanes::{lane, positions};

/// The text of `raw`, which starts with a quote. A broken escape stays as it is.
#[inline(never)]
pub fn unquote<'a>(raw: &'a str, arena: &'a Bump) -> &'a str {
    let inside = raw.get(1..).unwrap_or_default();
    let inside = inside.strip_suffix('"').unwrap_or(inside);
    let has_escapes = (0..inside.len()).step_by(16).any(|at| positions(lane(raw.as_bytes(), 1 + at), b'\\') != 0);
    if has_escapes { unescape(inside.as_bytes(), arena) } else { inside }
}

#[inline(never)]
fn unescape<'a>(from: &[u8], arena: &'a Bump) -> &'a str {
    // Whole lanes are copied and then partly overwritten, hence the spare room.
    let to = arena.alloc_slice_fill_copy(from.len() + 20, 0);
    let (mut read, mut written) = (0, 0);
    while read < from.len()
        && let Some(room) = to.get_mut(written..).and_then(<[u8]>::first_chunk_mut::<20>)
    {
        let lane = lane(from, read);
        room[..16].copy_from_slice(&lane.to_array());
        let Some(backslashes) = NonZero::new(positions(lane, b'\\')) else {
            (read, written) = (read + 16, written + 16);
            continue;
        };
        let plain = backslashes.trailing_zeros() as usize;
        let (used, made) = match from.get(read + plain + 1).map(|letter| MEANINGS[usize::from(*letter)]) {
            Some(0) | None => match unicode_escape(&from[read + plain + 1..]) {
                Some((letter, length)) => (1 + length, letter.encode_utf8(&mut room[plain..]).len()),
                None => (1, 1),
            },
            Some(meaning) => {
                room[plain] = meaning;
                (2, 1)
            }
        };
        (read, written) = (read + plain + used, written + plain + made);
    }
    // The last lane ran past the end by as much in both.
    simdutf8::basic::from_utf8(&to[..written - read.saturating_sub(from.len())]).unwrap_or_default()
}

/// What each letter stands for after a backslash, or zero.
static MEANINGS: [u8; 256] = {
    let (letters, meant) = (br#"nrtbf"\/'"#, b"\n\r\t\x08\x0c\"\\/'");
    let (mut meanings, mut place) = ([0; 256], 0);
    while place < letters.len() {
        meanings[letters[place] as usize] = meant[place];
        place += 1;
    }
    meanings
};

fn unicode_escape(rest: &[u8]) -> Option<(char, usize)> {
    let unit =
        |digits: &[u8]| digits.iter().try_fold(0, |sum, it| Some(sum << 4 | char::from(*it).to_digit(16)? as u16));
    let first = unit(rest.strip_prefix(b"u")?.get(..4)?)?;
    let second = rest.get(5..11).and_then(|next| unit(next.strip_prefix(b"\\u")?));
    let letter = char::decode_utf16([first].into_iter().chain(second)).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((letter, if letter.len_utf16() == 2 { 11 } else { 5 }))
}
