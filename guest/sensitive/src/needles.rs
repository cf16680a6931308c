//! Searches for any number of byte strings at once.

use std::cell::OnceCell;
use std::ops::Range;

use memchr::memmem::Finder;

use crate::bloom::Bloom;
use crate::sieve::Sieve;

/// Up to here, a vectorized search for each needle beats one pass for all.
const FEW: usize = 64;

/// Byte strings of at least four bytes, in one buffer. A million blocks of their own would be slow to sort and free.
#[derive(Default)]
pub struct List {
    bytes: Vec<u8>,
    places: Vec<Range<usize>>,
}

impl List {
    pub fn push(&mut self, needle: &[u8]) {
        self.places.push(self.bytes.len()..self.bytes.len() + needle.len());
        self.bytes.extend_from_slice(needle);
    }

    fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.places.iter().map(|place| &self.bytes[place.clone()])
    }

    fn sort(&mut self) {
        self.places.sort_unstable_by_key(|place| &self.bytes[place.clone()]);
    }

    /// The length of the longest needle that `text` starts with. The list is sorted.
    fn longest_prefix(&self, mut text: &[u8]) -> Option<usize> {
        loop {
            // Any needle that starts the text also starts the last needle that sorts before it.
            let before = self.places.partition_point(|place| &self.bytes[place.clone()] <= text);
            let nearest = &self.bytes[self.places[..before].last()?.clone()];
            let shared = nearest.iter().zip(text).take_while(|(one, other)| one == other).count();
            if shared == nearest.len() {
                return Some(shared);
            }
            text = Some(&text[..shared]).filter(|text| text.len() >= 4)?;
        }
    }
}

/// A list that is ready to be searched for.
pub struct Needles {
    list: List,
    shortest: usize,
    search: Search,
}

enum Search {
    /// Preparing the finders takes longer than most verdicts, so it waits for a text that the sieve lets through.
    Few { sieve: Option<Sieve>, finders: OnceCell<Vec<Finder<'static>>> },
    /// The list is sorted. An automaton would be no quicker, and would take a hundred times its memory.
    Many { starts: Bloom },
}

impl Needles {
    pub fn new(mut list: List) -> Self {
        let shortest = list.iter().map(<[u8]>::len).min().unwrap_or(usize::MAX);
        let search = if list.places.len() <= FEW {
            Search::Few { sieve: Sieve::new(list.iter(), shortest), finders: OnceCell::new() }
        } else {
            let mut starts = Bloom::with_room_for(list.places.len());
            list.iter().for_each(|needle| starts.insert(start_of(needle, shortest)));
            list.sort();
            Search::Many { starts }
        };
        Self { list, shortest, search }
    }

    /// The least length among them, which is `usize::MAX` when there are none.
    pub fn shortest(&self) -> usize {
        self.shortest
    }

    /// The bytes of all of them.
    pub fn bytes(&self) -> &[u8] {
        &self.list.bytes
    }

    pub fn for_each(&self, text: &[u8], found: &mut dyn FnMut(Range<usize>)) {
        match &self.search {
            _ if text.len() < self.shortest => {}
            Search::Few { sieve: Some(sieve), .. } if !sieve.may_hold_one(self.list.iter(), text) => {}
            Search::Few { finders, .. } => {
                let finders = finders.get_or_init(|| self.list.iter().map(|it| Finder::new(it).into_owned()).collect());
                for finder in finders.iter().filter(|finder| finder.needle().len() <= text.len()) {
                    finder.find_iter(text).for_each(|start| found(start..start + finder.needle().len()));
                }
            }
            Search::Many { starts } => {
                let mut at = 0;
                while let Some(rest) = text.get(at..).filter(|rest| rest.len() >= self.shortest) {
                    let may_start = starts.may_contain(start_of(rest, self.shortest));
                    let length = may_start.then(|| self.list.longest_prefix(rest)).flatten();
                    length.into_iter().for_each(|length| found(at..at + length));
                    at += length.unwrap_or(1);
                }
            }
        }
    }
}

/// As many of the first bytes as every needle has, and a number holds.
fn start_of(text: &[u8], shortest: usize) -> u64 {
    text.iter().take(shortest.min(size_of::<u64>())).fold(0, |start, byte| start << 8 | u64::from(*byte))
}
