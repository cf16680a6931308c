//! The files of `--audit` and `--record`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use errwarden::Policy;
use serde::Serialize;
use serde_json::value::RawValue;

use super::calls::Call;
use crate::show;

/// A file of JSON Lines that only grows.
pub struct Log {
    path: PathBuf,
    file: File,
}

impl Log {
    /// A new file is for its owner alone, since it will hold what callers may not see.
    pub fn open(path: PathBuf) -> Result<Self> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.create(true).append(true).open(&path).with_context(|| path.display().to_string())?;
        Ok(Self { path, file })
    }

    /// Each line is one write, so that several wrappers can share a file. A lost line costs the client no answer.
    pub fn append(&self, line: Result<String>) {
        if let Err(error) = line.and_then(|line| Ok((&self.file).write_all((line + "\n").as_bytes())?)) {
            show::warn(format_args!("errwarden could not write to {}: {error}", self.path.display()));
        }
    }
}

#[derive(Serialize)]
struct AuditLine<'a> {
    time_ms: u128,
    id: Option<&'a RawValue>,
    method: Option<&'a str>,
    tool: Option<&'a str>,
    attempt: Option<u32>,
    verdict: &'a RawValue,
}

pub fn audit_line(time_ms: u128, call: Option<&Call>, verdict: &str) -> Result<String> {
    // The response repeats the envelope, or is a whole result with the user's data.
    let verdict = without("response", verdict)?;
    Ok(serde_json::to_string(&AuditLine {
        time_ms,
        id: call.map(|call| &*call.raw_id),
        method: call.map(|call| call.method.as_str()),
        tool: call.and_then(|call| Some(call.tool.as_ref()?.name.as_str())),
        attempt: call.map(|call| call.attempt),
        verdict: &verdict,
    })?)
}

pub fn record_line(policy: &Policy, question: &[u8], body: Option<&[u8]>) -> Result<String> {
    let recorded = policy.record_json(question, body)?;
    let mut parts: BTreeMap<&str, &RawValue> = serde_json::from_str(&recorded)?;
    // What is left of the environment is of no use to a replay.
    let context = without("environment", parts.get("context").map_or("{}", |context| context.get()))?;
    parts.insert("context", &context);
    Ok(serde_json::to_string(&parts)?)
}

fn without(key: &str, object: &str) -> Result<Box<RawValue>> {
    let mut members: BTreeMap<&str, &RawValue> = serde_json::from_str(object)?;
    members.remove(key);
    Ok(serde_json::value::to_raw_value(&members)?)
}
