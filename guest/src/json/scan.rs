//! Finds where a string or a container ends, many bytes at a time.

use errwarden_lanes::{Lane, lane, positions};

/// 64 bytes of text.
struct Block<'a>(&'a [[u8; 16]; 4]);

/// Room for the last block of a text, which is padded.
type Spare = Option<[[u8; 16]; 4]>;

impl<'a> Block<'a> {
    #[inline(always)]
    fn at(bytes: &'a [u8], at: usize, spare: &'a mut Spare) -> Self {
        Self(bytes[at..].as_chunks().0.first_chunk().unwrap_or_else(|| Self::last(bytes, at, spare)))
    }

    #[inline(never)]
    fn last(bytes: &[u8], at: usize, spare: &'a mut Spare) -> &'a [[u8; 16]; 4] {
        let padded = |offset| lane(bytes, at + offset).to_array();
        spare.insert([padded(0), padded(16), padded(32), padded(48)])
    }

    /// A bit for each byte that equals `byte` once the bits of `ignoring` are set in it.
    #[inline(always)]
    fn positions(&self, byte: u8, ignoring: u8) -> u64 {
        let lane = |index: usize| Lane::from_array(self.0[index]) | Lane::splat(ignoring);
        let of = |index: usize| u64::from(positions(lane(index), byte)) << (16 * index);
        of(0) | of(1) | of(2) | of(3)
    }

    #[inline(always)]
    fn has(&self, byte: u8) -> bool {
        let of = |index: usize| Lane::from_array(self.0[index]).simd_eq(Lane::splat(byte));
        (of(0) | of(1) | of(2) | of(3)).any()
    }

    /// The quotes that no backslash escapes. `carry` is 1 when the block's first byte is escaped.
    #[inline(always)]
    fn bare_quotes(&self, carry: &mut u64) -> u64 {
        const ODD_BITS: u64 = 0xAAAA_AAAA_AAAA_AAAA;
        let quotes = self.positions(b'"', 0);
        let has_nothing_to_escape = quotes == 0 && self.0[3][15] != b'\\';
        let has_no_escapes = || *carry == 0 && !self.has(b'\\');
        if has_nothing_to_escape || has_no_escapes() {
            *carry = 0;
            return quotes;
        }
        let backslashes = self.positions(b'\\', 0);
        // The subtraction borrows along each run, marking every other backslash and the byte after an odd run.
        let runs = backslashes & !*carry;
        let marks = (runs << 1 | ODD_BITS).wrapping_sub(runs) ^ ODD_BITS;
        let escaped = marks ^ (backslashes | *carry);
        *carry = (marks & backslashes) >> 63;
        quotes & !escaped
    }
}

/// Where a string ends.
pub struct StringEnd {
    /// Just past the closing quote.
    pub at: usize,
    pub has_escapes: bool,
}

/// The end of the string whose text starts at `from`.
#[inline(always)]
pub fn string_end(bytes: &[u8], from: usize) -> Option<StringEnd> {
    let first = bytes.get(from..).and_then(<[u8]>::first_chunk).map(|first| Lane::from_array(*first));
    match first.map(|first| (positions(first, b'"').trailing_zeros(), positions(first, b'\\').trailing_zeros())) {
        Some((quote, backslash)) if quote < backslash => {
            Some(StringEnd { at: from + quote as usize + 1, has_escapes: false })
        }
        _ => far_string_end(bytes, from),
    }
}

#[inline(never)]
fn far_string_end(bytes: &[u8], mut from: usize) -> Option<StringEnd> {
    while from < bytes.len() {
        let lane = lane(bytes, from);
        let (quotes, backslashes) = (positions(lane, b'"'), positions(lane, b'\\'));
        if quotes.trailing_zeros() < backslashes.trailing_zeros() {
            return Some(StringEnd { at: from + quotes.trailing_zeros() as usize + 1, has_escapes: false });
        } else if backslashes != 0 {
            return Some(StringEnd { at: escaped_string_end(bytes, from)?, has_escapes: true });
        }
        from += 16;
    }
    None
}

#[inline(never)]
fn escaped_string_end(bytes: &[u8], mut from: usize) -> Option<usize> {
    let (mut carry, mut spare) = (0, None);
    while from < bytes.len() {
        let quotes = Block::at(bytes, from, &mut spare).bare_quotes(&mut carry);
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
    let (mut depth, mut carry, mut in_string, mut spare) = (level, 0, 0, None);
    while from < bytes.len() {
        let block = Block::at(bytes, from, &mut spare);
        let quotes = block.bare_quotes(&mut carry);
        if quotes == 0 && in_string != 0 {
            from += 64;
            continue;
        }
        let quoted = prefix_parity(quotes) ^ in_string;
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
