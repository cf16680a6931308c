//! The parts of a verdict's JSON form that the commands look at.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Deserialize)]
pub struct Verdict {
    pub failed: bool,
    pub envelope: Option<Envelope>,
    pub retry: Option<Retry>,
    pub redactions: Vec<Redaction>,
    pub response: Option<Response>,
    pub decided_by: DecidedBy,
    pub mock: bool,
    pub uninspected: bool,
    pub audit: Option<String>,
}

#[derive(Deserialize)]
pub struct Envelope {
    pub code: String,
    pub message: String,
    pub outcome: String,
    pub retryable: bool,
    pub request_id: Option<String>,
    pub upstream_code: Option<String>,
    pub next_steps: Vec<String>,
    pub details: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
pub struct Retry {
    pub action: String,
    pub automatic: bool,
    pub after_ms: Option<u64>,
    pub reason: String,
}

#[derive(Deserialize)]
pub struct Redaction {
    pub at: String,
    pub kind: String,
}

#[derive(Deserialize)]
pub struct Response {
    pub status: u16,
    pub headers: BTreeMap<String, Value>,
    pub body: String,
}

#[derive(Deserialize)]
pub struct DecidedBy {
    pub policy: String,
    pub rule: Option<String>,
}

impl Verdict {
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    pub fn code(&self) -> Option<&str> {
        Some(&self.envelope.as_ref()?.code)
    }

    pub fn outcome(&self) -> Option<&str> {
        Some(&self.envelope.as_ref()?.outcome)
    }

    pub fn action(&self) -> Option<&str> {
        Some(&self.retry.as_ref()?.action)
    }

    pub fn is_retryable(&self) -> bool {
        self.envelope.as_ref().is_some_and(|envelope| envelope.retryable)
    }

    pub fn is_automatic(&self) -> bool {
        self.retry.as_ref().is_some_and(|retry| retry.automatic)
    }
}
