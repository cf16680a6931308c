//! The credentials in the server's environment.

use std::collections::BTreeMap;
use std::env;

use anyhow::Result;
use errwarden::Policy;
use serde_json::{Value, json};

/// The values that the engine would not let into a record. Asking once spares every call the whole environment.
pub fn in_environment(policy: &Policy) -> Result<Vec<String>> {
    let variables =
        env::vars_os().map(|(name, value)| [name, value].map(|it| it.to_string_lossy().into_owned()).into());
    let variables: BTreeMap<String, String> = variables.collect();
    let call = json!({ "context": { "environment": variables } }).to_string();
    let recorded: Value = serde_json::from_str(&policy.record_json(call.as_bytes(), None)?)?;
    let kept = &recorded["context"]["environment"];
    Ok(variables.into_iter().filter(|(name, value)| kept[name] != *value).map(|(_, value)| value).collect())
}
