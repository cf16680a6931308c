//! Puts what the server did to the current policy.

use std::collections::BTreeMap;
use std::time::SystemTime;

use anyhow::Result;
use errwarden::{Change, Engine, Tenants, Transport, Watch};
use serde::Serialize;
use serde_json::value::RawValue;

use super::calls::Call;
use super::log::{Log, audit_line, record_line};
use super::secrets::sensitive_variables;
use super::tools::Tool;
use crate::input::Caller;
use crate::policies::PolicyName;
use crate::show;
use crate::verdict::Verdict;

pub struct Judge {
    /// Only its default is used, which the watch swaps.
    policies: Tenants,
    _watch: Option<Watch>,
    caller: Caller,
    secrets: Vec<String>,
    environment: BTreeMap<String, String>,
    audit: Option<Log>,
    record: Option<Log>,
}

/// How a try ended.
#[derive(Clone, Copy)]
pub struct Ending<'a> {
    /// With the client's id in it.
    pub reply: Option<&'a str>,
    pub transport: Option<Transport>,
}

impl Ending<'_> {
    pub fn without_reply(transport: Transport) -> Self {
        Self { reply: None, transport: Some(transport) }
    }
}

/// The JSON form of a call, in which `null` means absent.
#[derive(Serialize)]
struct Question<'a> {
    failure: Failure,
    context: Context<'a>,
}

#[derive(Serialize)]
struct Failure {
    transport: Option<&'static str>,
}

#[derive(Default, Serialize)]
struct Context<'a> {
    rpc: Option<Rpc<'a>>,
    tool: Option<&'a Tool>,
    arguments: Option<&'a RawValue>,
    attempt: Option<u32>,
    earlier_outcome: Option<&'a str>,
    roles: &'a [String],
    upstream: Option<&'a str>,
    now_ms: u128,
    seed: u32,
    secrets: &'a [String],
    environment: Option<&'a BTreeMap<String, String>>,
    audit: bool,
}

#[derive(Serialize)]
struct Rpc<'a> {
    id: &'a RawValue,
    method: &'a str,
    protocol_version: Option<&'a str>,
}

impl Judge {
    pub fn new(
        engine: &Engine,
        name: &PolicyName,
        caller: Caller,
        audit: Option<Log>,
        record: Option<Log>,
    ) -> Result<Self> {
        let policy = name.load(engine)?;
        let (secrets, environment) = (caller.secrets()?, sensitive_variables(&policy)?);
        let policies = Tenants::new(policy);
        let watch = match name {
            PolicyName::File(path) if path.is_file() => Some(policies.watch_file(engine, path, reporter())?),
            _ => None,
        };
        Ok(Self { policies, _watch: watch, caller, secrets, environment, audit, record })
    }

    /// The verdict on one try of a client's call. Without `can_resend`, it asks for no resend.
    pub fn call(&self, call: &Call, ending: Ending, can_resend: bool) -> Result<Verdict> {
        let rpc = Rpc { id: &call.raw_id, method: &call.method, protocol_version: call.protocol_version.as_deref() };
        let context = Context {
            rpc: Some(rpc),
            tool: call.tool.as_ref(),
            arguments: call.arguments.as_deref(),
            attempt: can_resend.then_some(call.attempt),
            earlier_outcome: call.earlier_outcome.as_deref(),
            ..self.context()
        };
        self.ask(Some(call), ending, context)
    }

    /// The verdict on a message that answers no open call.
    pub fn other(&self, message: &str) -> Result<Verdict> {
        self.ask(None, Ending { reply: Some(message), transport: None }, self.context())
    }

    fn context(&self) -> Context<'_> {
        Context {
            roles: &self.caller.roles,
            upstream: self.caller.upstream.as_deref(),
            now_ms: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis(),
            seed: fastrand::u32(..),
            secrets: &self.secrets,
            environment: Some(&self.environment),
            audit: self.audit.is_some(),
            ..Context::default()
        }
    }

    fn ask(&self, call: Option<&Call>, ending: Ending, context: Context) -> Result<Verdict> {
        let time_ms = context.now_ms;
        let failure = Failure { transport: ending.transport.map(Transport::as_str) };
        let (question, body) = (serde_json::to_vec(&Question { failure, context })?, ending.reply.map(str::as_bytes));
        let policy = self.policies.default_policy();
        let json = policy.decide_json(&question, body)?;
        let verdict = Verdict::parse(&json)?;

        if let Some(log) = self.record.as_ref().filter(|_| call.is_some()) {
            log.append(record_line(&policy, &question, body));
        }
        if let Some(log) = self.audit.as_ref().filter(|_| verdict.failed || !verdict.redactions.is_empty()) {
            log.append(audit_line(time_ms, call, &json));
        }
        Ok(verdict)
    }
}

/// Tells the operator what became of each change to the policy file.
fn reporter() -> impl FnMut(Change) + Send {
    let mut is_first = true;
    move |change| match change {
        Change::Loaded { .. } if is_first => is_first = false,
        Change::Loaded { policy, .. } => {
            show::note(format_args!("errwarden reloaded {} ({})", policy.name(), policy.digest()))
        }
        Change::Refused { error, .. } => show::warn(format_args!("errwarden keeps the last good policy: {error}")),
        Change::Removed { .. } => {}
    }
}
