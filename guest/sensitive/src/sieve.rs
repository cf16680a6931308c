//! Tells from a few samples that a text holds none of some needles, as nearly every text does not.

/// The bytes in a sample.
const WIDTH: usize = 8;
/// A longer one would cost more to prepare than it saves on most texts.
const LONGEST_STRIDE: usize = 24;

type Piece = [u8; WIDTH];

/// A needle that occurs covers one of the samples, which then equals one of the pieces near its start.
pub struct Sieve {
    stride: usize,
    /// Two bits for each piece.
    bits: [u64; 64],
}

impl Sieve {
    /// `None` when the shortest needle is too short to cover a sample.
    pub fn new(needles: &[Vec<u8>], shortest: usize) -> Option<Box<Self>> {
        let mut sieve = Box::new(Self { stride: LONGEST_STRIDE.min(shortest.checked_sub(WIDTH)? + 1), bits: [0; 64] });
        for needle in needles {
            for piece in sieve.pieces(needle) {
                let (word, bits) = bits_of(piece);
                sieve.bits[word] |= bits;
            }
        }
        Some(sieve)
    }

    /// `needles` are those that it was made from.
    pub fn may_hold_one(&self, needles: &[Vec<u8>], text: &[u8]) -> bool {
        text.array_windows().step_by(self.stride).any(|sample| {
            let (word, bits) = bits_of(sample);
            self.bits[word] & bits == bits && needles.iter().any(|it| self.pieces(it).any(|piece| piece == sample))
        })
    }

    fn pieces<'n>(&self, needle: &'n [u8]) -> impl Iterator<Item = &'n Piece> + use<'n> {
        needle[..self.stride + WIDTH - 1].array_windows()
    }
}

fn bits_of(piece: &Piece) -> (usize, u64) {
    let hash = u64::from_le_bytes(*piece).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((hash >> 58) as usize, 1 << ((hash >> 52) % 64) | 1 << ((hash >> 46) % 64))
}
