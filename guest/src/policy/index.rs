//! Finds the rules that a failure could match, in time that does not grow with their number.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::file::{Rule, When};
use super::pointer::KeyBits;
use super::values::{Phrase, Set, Statuses, items};
use crate::names::Named;
use crate::read::Form;
use crate::words::{self, Word};

/// The conditions that are looked up rather than tried, one bit each.
const CODE: u8 = 1;
const CODE_WORDS: u8 = 2;
const MESSAGE: u8 = 4;
const STATUS: u8 = 8;
const FORM: u8 = 16;
/// How many words a `*` may stand for.
const GAP_WORDS: usize = 4;

pub struct Index {
    /// For each rule, which of those conditions it has.
    needs: Box<[u8]>,
    /// The last entry for each [`key`].
    by_hash: FxHashMap<u64, u32>,
    /// A bit for the hash of each key. Most words are under none, and need no look-up.
    taken: Box<[u64]>,
    entries: Box<[Entry]>,
    failing: Box<[(usize, KeyBits)]>,
    recognizing: Box<[usize]>,
}

struct Entry {
    /// The entry before it with the same key.
    earlier: Option<u32>,
    rule: u32,
    /// The place of its phrase in the rule, if that is longer than the key.
    longer_phrase: Option<u32>,
}

/// What is looked up.
pub struct Terms<'t> {
    pub form: Form,
    pub status: Option<u16>,
    /// The 2xx around the failure.
    pub status_around: Option<u16>,
    pub codes: &'t [u64],
    pub code_words: &'t [Word<'t>],
    pub message: &'t [Word<'t>],
}

/// A phrase is filed under its first two words. All else has [`Phrase::GAP`] as its second.
fn key(first: u64, second: u64, condition: u8) -> u64 {
    first ^ second.rotate_left(23) ^ u64::from(condition) << 56
}

/// The place of a key among some words of bits, of which there are a power of two.
fn bit_of(key: u64, words: usize) -> (usize, u64) {
    let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((hash >> 32) as usize & (words - 1), 1 << (hash >> 58))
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
            let mut add = |hash: u64, next, condition, longer_phrase| {
                needs[rule as usize] |= condition;
                let earlier = by_hash.insert(key(hash, next, condition), entries.len() as u32);
                entries.push(Entry { earlier, rule, longer_phrase });
            };
            items(&when.upstream_code).iter().for_each(|code| add(words::hash::of_code(code), Phrase::GAP, CODE, None));
            // Only a rule that no term rules out is worth entries for its statuses or forms.
            let is_open = when.upstream_code.is_none() && when.code_words.is_none() && when.message.is_none();
            let forms = when.form.or(when.transport.map(|_| Set::of(Form::Transport)));
            match (&when.status, forms) {
                (Some(statuses), _) if is_open => {
                    statuses.iter().for_each(|it| add(it.key(), Phrase::GAP, STATUS, None))
                }
                (None, Some(forms)) if is_open => {
                    let forms = Form::ALL.iter().filter(|form| forms.contains(**form));
                    forms.for_each(|form| add(form.index() as u64, Phrase::GAP, FORM, None));
                }
                _ => {}
            }
            for condition in [CODE_WORDS, MESSAGE] {
                for (place, Phrase(hashes)) in (0..).zip(phrases(when, condition)) {
                    add(
                        hashes[0],
                        hashes.get(1).copied().unwrap_or(Phrase::GAP),
                        condition,
                        (hashes.len() > 2).then_some(place),
                    );
                }
            }
        }
        let places = |has: fn(&Rule) -> bool| (0..rules.len()).filter(move |place| has(&rules[*place]));
        let needed = |place: usize| KeyBits::needed_by(rules[place].when.pointer.0.iter().map(|(pointer, _)| pointer));
        let failing = places(|rule| rule.fails).map(|place| (place, needed(place))).collect();
        let recognizing = places(|rule| rule.upstream.is_some()).collect();
        let mut taken = vec![0; (by_hash.len() / 4).next_power_of_two()];
        for key in by_hash.keys() {
            let (word, bit) = bit_of(*key, taken.len());
            taken[word] |= bit;
        }
        Self { needs: needs.into(), by_hash, taken: taken.into(), entries: entries.into(), failing, recognizing }
    }

    /// The places of the rules that can make a failure of a success whose body has these keys.
    pub fn failing(&self, keys: KeyBits) -> impl Iterator<Item = usize> {
        self.failing.iter().filter(move |(_, needed)| keys.includes(*needed)).map(|(place, _)| *place)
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
        let mut meet = |hash, condition: u8| {
            self.under(key(hash, Phrase::GAP, condition)).for_each(|it| unmet[it.rule as usize] &= !condition)
        };
        meet(terms.form.index() as u64, FORM);
        terms.codes.iter().for_each(|code| meet(*code, CODE));
        Statuses::keys(terms.status.unwrap_or(0)).into_iter().for_each(|key| meet(key, STATUS));
        terms.status_around.into_iter().flat_map(Statuses::keys).for_each(|key| meet(key, STATUS));
        for (condition, words) in [(CODE_WORDS, terms.code_words), (MESSAGE, terms.message)] {
            for (place, pair) in words.windows(2).enumerate() {
                for second in [pair[1].hash, Phrase::GAP] {
                    for &Entry { rule, longer_phrase, .. } in self.under(key(pair[0].hash, second, condition)) {
                        // Keys can be made to collide, so the entry may be another condition's.
                        let whole = |phrase| phrases(&rules[rule as usize].when, condition).get(phrase as usize);
                        let matches = |Phrase(phrase): &Phrase| starts(&words[place..], phrase);
                        if longer_phrase.is_none_or(|phrase| whole(phrase).is_some_and(matches)) {
                            unmet[rule as usize] &= !condition;
                        }
                    }
                }
            }
        }
        unmet
    }

    #[inline(always)]
    fn under(&self, key: u64) -> impl Iterator<Item = &Entry> {
        let (word, bit) = bit_of(key, self.taken.len());
        let last = if self.taken[word] & bit == 0 { None } else { self.last_under(key) };
        std::iter::successors(last, |entry| self.entries.get(entry.earlier? as usize))
    }

    #[inline(never)]
    fn last_under(&self, key: u64) -> Option<&Entry> {
        self.entries.get(*self.by_hash.get(&key)? as usize)
    }
}

#[inline(always)]
fn starts(mut words: &[Word], mut phrase: &[u64]) -> bool {
    loop {
        (words, phrase) = match (words, phrase) {
            (_, []) => return true,
            (_, [Phrase::GAP, rest @ ..]) => return starts_after_gap(words, rest),
            ([word, words @ ..], [next, rest @ ..]) if word.hash == *next => (words, rest),
            _ => return false,
        }
    }
}

#[inline(never)]
fn starts_after_gap(words: &[Word], phrase: &[u64]) -> bool {
    let longest = words.iter().take(GAP_WORDS).take_while(|word| word.hash != words::BREAK).count();
    (0..=longest).any(|skipped| starts(&words[skipped..], phrase))
}
