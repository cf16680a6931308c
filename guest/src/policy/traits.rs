//! The conditions of a situation that are choices among a few values, packed so that one test tries them all.

use super::file::{Caller, Situation};
use super::values::Set;
use crate::decide::Effect;
use crate::names::Named;
use crate::read::Form;
use crate::types::{Action, Code, Outcome, Source};

/// A bit for each value that is allowed, or for each that one failure has.
#[derive(Clone, Copy, Default)]
pub struct Traits(u64);

/// The traits of one failure.
pub struct Actual {
    pub code: Code,
    pub outcome: Outcome,
    pub action: Action,
    pub source: Source,
    pub form: Form,
    pub effect: Effect,
    pub caller: Caller,
    pub for_caller: bool,
    pub has_code: bool,
    pub steers: bool,
    pub has_output_schema: bool,
}

/// Packs both sides from one list, so that their bits agree.
macro_rules! pack {
    (sets: $($set:ident),*; flags: $($flag:ident),*) => {
        impl Traits {
            pub fn allowed_by(when: &Situation) -> Self {
                Self::default()$(.and_set(when.$set))*$(.and_flag(when.$flag))*
            }

            pub fn of(actual: &Actual) -> Self {
                Self::default()$(.and_set(Some(Set::of(actual.$set))))*$(.and_flag(Some(actual.$flag)))*
            }
        }
    };
}

pack!(sets: code, outcome, action, source, form, effect, caller; flags: for_caller, has_code, steers, has_output_schema);

impl Traits {
    fn and_set<T: Named>(self, set: Option<Set<T>>) -> Self {
        Self(self.0 << T::ALL.len() | set.map_or((1 << T::ALL.len()) - 1, |set| set.bits().into()))
    }

    fn and_flag(self, flag: Option<bool>) -> Self {
        Self(self.0 << 2 | flag.map_or(0b11, |flag| 1 << u32::from(flag)))
    }

    pub fn allow(self, actual: Self) -> bool {
        actual.0 & !self.0 == 0
    }
}
