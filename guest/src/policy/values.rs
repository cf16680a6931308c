//! The values of the policy language. Each is checked as it is read, so that a mistake has a place.

use std::fmt;
use std::marker::PhantomData;

use bumpalo::Bump;
use regex_lite::{Regex, RegexBuilder};
use serde::de::value::{BoolDeserializer, I64Deserializer, StrDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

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
        self.0.iter_mut().for_each(|glob| glob.text.make_ascii_lowercase());
    }
}

/// The items of a list that may be absent.
pub fn items<T>(list: &Option<List<T>>) -> &[T] {
    list.as_deref().unwrap_or_default()
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct OneOrMany<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for OneOrMany<T> {
            type Value = List<T>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a value or a list")
            }

            fn visit_str<E: Error>(self, value: &str) -> Result<List<T>, E> {
                T::deserialize(StrDeserializer::new(value)).map(List::of)
            }

            fn visit_i64<E: Error>(self, value: i64) -> Result<List<T>, E> {
                T::deserialize(I64Deserializer::new(value)).map(List::of)
            }

            fn visit_bool<E: Error>(self, value: bool) -> Result<List<T>, E> {
                T::deserialize(BoolDeserializer::new(value)).map(List::of)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<List<T>, A::Error> {
                let mut items = Vec::with_capacity(input.size_hint().unwrap_or(0));
                while let Some(item) = input.next_element()? {
                    items.push(item);
                }
                if items.is_empty() {
                    Err(A::Error::custom("an empty list matches nothing"))
                } else {
                    Ok(List(items.into()))
                }
            }
        }

        input.deserialize_any(OneOrMany(PhantomData))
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

impl<K, V> Table<K, V> {
    pub fn read<'de, A: MapAccess<'de>>(mut input: A) -> Result<Self, A::Error>
    where
        K: Deserialize<'de>,
        V: Deserialize<'de>,
    {
        std::iter::from_fn(|| input.next_entry().transpose()).collect::<Result<_, _>>().map(Self)
    }
}

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Deserialize<'de> for Table<K, V> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Entries<K, V>(PhantomData<(K, V)>);

        impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Visitor<'de> for Entries<K, V> {
            type Value = Table<K, V>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a table")
            }

            fn visit_map<A: MapAccess<'de>>(self, input: A) -> Result<Table<K, V>, A::Error> {
                Table::read(input)
            }
        }

        input.deserialize_map(Entries(PhantomData))
    }
}

/// Some of an enum's variants.
#[derive(Clone, Copy, PartialEq)]
pub struct Set<T>(u32, PhantomData<T>);

impl<T: Named> Set<T> {
    pub fn of(item: T) -> Self {
        Self(1 << item.index(), PhantomData)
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

impl<'de, T: Named> Deserialize<'de> for Set<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let names = List::<String>::deserialize(input)?;
        let bit = |name: &String| crate::names::by_name::<T, D::Error>(name).map(|item| Self::of(item).0);
        names.iter().try_fold(0, |bits, name| Ok(bits | bit(name)?)).map(|bits| Self(bits, PhantomData))
    }
}

/// A string, a whole number or a boolean, as text. Most values of the language are read from one.
#[derive(PartialEq)]
pub struct Scalar(pub String);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct AsText;

        impl Visitor<'_> for AsText {
            type Value = String;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a string or a whole number")
            }

            fn visit_str<E: Error>(self, value: &str) -> Result<String, E> {
                Ok(value.to_owned())
            }

            fn visit_i64<E: Error>(self, value: i64) -> Result<String, E> {
                Ok(value.to_string())
            }

            fn visit_bool<E: Error>(self, value: bool) -> Result<String, E> {
                Ok(value.to_string())
            }
        }

        input.deserialize_any(AsText).map(Self)
    }
}

/// Reads a type from a [`Scalar`] through its `parse`, whose error is the diagnostic.
macro_rules! from_scalar {
    ($($type:ty),*) => {$(
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                Self::parse($crate::policy::values::Scalar::deserialize(input)?.0).map_err(serde::de::Error::custom)
            }
        }
    )*};
}
pub(super) use from_scalar;

from_scalar!(Statuses, Status, Glob, HeaderName, Pattern, Phrase);

/// A number within limits.
#[derive(Clone, Copy)]
pub struct Bounded<const LEAST: u32, const MOST: u32>(pub u32);

impl<'de, const LEAST: u32, const MOST: u32> Deserialize<'de> for Bounded<LEAST, MOST> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let number = u32::try_from(i64::deserialize(input)?).ok().filter(|number| (LEAST..=MOST).contains(number));
        number.map(Self).ok_or_else(|| match LEAST == MOST {
            true => D::Error::custom(format_args!("this release reads only {LEAST}")),
            false => D::Error::custom(format_args!("expected a number from {LEAST} to {MOST}")),
        })
    }
}

/// A range of statuses, in which 0 stands for none.
#[derive(Clone, Copy, PartialEq)]
pub struct Statuses(u16, u16);

impl Statuses {
    fn parse(text: String) -> Result<Self, &'static str> {
        let class = |digit: &str| digit.parse::<u8>().ok().map(|digit| u16::from(digit) * 100);
        match (text.parse(), text.to_ascii_lowercase().strip_suffix("xx").and_then(class)) {
            (Ok(status @ 100..=999), _) => Ok(Self(status, status)),
            (_, Some(first @ 100..=900)) => Ok(Self(first, first + 99)),
            _ if text == "none" => Ok(Self(0, 0)),
            _ => Err(r#"expected a status such as `404`, `"5xx"` or `"none"`"#),
        }
    }

    pub fn contains(self, status: Option<u16>) -> bool {
        (self.0..=self.1).contains(&status.unwrap_or(0))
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

impl Status {
    fn parse(text: String) -> Result<Self, &'static str> {
        match text.parse() {
            // These cannot carry a body, and the others are redirects.
            Ok(204 | 205 | 300..=399) => Err("a reply with this status cannot carry an error"),
            Ok(status @ 200..=599) => Ok(Self::Fixed(status)),
            _ if text == "upstream" => Ok(Self::Upstream),
            _ => Err(r#"expected a status from 200 to 599, or `"upstream"`"#),
        }
    }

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
    text: String,
    is_plain: bool,
}

impl Glob {
    pub(super) fn parse(text: String) -> Result<Self, &'static str> {
        Ok(Self { is_plain: !text.contains('*'), text })
    }

    pub fn matches(&self, text: &str) -> bool {
        if self.is_plain {
            return self.text == text;
        }
        let mut parts = self.text.split('*');
        let (first, last) = (parts.next().unwrap_or_default(), parts.next_back().unwrap_or_default());
        let middle = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
        middle.and_then(|middle| parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1))).is_some()
    }
}

pub fn any_glob(globs: &[Glob], text: Option<&str>) -> bool {
    text.is_some_and(|text| globs.iter().any(|glob| glob.matches(text)))
}

/// In lower case.
#[derive(PartialEq)]
pub struct HeaderName(pub String);

impl HeaderName {
    fn parse(text: String) -> Result<Self, &'static str> {
        crate::render::is_header_name(&text).then(|| Self(text.to_ascii_lowercase())).ok_or("this is no header name")
    }
}

/// A regular expression, which takes linear time to search for.
pub struct Pattern(pub Regex);

impl Pattern {
    const MAX_COMPILED_BYTES: usize = 32 * 1024;

    fn parse(text: String) -> Result<Self, String> {
        let regex = RegexBuilder::new(&text).size_limit(Self::MAX_COMPILED_BYTES).build();
        match regex.map_err(|error| format!("bad pattern: {error}"))? {
            regex if regex.is_match("") => Err("bad pattern: it matches the empty text".to_owned()),
            regex => Ok(Self(regex)),
        }
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

/// The hashes of some words, with [`Phrase::GAP`] for each `*`.
#[derive(PartialEq)]
pub struct Phrase(pub Box<[u64]>);

impl Phrase {
    pub const GAP: u64 = 2;
    const MAX_GAPS: usize = 3;

    fn parse(text: String) -> Result<Self, &'static str> {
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
                return Err("a phrase needs words, also on both sides of each `*`");
            }
            hashes.push(Self::GAP);
        }
        hashes.pop();
        if hashes.contains(&words::OPAQUE) {
            Err("a phrase cannot match a path or a quoted value, but `*` or a `pattern` can")
        } else if text.matches('*').count() > Self::MAX_GAPS {
            Err("a phrase has at most three `*`")
        } else {
            Ok(Self(hashes.into()))
        }
    }
}
