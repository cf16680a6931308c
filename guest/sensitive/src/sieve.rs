//! Tells from a few samples that a text holds none of some needles, as nearly every text does not.

use crate::bloom::Bloom;

/// The bytes in a sample.
const WIDTH: usize = size_of::<u64>();
/// A longer one would cost more to prepare than it saves on most texts.
const LONGEST_STRIDE: usize = 24;

/// A needle that occurs covers one of the samples, which then equals one of the pieces near its start.
pub struct Sieve {
    stride: usize,
    pieces: Bloom,
}

impl Sieve {
    /// `None` when the shortest needle is too short to cover a sample.
    pub fn new<'n>(needles: impl ExactSizeIterator<Item = &'n [u8]>, shortest: usize) -> Option<Self> {
        let stride = LONGEST_STRIDE.min(shortest.checked_sub(WIDTH)? + 1);
        // Each false claim costs a look at all the pieces, so it gets room to spare.
        let mut pieces = Bloom::with_room_for(2 * needles.len() * stride);
        needles.for_each(|needle| pieces_of(needle, stride).for_each(|piece| pieces.insert(piece)));
        Some(Self { stride, pieces })
    }

    /// `needles` are those that it was made from.
    pub fn may_hold_one<'n>(&self, needles: impl Iterator<Item = &'n [u8]> + Clone, text: &[u8]) -> bool {
        let mut rest = text;
        std::iter::from_fn(|| self.next_claimed(&mut rest)).any(|sample| self.is_piece(needles.clone(), sample))
    }

    /// A loop with no call in it keeps all that it needs in registers.
    #[inline(never)]
    fn next_claimed(&self, text: &mut &[u8]) -> Option<u64> {
        let mut at = 0;
        loop {
            let sample = u64::from_le_bytes(*text.get(at..)?.first_chunk()?);
            at += self.stride;
            if self.pieces.may_contain(sample) {
                *text = text.get(at..).unwrap_or_default();
                return Some(sample);
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn is_piece<'n>(&self, mut needles: impl Iterator<Item = &'n [u8]>, sample: u64) -> bool {
        needles.any(|needle| pieces_of(needle, self.stride).any(|piece| piece == sample))
    }
}

fn pieces_of(needle: &[u8], count: usize) -> impl Iterator<Item = u64> {
    needle[..count + WIDTH - 1].array_windows().map(|piece| u64::from_le_bytes(*piece))
}
