//! Finds where a string or a container ends, many bytes at a time.

use wide::u8x16;

/// The 16 bytes at `at`, padded with zeros past the end.
#[inline(always)]
pub fn lane(bytes: &[u8], at: usize) -> u8x16 {
    match bytes.get(at..).and_then(<[u8]>::first_chunk::<16>) {
        Some(chunk) => u8x16::from_array(*chunk),
        None => last_lane(bytes, at),
    }
}

/// Shifts the text's last 16 bytes into place, since a short copy costs a call out of WebAssembly.
#[inline(never)]
fn last_lane(bytes: &[u8], at: usize) -> u8x16 {
    const PLACES: u8x16 = u8x16::from_array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
    let rest = bytes.get(at..).unwrap_or_default();
    match bytes.last_chunk::<16>() {
        Some(last) => u8x16::from_array(*last).shuffle_zeroing(PLACES + u8x16::splat(16 - rest.len() as u8)),
        None => {
            let (low, high) = rest.split_at(rest.len().min(8));
            wide::bytemuck::cast([word(low), word(high)])
        }
    }
}

/// Up to eight bytes as a number in memory order, from two loads that may overlap.
#[inline(always)]
fn word(bytes: &[u8]) -> u64 {
    let word = match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(first), Some(last)) => {
            u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << (8 * (bytes.len() - 4))
        }
        _ => bytes.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte)),
    };
    word.to_le()
}

/// A bit for each byte of `lane` that equals `byte`.
#[inline(always)]
pub fn positions(lane: u8x16, byte: u8) -> u32 {
    lane.simd_eq(u8x16::splat(byte)).to_bitmask()
}

/// 64 bytes of text.
struct Block([u8x16; 4]);

impl Block {
    #[inline(always)]
    fn at(bytes: &[u8], at: usize) -> Self {
        match bytes.get(at..).and_then(<[u8]>::first_chunk::<64>) {
            Some(whole) => Self([lane(whole, 0), lane(whole, 16), lane(whole, 32), lane(whole, 48)]),
            None => Self([lane(bytes, at), lane(bytes, at + 16), lane(bytes, at + 32), lane(bytes, at + 48)]),
        }
    }

    /// A bit for each byte that equals `byte` once the bits of `ignoring` are set in it.
    #[inline(always)]
    fn positions(&self, byte: u8, ignoring: u8) -> u64 {
        let of = |index: usize| u64::from(positions(self.0[index] | u8x16::splat(ignoring), byte)) << (16 * index);
        of(0) | of(1) | of(2) | of(3)
    }

    /// The quotes that no backslash escapes. `carry` is 1 when the block's first byte is escaped.
    #[inline(always)]
    fn bare_quotes(&self, carry: &mut u64) -> u64 {
        const ODD_BITS: u64 = 0xAAAA_AAAA_AAAA_AAAA;
        let backslashes = self.positions(b'\\', 0);
        // The subtraction borrows along each run, marking every other backslash and the byte after an odd run.
        let runs = backslashes & !*carry;
        let marks = (runs << 1 | ODD_BITS).wrapping_sub(runs) ^ ODD_BITS;
        let escaped = marks ^ (backslashes | *carry);
        *carry = (marks & backslashes) >> 63;
        self.positions(b'"', 0) & !escaped
    }
}

/// The offset just past the closing quote of the string whose text starts at `from`.
#[inline]
pub fn string_end(bytes: &[u8], mut from: usize) -> Option<usize> {
    while from < bytes.len() {
        let lane = lane(bytes, from);
        let (quotes, backslashes) = (positions(lane, b'"'), positions(lane, b'\\'));
        if quotes.trailing_zeros() < backslashes.trailing_zeros() {
            return Some(from + quotes.trailing_zeros() as usize + 1);
        } else if backslashes != 0 {
            return escaped_string_end(bytes, from);
        }
        from += 16;
    }
    None
}

fn escaped_string_end(bytes: &[u8], mut from: usize) -> Option<usize> {
    let mut carry = 0;
    while from < bytes.len() {
        let quotes = Block::at(bytes, from).bare_quotes(&mut carry);
        if quotes != 0 {
            return Some(from + quotes.trailing_zeros() as usize + 1);
        }
        from += 64;
    }
    None
}

/// Why a container has no end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Broken,
    TooDeep,
}

/// The offset just past the bracket that closes the container in which `from` lies, `level` deep.
pub fn container_end(bytes: &[u8], mut from: usize, level: u32, max_depth: u32) -> Result<usize, Flaw> {
    let (mut depth, mut carry, mut in_string) = (level, 0, 0);
    while from < bytes.len() {
        let block = Block::at(bytes, from);
        let quoted = prefix_parity(block.bare_quotes(&mut carry)) ^ in_string;
        in_string = (quoted.cast_signed() >> 63).cast_unsigned();
        // Square and curly brackets differ in one bit.
        let opens = block.positions(b'{', 0x20) & !quoted;
        let closes = block.positions(b'}', 0x20) & !quoted;
        if depth >= level + closes.count_ones() && depth + opens.count_ones() <= max_depth {
            depth = depth + opens.count_ones() - closes.count_ones();
        } else {
            let mut brackets = opens | closes;
            while brackets != 0 {
                let bit = brackets.trailing_zeros();
                depth = if opens >> bit & 1 == 1 { depth + 1 } else { depth - 1 };
                if depth < level {
                    return Ok(from + bit as usize + 1);
                } else if depth > max_depth {
                    return Err(Flaw::TooDeep);
                }
                brackets &= brackets - 1;
            }
        }
        from += 64;
    }
    Err(Flaw::Broken)
}

/// Each bit becomes the parity of the bits up to it: set between an opening and a closing quote.
#[inline(always)]
fn prefix_parity(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
}

/// Whether `byte` occurs in a text that is most often short.
#[inline]
pub fn contains(bytes: &[u8], byte: u8) -> bool {
    (0..bytes.len()).step_by(16).any(|at| positions(lane(bytes, at), byte) != 0)
}
