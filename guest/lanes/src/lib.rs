//! Searches short texts a lane of 16 bytes at a time.
//!
//! In a sandbox each call and each turn of a loop checks the deadline, so a word costs less as one lane than as a loop
//! over its bytes. `memchr` and `str` suit long texts: on a word they loop, or spend more on setting up than searching.
#![forbid(unsafe_code)]

mod class;
#[cfg(test)]
mod tests;

pub use class::Class;
pub use wide::u8x16 as Lane;

/// Each byte holds its own place.
const PLACES: Lane = Lane::from_array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);

/// The 16 bytes at `at`, padded with zeros past the end.
#[inline(always)]
pub fn lane(bytes: &[u8], at: usize) -> Lane {
    let rest = bytes.get(at..).unwrap_or_default();
    if let Some(whole) = rest.first_chunk() {
        Lane::from_array(*whole)
    } else if let Some(last) = bytes.last_chunk() {
        Lane::from_array(*last).shuffle_zeroing(PLACES + Lane::splat(16 - rest.len() as u8))
    } else {
        wide::bytemuck::cast(short(rest).map(u64::to_le))
    }
}

/// Fewer than 16 bytes, from loads that may overlap. A copy of unknown length would be a call out of WebAssembly.
#[inline(always)]
fn short(bytes: &[u8]) -> [u64; 2] {
    let length = bytes.len();
    if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        [u64::from_le_bytes(*first), u64::from_le_bytes(*last) >> 8 >> (8 * (15 - length))]
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        [u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << (8 * (length - 4)), 0]
    } else if length > 0 {
        let placed = |at: usize| u64::from(bytes[at]) << (8 * at);
        [placed(0) | placed(length / 2) | placed(length - 1), 0]
    } else {
        [0, 0]
    }
}

/// The first `length` bytes of a lane, and zeros after them.
#[inline(always)]
pub fn first(lane: Lane, length: usize) -> Lane {
    lane & PLACES.simd_lt(Lane::splat(length.min(16) as u8))
}

/// A lane with its ASCII letters in lower case.
#[inline(always)]
pub fn lower_case(lane: Lane) -> Lane {
    lane | (lane - Lane::splat(b'A')).simd_lt(Lane::splat(26)) & Lane::splat(0x20)
}

/// A bit for each byte of `lane` that equals `byte`.
#[inline(always)]
pub fn positions(lane: Lane, byte: u8) -> u32 {
    lane.simd_eq(Lane::splat(byte)).to_bitmask()
}

/// Where `literal` first occurs. The time can grow with both lengths, so the literal must not come from a call.
#[inline(never)]
pub fn find(text: &str, literal: &str) -> Option<usize> {
    let (text, literal) = (text.as_bytes(), literal.as_bytes());
    let Some(&initial) = literal.first() else { return Some(0) };
    let mut at = 0;
    while at < text.len() {
        let mut starts = positions(lane(text, at), initial);
        while starts != 0 {
            let start = at + starts.trailing_zeros() as usize;
            if text.get(start..start + literal.len()).is_some_and(|found| literal.len() == 1 || found == literal) {
                return Some(start);
            }
            starts &= starts - 1;
        }
        at += 16;
    }
    None
}

/// Whether `literal` occurs.
#[inline]
pub fn contains(text: &str, literal: &str) -> bool {
    find(text, literal).is_some()
}

/// What stands before and after the first `literal`.
#[inline]
pub fn split_once<'t>(text: &'t str, literal: &str) -> Option<(&'t str, &'t str)> {
    let (before, rest) = text.split_at_checked(find(text, literal)?)?;
    Some((before, rest.get(literal.len()..)?))
}

/// What stands before the first `literal`, or else the whole text.
#[inline]
pub fn before<'t>(text: &'t str, literal: &str) -> &'t str {
    find(text, literal).and_then(|end| text.get(..end)).unwrap_or(text)
}
