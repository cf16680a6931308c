//! `errwarden wrap`: a policy in front of a stdio MCP server.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::Exit;
use crate::input::Caller;
use crate::policies::{self, PolicyOption};
use crate::wrap::{self, Judge, Log, Settings};

/// Run an MCP server that speaks over stdio, and enforce a policy on all that it answers
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  errwarden wrap -- npx @modelcontextprotocol/server-filesystem /srv/notes
  errwarden wrap --policy acme.toml --trust-hints --timeout 30s --audit audit.jsonl -- mcp-server-git

Put it before the server's command in the client's configuration. A policy file is reloaded when it changes.
The exit code is the server's.")]
pub struct Wrap {
    #[command(flatten)]
    policy: PolicyOption,

    /// Let the server's own readOnlyHint and idempotentHint authorize retries
    #[arg(long)]
    trust_hints: bool,

    /// How long the server has for each try, such as 30s, 500ms or 2m [default: no limit]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,

    /// Append a line to this file for each failure and redaction, with the server's own words
    #[arg(long, value_name = "FILE")]
    audit: Option<PathBuf>,

    /// Append each call to this file, without credentials, for `errwarden diff`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// The server's command and its arguments
    #[arg(required = true, trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,

    #[command(flatten)]
    caller: Caller,
}

impl Wrap {
    pub fn run(self) -> Result<Exit> {
        let engine = policies::engine()?;
        let [audit, record] = [self.audit, self.record].map(|path| path.map(Log::open).transpose());
        let judge = Judge::new(&engine, &self.policy.policy, self.caller, audit?, record?)?;
        let settings = Settings { trust_hints: self.trust_hints, timeout: self.timeout };
        wrap::serve(&self.command, judge, settings).map(Exit::Server)
    }
}

/// A bare number counts seconds.
fn duration(text: &str) -> Result<Duration, &'static str> {
    const DAY: f64 = 86_400.0;
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds =
        units.iter().find_map(|(unit, size)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * size));
    let seconds = seconds.filter(|seconds| (0.001..=DAY).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a time from 1ms to 24h, such as 30s")
}
