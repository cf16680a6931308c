//! Searches for any number of byte strings at once.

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
        starts: Starts,
    },
}

/// Tells, by a hash of a few bytes, most of the places at which no needle starts.
pub struct Starts {
    width: usize,
    is_taken: Vec<bool>,
}

impl Starts {
    fn of(needles: &[Vec<u8>]) -> Self {
        let width = needles.iter().map(Vec::len).fold(8, usize::min);
        let mut starts = Self { width, is_taken: vec![false; (16 * needles.len()).next_power_of_two()] };
        for needle in needles {
            let bucket = starts.bucket(needle);
            starts.is_taken[bucket] = true;
        }
        starts
    }

    fn bucket(&self, text: &[u8]) -> usize {
        let start = text.iter().take(self.width).fold(0, |start, byte| start << 8 | u64::from(*byte));
        (start.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize & (self.is_taken.len() - 1)
    }
}

impl Needles {
    pub fn new(mut needles: Vec<Vec<u8>>) -> Self {
        if needles.len() <= FEW {
            return Self::Few(needles.iter().map(|needle| Finder::new(needle).into_owned()).collect());
        }
        needles.sort_unstable();
        Self::Many { starts: Starts::of(&needles), sorted: needles }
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
                while let Some(rest) = text.get(at..).filter(|rest| rest.len() >= starts.width) {
                    let length = starts.is_taken[starts.bucket(rest)].then(|| longest_prefix(sorted, rest)).flatten();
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
