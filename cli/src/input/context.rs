//! The flags that describe a call, and how they are laid over one.

use std::collections::BTreeMap;
use std::env;

use anyhow::{Context, Result};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

const HEADING: &str = "About the call";

/// What stays the same from call to call.
#[derive(clap::Args)]
pub struct Caller {
    /// A role of the caller; repeat for more
    #[arg(long = "role", value_name = "ROLE", help_heading = HEADING)]
    pub roles: Vec<String>,

    /// The dialect that the upstream speaks [default: recognized from the reply]
    #[arg(long, value_name = "DIALECT", help_heading = HEADING)]
    pub upstream: Option<String>,

    /// Hide the value of this environment variable; repeat for more
    #[arg(long = "secret-env", value_name = "NAME", help_heading = HEADING)]
    secret_variables: Vec<String>,
}

impl Caller {
    /// Secrets come by name, since other users can read a command line.
    pub fn secrets(&self) -> Result<Vec<String>> {
        let value =
            |name| env::var(name).ok().with_context(|| format!("--secret-env: `{name}` is not set to any text"));
        self.secret_variables.iter().map(value).collect()
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = HEADING)]
pub struct ContextFlags {
    /// The request's HTTP method. Without it or a hint, the call is taken for a write
    #[arg(short = 'X', long)]
    method: Option<String>,

    /// The name of the MCP tool that was called
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,

    /// The call changes nothing
    #[arg(long)]
    read_only: bool,

    /// Repeating the call adds no effect
    #[arg(long)]
    idempotent: bool,

    /// The request carried this key, and the upstream honours it
    #[arg(long, value_name = "KEY")]
    idempotency_key: Option<String>,

    /// What the caller sent
    #[arg(long, value_name = "JSON", value_parser = |text: &str| RawValue::from_string(text.into()))]
    arguments: Option<Box<RawValue>>,

    /// No whole reply came, for this reason
    #[arg(long, value_name = "REASON", value_parser = ["dns", "connect", "tls", "timeout", "reset", "cancelled"])]
    pub transport: Option<String>,

    /// Who failed
    #[arg(long, value_name = "WHO", value_parser = ["server", "target", "gateway"])]
    source: Option<String>,

    /// The tool made no other request than the one to this target
    #[arg(long)]
    only_request: bool,

    /// Which try this was, from 1. Without it no retry is automatic
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    attempt: Option<u32>,

    /// The outcome in the previous try's verdict
    #[arg(long, value_name = "OUTCOME", value_parser = ["failed", "indeterminate", "succeeded", "partial"])]
    earlier_outcome: Option<String>,

    /// Add the upstream's own words, for an operator
    #[arg(long)]
    audit: bool,

    #[command(flatten)]
    caller: Caller,
}

impl ContextFlags {
    pub fn is_head(&self) -> bool {
        self.method.as_ref().is_some_and(|method| method.eq_ignore_ascii_case("HEAD"))
    }

    pub fn overlay(&self) -> Result<Overlay> {
        let flag = |is_set: bool| json!(is_set.then_some(true));
        let list = |items: &[String]| json!((!items.is_empty()).then_some(items));
        let values: [(&'static [&'static str], Value); 14] = [
            (&["failure", "transport"], json!(self.transport)),
            (&["failure", "source"], json!(self.source)),
            (&["context", "method"], json!(self.method.as_deref().map(str::to_ascii_uppercase))),
            (&["context", "tool", "name"], json!(self.tool)),
            (&["context", "tool", "readOnlyHint"], flag(self.read_only)),
            (&["context", "tool", "idempotentHint"], flag(self.idempotent)),
            (&["context", "idempotency_key"], json!(self.idempotency_key)),
            (&["context", "only_request"], flag(self.only_request)),
            (&["context", "attempt"], json!(self.attempt)),
            (&["context", "earlier_outcome"], json!(self.earlier_outcome)),
            (&["context", "audit"], flag(self.audit)),
            (&["context", "roles"], list(&self.caller.roles)),
            (&["context", "upstream"], json!(self.caller.upstream)),
            (&["context", "secrets"], list(&self.caller.secrets()?)),
        ];
        let mut fields = Vec::new();
        for (path, value) in values.into_iter().filter(|(_, value)| !value.is_null()) {
            fields.push((path, to_raw_value(&value)?));
        }
        fields.extend(self.arguments.clone().map(|arguments| (&["context", "arguments"][..], arguments)));
        Ok(Overlay(fields))
    }
}

/// Values to set in each call, by path.
pub struct Overlay(Vec<(&'static [&'static str], Box<RawValue>)>);

impl Overlay {
    /// Gives `ask` the call with these values set. With none, the call is not even parsed.
    pub fn ask<E: Into<anyhow::Error>>(&self, call: &[u8], ask: impl Fn(&[u8]) -> Result<String, E>) -> Result<String> {
        if self.0.is_empty() {
            return ask(call).map_err(E::into);
        }
        let changed = serde_json::from_slice(call).and_then(|call| {
            self.0.iter().try_fold(call, |call: Box<RawValue>, (path, value)| set(&call, path, value))
        });
        match changed {
            Ok(call) => ask(call.get().as_bytes()).map_err(E::into),
            // The engine says better what is wrong with a call.
            Err(error) => Err(ask(call).err().map_or_else(|| error.into(), E::into)),
        }
    }
}

/// The rest of `old` stays raw text, so that no number is rounded. A list is added to, so that no secret is lost.
fn set(old: &RawValue, path: &[&str], new: &RawValue) -> serde_json::Result<Box<RawValue>> {
    if let [key, rest @ ..] = path {
        let mut members = serde_json::from_str::<Option<BTreeMap<String, &RawValue>>>(old.get())?.unwrap_or_default();
        let member = members.get(*key).copied().unwrap_or(RawValue::NULL);
        let is_list = matches!(*key, "roles" | "secrets");
        let member = if is_list { joined(member, new)? } else { set(member, rest, new)? };
        members.insert((*key).into(), &member);
        to_raw_value(&members)
    } else {
        Ok(new.to_owned())
    }
}

fn joined(one: &RawValue, other: &RawValue) -> serde_json::Result<Box<RawValue>> {
    let items = |list| serde_json::from_str::<Option<Vec<&RawValue>>>(list).map(Option::unwrap_or_default);
    to_raw_value(&[items(one.get())?, items(other.get())?].concat())
}
