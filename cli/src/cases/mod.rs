//! A policy's own tests: the `[[test]]` tables in its file, which the engine passes over.

mod expect;
mod read;

use anyhow::{Result, bail};
use errwarden::{Diagnostic, Engine, Policy};
use serde_json::Value;

use self::expect::Expectation;
use crate::policies::PolicyName;

pub struct Case {
    pub name: String,
    /// Where it starts in the file.
    pub line: u32,
    call: Value,
    expectations: Vec<Expectation>,
}

impl Case {
    /// How the verdict differs from what is expected, a sentence each.
    pub fn run(&self, policy: &Policy) -> Result<Vec<String>> {
        let verdict = policy.decide_json(self.call.to_string().as_bytes(), None)?;
        expect::unmet(&self.expectations, &self.call["failure"], &verdict)
    }
}

/// The tests in one file.
#[derive(Default)]
pub struct Cases {
    pub cases: Vec<Case>,
    pub mistakes: Vec<Diagnostic>,
}

impl Cases {
    /// Those of a policy's own text. The tests of a file that it extends are about that file.
    pub fn of(name: &PolicyName, policy: &Policy, engine: &Engine) -> Result<Self> {
        let text = match (name, policy.texts()) {
            (PolicyName::Shipped(name), _) => &crate::policies::shipped(engine, name)?.text,
            (PolicyName::File(_), [text, ..]) => text,
            (PolicyName::File(_), []) => return Ok(Self::default()),
        };
        let Some(cases) = Self::read(name, text, policy) else { bail!("{name}: its tests are not TOML") };
        Ok(cases)
    }

    /// Nothing, when the text is no TOML. Any policy serves as `judge`, which only says whether a call is well formed.
    pub fn read(name: &PolicyName, text: &str, judge: &Policy) -> Option<Self> {
        read::cases(&name.to_string(), text, judge)
    }
}
