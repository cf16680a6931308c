//! Which of the server's environment variables hold credentials.

use std::collections::BTreeMap;
use std::env;

use anyhow::Result;
use errwarden::Policy;
use serde_json::{Value, json};

/// The variables that the engine would not let into a record as they are. Asking once spares each call the rest.
///
/// They go on being passed with their names, since only the engine knows which part of a value is the secret.
pub fn sensitive_variables(policy: &Policy) -> Result<BTreeMap<String, String>> {
    let variables =
        env::vars_os().map(|(name, value)| [name, value].map(|it| it.to_string_lossy().into_owned()).into());
    let mut variables: BTreeMap<String, String> = variables.collect();
    let call = json!({ "context": { "environment": variables } }).to_string();
    let recorded: Value = serde_json::from_str(&policy.record_json(call.as_bytes(), None)?)?;
    variables.retain(|name, value| recorded["context"]["environment"][name] != *value);
    Ok(variables)
}
