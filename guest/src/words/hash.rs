//! Hashes by which words and codes are compared.

use errwarden_lanes::{Lane, lane, lower_case, positions};
use wide::bytemuck::cast;

const SEED: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x100_0000_01b3;

/// Takes in 16 bytes, of which those past the end of the word are zero.
const fn mix(hash: u64, [low, high]: [u64; 2]) -> u64 {
    let hash = (hash ^ low).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (hash ^ hash >> 32 ^ high).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

/// The hash of a word of up to 16 bytes, in lower case and without apostrophes, while compiling.
pub const fn of_known(word: &str) -> u64 {
    let mut padded = [[0; 8]; 2];
    padded.as_flattened_mut().split_at_mut(word.len()).0.copy_from_slice(word.as_bytes());
    mix(SEED, [u64::from_ne_bytes(padded[0]), u64::from_ne_bytes(padded[1])])
}

/// The hash of a word that fits in a lane and has no apostrophe.
#[inline(always)]
pub fn of_lane(word: Lane) -> u64 {
    mix(SEED, cast(lower_case(word)))
}

/// The hash of a word. ASCII letter case and apostrophes do not count.
#[inline(never)]
pub fn of_word(word: &str) -> u64 {
    match lane(word.as_bytes(), 0) {
        whole if word.len() <= 16 && positions(whole, b'\'') == 0 => of_lane(whole),
        _ => of_bytes(word.bytes().filter(|byte| *byte != b'\'')),
    }
}

#[inline(never)]
fn of_bytes(bytes: impl Iterator<Item = u8>) -> u64 {
    let (mut hash, mut block, mut filled) = (SEED, [0; 16], 0);
    let take_in = |hash, block| mix(hash, cast(lower_case(Lane::from_array(block))));
    for byte in bytes {
        if filled == block.len() {
            // One more round spreads the last bytes, which a byte of the next block could otherwise cancel.
            (hash, block, filled) = (mix(take_in(hash, block), [0; 2]), [0; 16], 0);
        }
        (block[filled], filled) = (byte, filled + 1);
    }
    take_in(hash, block)
}

/// The hash of a whole code. `RATE_LIMITED`, `rateLimited` and `rate-limited` are one code.
///
/// Unlike a word, a code can hold a NUL, which a lane could not tell from its padding.
pub fn of_code(code: &str) -> u64 {
    let counts = |(index, byte): &(usize, u8)| *index == 0 || !matches!(byte, b'_' | b'-' | b' ');
    let take_in = |hash: u64, (_, byte): (_, u8)| (hash ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(FNV_PRIME);
    code.bytes().enumerate().filter(counts).fold(SEED, take_in)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_way_to_hash_a_word_agrees() {
        for known in ["a", "dont", "milliseconds", "sixteen_letters_"] {
            let (start, end) = known.split_at(1);
            let spellings = [known.to_owned(), known.to_uppercase(), format!("{start}'{end}")];
            assert_eq!(spellings.map(|word| of_word(&word)), [of_known(known); 3]);
        }
    }

    #[test]
    fn each_byte_of_a_long_word_counts() {
        let changed = |length, at| (0..length).map(|place| if place == at { 'b' } else { 'a' }).collect::<String>();
        let words: Vec<_> = (1..50).flat_map(|length| (0..=length).map(move |at| changed(length, at))).collect();
        assert_eq!(words.iter().map(|word| of_word(word)).collect::<HashSet<_>>().len(), words.len());
    }
}
