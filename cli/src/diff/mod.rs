//! Compares the verdicts of two policies on one call.

mod report;
mod visible;

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::value::RawValue;
use serde_json::{Value, json};

pub use self::report::Report;
use crate::verdict::Verdict;

/// Fields whose two values are worth showing, and what the report calls each.
const SHOWN: [(&str, &str); 7] = [
    ("failed", "/failed"),
    ("code", "/envelope/code"),
    ("outcome", "/envelope/outcome"),
    ("action", "/retry/action"),
    ("automatic", "/retry/automatic"),
    ("status", "/response/status"),
    ("uninspected", "/uninspected"),
];

/// Fields that are only named, and only when none of the above differs.
const NAMED: [(&str, &str); 9] = [
    ("wait", "/retry/after_ms"),
    ("reason", "/retry/reason"),
    ("message", "/envelope/message"),
    ("next steps", "/envelope/next_steps"),
    ("details", "/envelope/details"),
    ("redactions", "/redactions"),
    ("reply headers", "/response/headers"),
    ("reply body", "/response/body"),
    ("audit", "/audit"),
];

/// How a verdict changed.
pub struct Change {
    /// The same for calls that changed in the same way.
    summary: String,
    retry: Option<NewRetry>,
    /// Upstream text that the caller could not read before.
    visible: Vec<String>,
}

enum NewRetry {
    Automatic,
    Advised,
}

impl Change {
    /// Nothing, if the verdicts differ only in what decided them.
    pub fn between(call: &[u8], old_json: &str, new_json: &str) -> Result<Option<Self>> {
        if substance(old_json)? == substance(new_json)? {
            return Ok(None);
        }
        let (old, new) = (Verdict::parse(old_json)?, Verdict::parse(new_json)?);
        let retry = if new.is_automatic() && !old.is_automatic() {
            Some(NewRetry::Automatic)
        } else {
            (new.is_retryable() && !old.is_retryable()).then_some(NewRetry::Advised)
        };
        let visible = visible::newly_visible(call, old.response.as_ref(), new.response.as_ref());
        Ok(Some(Self { summary: summary(old_json, new_json), retry, visible }))
    }
}

fn substance(verdict: &str) -> Result<Vec<(&str, &str)>> {
    let members: BTreeMap<&str, &RawValue> = serde_json::from_str(verdict)?;
    Ok(members.into_iter().filter(|(key, _)| *key != "decided_by").map(|(key, value)| (key, value.get())).collect())
}

fn summary(old: &str, new: &str) -> String {
    // `details` may nest too deep for a `Value`, which leaves only the last resort below.
    let [old, new] = [old, new].map(|verdict| serde_json::from_str(verdict).unwrap_or(json!({})));
    let differs = |(_, pointer): &&(&str, &str)| old.pointer(pointer) != new.pointer(pointer);
    let text = |verdict: &Value, pointer| match verdict.pointer(pointer) {
        Some(Value::String(text)) => text.clone(),
        other => other.map_or("none".into(), Value::to_string),
    };
    let shown = SHOWN.iter().filter(differs);
    let shown: Vec<_> = shown.map(|(name, at)| format!("{name} {} → {}", text(&old, at), text(&new, at))).collect();
    let named: Vec<_> = NAMED.iter().filter(differs).map(|(name, _)| *name).collect();
    match (shown.is_empty(), named.is_empty()) {
        (false, _) => shown.join(", "),
        (true, false) => format!("only {}", named.join(", ")),
        (true, true) => "only the envelope".into(),
    }
}
