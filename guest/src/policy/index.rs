//! Finds the rules whose codes and phrases occur in a failure, in time that does not grow with their number.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::file::{Rule, When};
use super::values::{Phrase, items};
use crate::words::{self, Word};

/// The conditions that are looked up rather than tried, one bit each.
const CODE: u8 = 1;
const CODE_WORDS: u8 = 2;
const MESSAGE: u8 = 4;
/// How many words a `*` may stand for.
const GAP_WORDS: usize = 4;

pub struct Index {
    /// For each rule, which of those conditions it has.
    needs: Box<[u8]>,
    /// The last entry for a code's hash, or for that of a phrase's first word.
    by_hash: FxHashMap<u64, u32>,
    entries: Box<[Entry]>,
    failing: Box<[usize]>,
    recognizing: Box<[usize]>,
}

struct Entry {
    /// The entry before it with the same hash.
    earlier: Option<u32>,
    /// The phrase's next word, which rules most phrases out at once.
    next: u64,
    condition: u8,
    rule: u32,
    phrase: u32,
}

/// What is looked up.
pub struct Terms<'t> {
    pub codes: &'t [u64],
    pub code_words: &'t [Word<'t>],
    pub message: &'t [Word<'t>],
}

fn phrases(when: &When, condition: u8) -> &[Phrase] {
    items(if condition == MESSAGE { &when.message } else { &when.code_words })
}

impl Index {
    pub fn new(rules: &[Rule]) -> Self {
        let (mut entries, mut needs) = (Vec::new(), vec![0; rules.len()]);
        let terms = |When { upstream_code, code_words, message, .. }: &When| {
            items(upstream_code).len() + items(code_words).len() + items(message).len()
        };
        let mut by_hash =
            FxHashMap::with_capacity_and_hasher(rules.iter().map(|rule| terms(&rule.when)).sum(), FxBuildHasher);
        for (rule, Rule { when, .. }) in (0..).zip(rules) {
            let mut add = |hash: u64, next, condition, phrase| {
                needs[rule as usize] |= condition;
                let earlier = by_hash.insert(hash ^ u64::from(condition), entries.len() as u32);
                entries.push(Entry { earlier, next, condition, rule, phrase });
            };
            items(&when.upstream_code).iter().for_each(|code| add(words::code_hash(code), Phrase::GAP, CODE, 0));
            for condition in [CODE_WORDS, MESSAGE] {
                for (place, Phrase(hashes)) in (0..).zip(phrases(when, condition)) {
                    add(hashes[0], hashes.get(1).copied().unwrap_or(Phrase::GAP), condition, place);
                }
            }
        }
        let places = |has: fn(&Rule) -> bool| (0..rules.len()).filter(|place| has(&rules[*place])).collect();
        let (failing, recognizing) = (places(|rule| rule.fails), places(|rule| rule.upstream.is_some()));
        Self { needs: needs.into(), by_hash, entries: entries.into(), failing, recognizing }
    }

    /// The places of the rules that can make a failure of a success.
    pub fn failing(&self) -> &[usize] {
        &self.failing
    }

    /// The places of the rules that recognize a dialect.
    pub fn recognizing(&self) -> &[usize] {
        &self.recognizing
    }

    /// For each rule, zero if all of its looked-up conditions hold.
    pub fn unmet<'a>(&self, rules: &[Rule], terms: &Terms, arena: &'a bumpalo::Bump) -> &'a [u8] {
        let unmet = arena.alloc_slice_copy(&self.needs);
        if self.entries.is_empty() {
            return unmet;
        }
        for entry in terms.codes.iter().flat_map(|code| self.under(*code, CODE)) {
            unmet[entry.rule as usize] &= !CODE;
        }
        for (condition, words) in [(CODE_WORDS, terms.code_words), (MESSAGE, terms.message)] {
            for (place, pair) in words.windows(2).enumerate() {
                for entry in self.under(pair[0].hash, condition) {
                    let phrase = || &phrases(&rules[entry.rule as usize].when, entry.condition)[entry.phrase as usize];
                    if (entry.next == Phrase::GAP || entry.next == pair[1].hash) && starts(&words[place..], &phrase().0)
                    {
                        unmet[entry.rule as usize] &= !condition;
                    }
                }
            }
        }
        unmet
    }

    fn under(&self, hash: u64, condition: u8) -> impl Iterator<Item = &Entry> {
        let entry = |place: Option<u32>| self.entries.get(place? as usize);
        std::iter::successors(entry(self.by_hash.get(&(hash ^ u64::from(condition))).copied()), move |it| {
            entry(it.earlier)
        })
    }
}

fn starts(words: &[Word], phrase: &[u64]) -> bool {
    match phrase {
        [] => true,
        [Phrase::GAP, rest @ ..] => {
            let longest = words.iter().take(GAP_WORDS).take_while(|word| word.hash != words::BREAK).count();
            (0..=longest).any(|skipped| starts(&words[skipped..], rest))
        }
        [first, rest @ ..] => words.first().is_some_and(|word| word.hash == *first) && starts(&words[1..], rest),
    }
}
