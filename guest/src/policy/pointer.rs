//! JSON pointers, and the values that a rule expects at their end.

use bumpalo::Bump;

use super::reading::{FromText, Mistake};
use super::values::Glob;
use crate::json::Json;

/// The steps of a JSON pointer, in which `*` stands for any item or member.
#[derive(PartialEq)]
pub struct Pointer(Box<[String]>);

impl FromText for Pointer {
    fn parse(text: &str) -> Result<Self, Mistake> {
        let steps = text.strip_prefix('/').ok_or("a JSON pointer starts with `/`")?.split('/');
        Ok(Self(steps.map(|step| step.replace("~1", "/").replace("~0", "~")).collect()))
    }
}

impl Pointer {
    /// Whether it leads from `root` to one of these values.
    pub fn leads(&self, root: Option<Json>, expected: &[Expected]) -> bool {
        root.is_some_and(|root| leads(root, &self.0, expected))
    }
}

/// Some keys of an object, as a bit for each. Two keys may share one.
#[derive(Clone, Copy)]
pub struct KeyBits(u64);

impl KeyBits {
    pub const ALL: Self = Self(u64::MAX);

    pub fn of(value: Option<Json>) -> Self {
        Self(value.map_or(&[][..], Json::members).iter().fold(0, |bits, member| bits | bit_of(member.key)))
    }

    /// Those without which one of the pointers leads nowhere. A step that is no word may be an index or a `*`.
    pub fn needed_by<'p>(pointers: impl Iterator<Item = &'p Pointer>) -> Self {
        let keys = pointers.filter_map(|pointer| pointer.0.first());
        let words = keys.filter(|key| key.as_bytes().first().is_some_and(u8::is_ascii_alphabetic));
        Self(words.fold(0, |bits, key| bits | bit_of(key)))
    }

    pub fn includes(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }
}

fn bit_of(key: &str) -> u64 {
    1 << ((key.len() * 7 + usize::from(key.bytes().next().unwrap_or(0))) % 64)
}

fn leads(value: Json, steps: &[String], expected: &[Expected]) -> bool {
    let Some((step, rest)) = steps.split_first() else { return expected.iter().any(|it| it.matches(value)) };
    let next = match step.as_str() {
        "*" => return may_hold(value, rest) && leads_from_any(value, rest, expected),
        _ if value.is_array() => step.parse().ok().and_then(|place| value.items().nth(place)),
        key => value.get(key),
    };
    next.is_some_and(|next| leads(next, rest, expected))
}

/// Most data does not hold the last key at all, which is far quicker to see than to walk it.
fn may_hold(value: Json, steps: &[String]) -> bool {
    let key = steps.last().filter(|key| key.bytes().all(|byte| byte.is_ascii_alphabetic()));
    key.is_none_or(|key| memchr::memmem::find(value.raw().as_bytes(), key.as_bytes()).is_some())
}

fn leads_from_any(container: Json, steps: &[String], expected: &[Expected]) -> bool {
    let mut scratch = Bump::new();
    container.items().chain(container.entries().map(|member| member.value)).any(|value| {
        scratch.reset();
        leads(value.using(&scratch), steps, expected)
    })
}

/// What a pointer should lead to.
#[derive(PartialEq)]
pub enum Expected {
    Something,
    Text(Glob),
}

impl FromText for Expected {
    fn parse(text: &str) -> Result<Self, Mistake> {
        if text == "*" { Ok(Self::Something) } else { Glob::parse(text).map(Self::Text) }
    }
}

impl Expected {
    fn matches(&self, value: Json) -> bool {
        match self {
            Self::Something => value.is_something(),
            Self::Text(glob) => value.as_text().is_some_and(|text| glob.matches(text)),
        }
    }
}
