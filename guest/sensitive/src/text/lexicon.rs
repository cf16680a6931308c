//! Word lists that the compiler turns into hash tables.

use errwarden_lanes::{first, lane, lower_case};

/// Maps words to values, in any letter case. `SLOTS` is a power of two, at least twice the number of words.
pub struct Lexicon<T: 'static, const SLOTS: usize = 128> {
    groups: &'static [(T, &'static str)],
    slots: [Slot; SLOTS],
}

/// Where a word is spelt out. A length of zero marks a free slot.
#[derive(Clone, Copy)]
struct Slot {
    group: u8,
    length: u8,
    offset: u16,
}

impl<T: Copy, const SLOTS: usize> Lexicon<T, SLOTS> {
    /// Each group is a value and its words, separated by white space.
    pub const fn new(groups: &'static [(T, &'static str)]) -> Self {
        let mut slots = [Slot { group: 0, length: 0, offset: 0 }; SLOTS];
        let (mut group, mut count) = (0, 0);
        while group < groups.len() {
            let (words, mut offset) = (groups[group].1.as_bytes(), 0);
            while offset < words.len() {
                let (rest, mut length) = (words.split_at(offset).1, 0);
                while length < rest.len() && !rest[length].is_ascii_whitespace() {
                    length += 1;
                }
                if length > 0 {
                    count += 1;
                    assert!(2 * count <= SLOTS, "this lexicon needs more slots");
                    let mut index = hash(rest.split_at(length).0) % SLOTS;
                    while slots[index].length > 0 {
                        index = (index + 1) % SLOTS;
                    }
                    slots[index] = Slot { group: group as u8, length: length as u8, offset: offset as u16 };
                }
                offset += length + 1;
            }
            group += 1;
        }
        Lexicon { groups, slots }
    }

    /// Most words are unknown, and a free slot says so without a call.
    #[inline(always)]
    pub fn get(&self, word: &[u8]) -> Option<T> {
        let index = hash(word) % SLOTS;
        if self.slots[index].length == 0 { None } else { self.probe(index, word) }
    }

    #[inline(never)]
    fn probe(&self, mut index: usize, word: &[u8]) -> Option<T> {
        loop {
            let slot = self.slots[index % SLOTS];
            if slot.length == 0 {
                return None;
            }
            if usize::from(slot.length) == word.len() {
                let (value, words) = self.groups[usize::from(slot.group)];
                if spells(words, slot.offset, word) {
                    return Some(value);
                }
            }
            index += 1;
        }
    }
}

#[inline(never)]
fn spells(words: &str, offset: u16, word: &[u8]) -> bool {
    (0..word.len()).step_by(16).all(|at| {
        let known = first(lane(words.as_bytes(), usize::from(offset) + at), word.len() - at);
        lower_case(known) == lower_case(lane(word, at))
    })
}

/// Looks at three bytes and the length, so that a long word costs no more than a short one.
const fn hash(word: &[u8]) -> usize {
    let [first, ..] = word else { return 0 };
    let sample = u32::from_le_bytes([*first, word[word.len() / 2], word[word.len() - 1], word.len() as u8]);
    ((sample | 0x0020_2020).wrapping_mul(0x9e37_79b1) >> 20) as usize
}

/// A set of words, in any letter case.
pub type Words<const SLOTS: usize = 64> = Lexicon<(), SLOTS>;

impl<const SLOTS: usize> Words<SLOTS> {
    #[inline(never)]
    pub fn has(&self, word: &[u8]) -> bool {
        self.get(word).is_some()
    }
}

/// Builds [`Words`] from one string.
macro_rules! words {
    ($words:literal) => {
        $crate::text::Words::new(&[((), $words)])
    };
}
pub(crate) use words;
