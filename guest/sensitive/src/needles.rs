//! Searches for any number of byte strings at once.

use std::collections::BinaryHeap;
use std::ops::Range;

use memchr::memmem::Finder;

/// Up to here, a vectorized search for each needle beats one pass for all.
const FEW: usize = 64;

/// Byte strings of at least four bytes.
pub enum Needles {
    Few(Vec<Finder<'static>>),
    /// An automaton would be no quicker to search with, and would take a hundred times the needles' memory.
    Many {
        sorted: Vec<Vec<u8>>,
        /// Whether any needle starts with four bytes of this [`bucket`].
        starts: Vec<bool>,
    },
}

fn bucket(start: &[u8; 4]) -> usize {
    (u32::from_le_bytes(*start).wrapping_mul(0x9E37_79B1) >> 14) as usize
}

impl Needles {
    pub fn new(needles: Vec<Vec<u8>>) -> Self {
        if needles.len() <= FEW {
            return Self::Few(needles.iter().map(|needle| Finder::new(needle).into_owned()).collect());
        }
        let mut starts = vec![false; 1 << 18];
        needles.iter().filter_map(|needle| needle.first_chunk()).for_each(|start| starts[bucket(start)] = true);
        Self::Many { sorted: BinaryHeap::from(needles).into_sorted_vec(), starts }
    }

    pub fn for_each(&self, text: &[u8], found: &mut dyn FnMut(Range<usize>)) {
        match self {
            Self::Few(finders) => {
                for finder in finders.iter().filter(|finder| finder.needle().len() <= text.len()) {
                    finder.find_iter(text).for_each(|start| found(start..start + finder.needle().len()));
                }
            }
            Self::Many { sorted, starts } => {
                let mut at = 0;
                while let Some(start) = text[at..].first_chunk() {
                    let length = starts[bucket(start)].then(|| longest_prefix(sorted, &text[at..])).flatten();
                    length.into_iter().for_each(|length| found(at..at + length));
                    at += length.unwrap_or(1);
                }
            }
        }
    }
}

/// The length of the longest needle that `text` starts with.
fn longest_prefix(sorted: &[Vec<u8>], mut text: &[u8]) -> Option<usize> {
    loop {
        // Any needle that starts the text also starts the last needle that sorts before it.
        let nearest = sorted[..sorted.partition_point(|needle| needle.as_slice() <= text)].last()?;
        let shared = nearest.iter().zip(text).take_while(|(one, other)| one == other).count();
        if shared == nearest.len() {
            return Some(shared);
        }
        text = Some(&text[..shared]).filter(|text| text.len() >= 4)?;
    }
}
