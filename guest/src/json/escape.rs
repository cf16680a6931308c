//! Turns text into the inside of a JSON string.

use errwarden_lanes::{Lane, positions};
use wide::bytemuck::cast;

/// The most that the escapes of one lane take.
pub const ROOM: usize = 16 * r"\u0000".len();

/// Escapes the first `count` bytes of a lane, after which it has only zeros. Gives the bytes written.
///
/// A reply is JSON inside a string, with a quote in most lanes, so they are escaped without a branch for each.
#[inline(always)]
pub fn escape(lane: Lane, count: usize, to: &mut [u8; ROOM]) -> usize {
    let controls = positions(lane & Lane::splat(0xe0), 0) & ((1 << count) - 1);
    let quoted = (lane.simd_eq(Lane::splat(b'"')) | lane.simd_eq(Lane::splat(b'\\'))).to_bitmask();
    let escaped = quoted | controls;
    if escaped == 0 {
        to[..16].copy_from_slice(&lane.to_array());
        return count;
    }
    let letters = Lane::from_array(LETTERS).shuffle_zeroing(lane);
    let has_no_letter = letters.simd_eq(Lane::splat(0));
    if controls & has_no_letter.to_bitmask() != 0 {
        return bytewise(&lane.to_array()[..count], to);
    }
    let [first, second]: [u64; 2] = cast(lane & has_no_letter | letters);
    let (in_first, in_second) = (escaped as u8, (escaped >> 8) as u8);
    to[..16].copy_from_slice(&with_backslashes(first, in_first));
    to[8 + in_first.count_ones() as usize..][..16].copy_from_slice(&with_backslashes(second, in_second));
    count + escaped.count_ones() as usize
}

/// The letter that stands for a control character after a backslash, or zero.
const LETTERS: [u8; 16] = *b"\0\0\0\0\0\0\0\0\0tn\0\0r\0\0";

/// Eight bytes, with a backslash before each one whose bit is set.
#[inline(always)]
fn with_backslashes(bytes: u64, bits: u8) -> [u8; 16] {
    /// For each set of bits, where each byte comes from. The backslashes are at 8.
    static SOURCES: [[u8; 16]; 256] = {
        let (mut sources, mut bits) = ([[8; 16]; 256], 0);
        while bits < 256 {
            let (mut from, mut to) = (0, 0);
            while from < 8 {
                to += bits >> from & 1;
                sources[bits][to] = from;
                (from, to) = (from + 1, to + 1);
            }
            bits += 1;
        }
        sources
    };
    let lane: Lane = cast([bytes, u64::from_ne_bytes([b'\\'; 8])]);
    lane.shuffle_zeroing(Lane::from_array(SOURCES[usize::from(bits)])).to_array()
}

#[cold]
fn bytewise(bytes: &[u8], to: &mut [u8; ROOM]) -> usize {
    const HEX: &[u8; 16] = b"0123456789abcdef";
    bytes.iter().fold(0, |written, &byte| {
        let (spelling, length) = match (byte, LETTERS.get(usize::from(byte))) {
            (b'"' | b'\\', _) => ([b'\\', byte, 0, 0, 0, 0], 2),
            (0x20.., _) => ([byte; 6], 1),
            (_, Some(&letter @ 1..)) => ([b'\\', letter, 0, 0, 0, 0], 2),
            _ => ([b'\\', b'u', b'0', b'0', HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]], 6),
        };
        to[written..written + 6].copy_from_slice(&spelling);
        written + length
    })
}
