//! Searches for any number of byte strings at once.

use std::cell::OnceCell;
use std::ops::Range;

use memchr::memmem::Finder;

use crate::sieve::Sieve;

/// Up to here, a vectorized search for each needle beats one pass for all.
const FEW: usize = 64;

/// Byte strings of at least four bytes.
pub struct Needles {
    needles: Vec<Vec<u8>>,
    shortest: usize,
    search: Search,
}

enum Search {
    /// Preparing the finders takes longer than most verdicts, so it waits for a text that the sieve lets through.
    Few { sieve: Option<Box<Sieve>>, finders: OnceCell<Vec<Finder<'static>>> },
    /// The needles are sorted. An automaton would be no quicker, and would take a hundred times their memory.
    Many(Starts),
}

/// Tells, by a hash of a few bytes, most of the places at which no needle starts.
struct Starts {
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
        let shortest = needles.iter().map(Vec::len).min().unwrap_or(usize::MAX);
        let search = if needles.len() <= FEW {
            Search::Few { sieve: Sieve::new(&needles, shortest), finders: OnceCell::new() }
        } else {
            needles.sort_unstable();
            Search::Many(Starts::of(&needles))
        };
        Self { needles, shortest, search }
    }

    /// The least length among them, which is `usize::MAX` when there are none.
    pub fn shortest(&self) -> usize {
        self.shortest
    }

    pub fn bytes(&self) -> impl Iterator<Item = u8> {
        self.needles.iter().flatten().copied()
    }

    pub fn for_each(&self, text: &[u8], found: &mut dyn FnMut(Range<usize>)) {
        match &self.search {
            _ if text.len() < self.shortest => {}
            Search::Few { sieve: Some(sieve), .. } if !sieve.may_hold_one(&self.needles, text) => {}
            Search::Few { finders, .. } => {
                let finders =
                    finders.get_or_init(|| self.needles.iter().map(|it| Finder::new(it).into_owned()).collect());
                for finder in finders.iter().filter(|finder| finder.needle().len() <= text.len()) {
                    finder.find_iter(text).for_each(|start| found(start..start + finder.needle().len()));
                }
            }
            Search::Many(starts) => {
                let mut at = 0;
                while let Some(rest) = text.get(at..).filter(|rest| rest.len() >= starts.width) {
                    let length =
                        starts.is_taken[starts.bucket(rest)].then(|| longest_prefix(&self.needles, rest)).flatten();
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
