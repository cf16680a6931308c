//! The values of the policy language. Each is checked as it is read, so that a mistake has a place.

use std::marker::PhantomData;

use bumpalo::Bump;
use errwarden_lanes::split_once;
use regex_lite::{Regex, RegexBuilder};

use super::reading::{FromText, FromToml, Mistake, Mistakes, Value, read_all};
use crate::names::Named;
use crate::words;

/// A list that is not empty. One item may stand without brackets.
#[derive(PartialEq)]
pub struct List<T>(Box<[T]>);

impl<T> std::ops::Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> List<T> {
    pub fn of(item: T) -> Self {
        Self(Box::new([item]))
    }
}

impl List<Glob> {
    /// For what is compared in lower case.
    pub fn lower(&mut self) {
        self.0
            .iter_mut()
            .flat_map(|glob| glob.parts.iter_mut().chain([&mut glob.start]))
            .for_each(|it| it.make_ascii_lowercase());
    }
}

/// The items of a list that may be absent.
pub fn items<T>(list: &Option<List<T>>) -> &[T] {
    list.as_deref().unwrap_or_default()
}

impl<T: FromToml> FromToml for List<T> {
    fn read(value: &Value, mistakes: &mut Mistakes) -> Option<Self> {
        match value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items) {
            [] => {
                mistakes.add(value.span(), Mistake::new("this list is empty", "give it an item, or leave the key out"))
            }
            items => Some(Self(read_all(items, mistakes).into())),
        }
    }
}

/// A table that keeps its order.
#[derive(PartialEq)]
pub struct Table<K, V>(pub Vec<(K, V)>);

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: FromText, V: FromToml> FromToml for Table<K, V> {
    fn read(value: &Value, mistakes: &mut Mistakes) -> Option<Self> {
        let entries = mistakes.table(value)?.iter().filter_map(|(key, value)| {
            let key = K::parse(key.get_ref()).map_or_else(|mistake| mistakes.add(key.span(), mistake), Some);
            key.zip(V::read(value, mistakes))
        });
        Some(Self(entries.collect()))
    }
}

/// Some of an enum's variants.
#[derive(Clone, Copy, PartialEq)]
pub struct Set<T>(u32, PhantomData<T>);

impl<T: Named> Set<T> {
    pub fn of(item: T) -> Self {
        Self(1 << item.index(), PhantomData)
    }

    pub fn bits(self) -> u32 {
        self.0
    }

    pub fn contains(self, item: T) -> bool {
        self.0 >> item.index() & 1 == 1
    }

    /// A condition that is absent allows everything.
    pub fn allows(condition: Option<Self>, item: T) -> bool {
        condition.is_none_or(|set| set.contains(item))
    }

    pub fn includes(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}

impl<T: Named> FromToml for Set<T> {
    fn read(value: &Value, mistakes: &mut Mistakes) -> Option<Self> {
        Some(Self(List::<T>::read(value, mistakes)?.iter().fold(0, |bits, item| bits | Self::of(*item).0), PhantomData))
    }
}

/// A number within limits.
#[derive(Clone, Copy)]
pub struct Bounded<const LEAST: u32, const MOST: u32>(pub u32);

impl<const LEAST: u32, const MOST: u32> FromText for Bounded<LEAST, MOST> {
    fn parse(text: &str) -> Result<Self, Mistake> {
        text.parse().ok().filter(|number| (LEAST..=MOST).contains(number)).map(Self).ok_or_else(|| {
            match LEAST == MOST {
                true => format!("this release reads only {LEAST}").into(),
                false => format!("expected a number from {LEAST} to {MOST}").into(),
            }
        })
    }
}

/// A range of statuses, in which 0 stands for none.
#[derive(Clone, Copy, PartialEq)]
pub struct Statuses(u16, u16);

impl FromText for Statuses {
    fn parse(text: &str) -> Result<Self, Mistake> {
        let class = |digit: &str| digit.parse::<u8>().ok().map(|digit| u16::from(digit) * 100);
        match (text.parse(), text.to_ascii_lowercase().strip_suffix("xx").and_then(class)) {
            (Ok(status @ 100..=999), _) => Ok(Self(status, status)),
            (_, Some(first @ 100..=900)) => Ok(Self(first, first + 99)),
            _ if text == "none" => Ok(Self(0, 0)),
            _ => Err(r#"expected a status such as `404`, `"5xx"` or `"none"`"#.into()),
        }
    }
}

impl Statuses {
    pub fn contains(self, status: Option<u16>) -> bool {
        (self.0..=self.1).contains(&status.unwrap_or(0))
    }

    pub fn key(self) -> u64 {
        u64::from(self.0) << 16 | u64::from(self.1)
    }

    /// The keys of the two ranges that hold `status`: itself, and its class.
    pub fn keys(status: u16) -> [u64; 2] {
        let first = status.min(999) / 100 * 100;
        [Self(status, status).key(), Self(first, first + 99).key()]
    }

    pub fn includes(self, other: Self) -> bool {
        self.0 <= other.0 && other.1 <= self.1
    }
}

/// The status of a reply.
#[derive(Clone, Copy)]
pub enum Status {
    Fixed(u16),
    Upstream,
}

impl FromText for Status {
    fn parse(text: &str) -> Result<Self, Mistake> {
        match text.parse() {
            // These cannot carry a body, and the others are redirects.
            Ok(204 | 205 | 300..=399) => Err("a reply with this status cannot carry an error".into()),
            Ok(status @ 200..=599) => Ok(Self::Fixed(status)),
            _ if text == "upstream" => Ok(Self::Upstream),
            _ => Err(r#"expected a status from 200 to 599, or `"upstream"`"#.into()),
        }
    }
}

impl Status {
    pub fn resolve(self, upstream: Option<u16>) -> Option<u16> {
        match self {
            Self::Fixed(status) => Some(status),
            Self::Upstream => upstream.filter(|status| *status < 600),
        }
    }
}

/// Text in which `*` stands for any text.
#[derive(PartialEq)]
pub struct Glob {
    start: String,
    /// What follows each `*`.
    parts: Vec<String>,
}

impl FromText for Glob {
    fn parse(text: &str) -> Result<Self, Mistake> {
        let mut parts = text.split('*').map(str::to_owned);
        Ok(Self { start: parts.next().unwrap_or_default(), parts: parts.collect() })
    }
}

impl Glob {
    #[inline(always)]
    pub fn matches(&self, text: &str) -> bool {
        // A text is tried against a whole list, and its two outer bytes rule out most of that.
        let end = self.parts.last().unwrap_or(&self.start);
        self.start.bytes().next().is_none_or(|first| text.bytes().next() == Some(first))
            && end.bytes().last().is_none_or(|last| text.bytes().last() == Some(last))
            && self.matches_inside(text)
    }

    #[inline(never)]
    fn matches_inside(&self, text: &str) -> bool {
        let Some((end, middle)) = self.parts.split_last() else { return self.start == text };
        let inside = text.strip_prefix(self.start.as_str()).and_then(|rest| rest.strip_suffix(end.as_str()));
        inside.and_then(|inside| middle.iter().try_fold(inside, |rest, part| Some(split_once(rest, part)?.1))).is_some()
    }
}

pub fn any_glob(globs: &[Glob], text: Option<&str>) -> bool {
    text.is_some_and(|text| globs.iter().any(|glob| glob.matches(text)))
}

/// In lower case.
#[derive(PartialEq)]
pub struct HeaderName(pub String);

impl FromText for HeaderName {
    fn parse(text: &str) -> Result<Self, Mistake> {
        crate::render::is_header_name(text)
            .then(|| Self(text.to_ascii_lowercase()))
            .ok_or("this is no header name".into())
    }
}

/// A regular expression, which takes linear time to search for.
pub struct Pattern(pub Regex);

impl FromText for Pattern {
    fn parse(text: &str) -> Result<Self, Mistake> {
        let regex = RegexBuilder::new(text).size_limit(Self::MAX_COMPILED_BYTES).build();
        match regex.map_err(|error| format!("bad pattern: {error}"))? {
            regex if regex.is_match("") => Err("bad pattern: it matches the empty text".into()),
            regex => Ok(Self(regex)),
        }
    }
}

impl Pattern {
    const MAX_COMPILED_BYTES: usize = 32 * 1024;
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

/// The hashes of some words, with [`Phrase::GAP`] for each `*`.
#[derive(PartialEq)]
pub struct Phrase(pub Box<[u64]>);

impl FromText for Phrase {
    fn parse(text: &str) -> Result<Self, Mistake> {
        let mut hashes = Vec::new();
        for part in text.split('*') {
            let length = hashes.len();
            crate::arena::with(|arena: &Bump| {
                let mut words = bumpalo::collections::Vec::new_in(arena);
                words::split(part, &mut words);
                hashes.extend(words.iter().map(|word| word.hash));
            });
            // The break that ends each part becomes the gap to the next.
            hashes.pop();
            if hashes.len() == length {
                return Err("a phrase needs words, also on both sides of each `*`".into());
            }
            hashes.push(Self::GAP);
        }
        hashes.pop();
        if hashes.contains(&words::OPAQUE) {
            Err("a phrase cannot match a path or a quoted value, but `*` or a `pattern` can".into())
        } else if text.matches('*').count() > Self::MAX_GAPS {
            Err("a phrase has at most three `*`".into())
        } else {
            Ok(Self(hashes.into()))
        }
    }
}

impl Phrase {
    pub const GAP: u64 = 2;
    const MAX_GAPS: usize = 3;
}
