//! What a test can expect of a verdict.

use anyhow::Result;
use serde_json::{Value, json};

use crate::reading;
use crate::verdict::Verdict;

pub const KEYS: [&str; 9] = ["failed", "code", "outcome", "action", "automatic", "rule", "status", "keeps", "hides"];

pub enum Expectation {
    Failed(bool),
    Code(String),
    Outcome(String),
    Action(String),
    Automatic(bool),
    Rule(String),
    Status(u16),
    Keeps(Vec<String>),
    Hides(Vec<String>),
}

impl Expectation {
    /// `key` is one of [`KEYS`]. The error names the type that it takes.
    pub fn new(key: &str, value: &Value) -> Result<Self, &'static str> {
        let boolean = || value.as_bool().ok_or("`true` or `false`");
        let string = || value.as_str().map(String::from).ok_or("a string");
        let strings = || {
            let list = serde_json::from_value::<Vec<String>>(value.clone()).ok().or_else(|| Some(vec![string().ok()?]));
            list.filter(|list| !list.is_empty() && !list.iter().any(String::is_empty)).ok_or("a list of phrases")
        };
        match key {
            "failed" => boolean().map(Self::Failed),
            "code" => string().map(Self::Code),
            "outcome" => string().map(Self::Outcome),
            "action" => string().map(Self::Action),
            "automatic" => boolean().map(Self::Automatic),
            "rule" => string().map(Self::Rule),
            "status" => value.as_u64().and_then(|it| it.try_into().ok()).map(Self::Status).ok_or("an HTTP status"),
            "keeps" => strings().map(Self::Keeps),
            _ => strings().map(Self::Hides),
        }
    }
}

/// A sentence for each expectation that the verdict on this failure does not meet.
pub fn unmet(expectations: &[Expectation], failure: &Value, verdict_json: &str) -> Result<Vec<String>> {
    let verdict = Verdict::parse(verdict_json)?;
    let (status, body) = match &verdict.response {
        Some(response) => (json!(response.status), response.body.clone()),
        None => (failure["status"].clone(), reading::original_body(failure)),
    };
    let mut unmet = Vec::new();
    for expectation in expectations {
        let (key, expected, found) = match expectation {
            Expectation::Failed(it) => ("failed", json!(it), json!(verdict.failed)),
            Expectation::Code(it) => ("code", json!(it), json!(verdict.code())),
            Expectation::Outcome(it) => ("outcome", json!(it), json!(verdict.outcome())),
            Expectation::Action(it) => ("action", json!(it), json!(verdict.action())),
            Expectation::Automatic(it) => ("automatic", json!(it), json!(verdict.is_automatic())),
            Expectation::Rule(it) => ("rule", json!(it), json!(verdict.decided_by.rule)),
            Expectation::Status(it) => ("status", json!(it), status.clone()),
            Expectation::Keeps(phrases) => {
                let lost = phrases.iter().filter(|phrase| !reading::contains(&body, phrase));
                unmet.extend(lost.map(|phrase| format!("keeps: the reply lacks {phrase:?}")));
                continue;
            }
            Expectation::Hides(phrases) => {
                let is_shown = |phrase: &&String| [verdict_json, &body].iter().any(|it| reading::contains(it, phrase));
                unmet.extend(phrases.iter().filter(is_shown).map(|phrase| format!("hides: {phrase:?} is visible")));
                continue;
            }
        };
        if expected != found {
            let found = if found.is_null() { "none".into() } else { found.to_string() };
            unmet.push(format!("{key}: expected {expected}, found {found}"));
        }
    }
    Ok(unmet)
}
