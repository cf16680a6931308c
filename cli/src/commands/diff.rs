//! `errwarden diff`: what a change of policy does to recorded calls.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Exit;
use crate::diff::{Change, Report};
use crate::input::{Lines, Source};
use crate::policies::{self, PolicyName};

/// Files shorter than this, in bytes, are done before anyone could read a progress bar.
const LONG_FILE: u64 = 1 << 20;

/// Show which verdicts a change of policy alters, the risky changes first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  errwarden diff default acme.toml calls.jsonl
  errwarden diff <(git show HEAD:acme.toml) acme.toml calls.jsonl

`errwarden wrap --record calls.jsonl` collects calls. The exit code is 1 when anything differs.")]
pub struct Diff {
    /// The policy in use: a path, or the name of a shipped policy
    #[arg(value_hint = clap::ValueHint::FilePath)]
    old: PolicyName,

    /// The policy that would replace it
    #[arg(value_hint = clap::ValueHint::FilePath)]
    new: PolicyName,

    /// A call on each line, or `-` for standard input
    calls: PathBuf,

    /// List every kind of change and every line, however many there are
    #[arg(long)]
    all: bool,
}

impl Diff {
    pub fn run(self) -> Result<Exit> {
        let engine = policies::engine()?;
        let (old, new) = (self.old.load(&engine)?, self.new.load(&engine)?);
        let mut report = Report::new(&old.check()?.facts, &new.check()?.facts);

        let Source { name, length, reader } = Source::open(Some(&self.calls))?;
        let progress = progress_bar(length)?;
        let mut lines = Lines::new(progress.wrap_read(reader));
        let compare = |call: &[u8]| Change::between(call, &old.decide_json(call, None)?, &new.decide_json(call, None)?);
        while let Some(changes) = lines.map_ready(compare).with_context(|| name.clone())? {
            for (number, change) in changes {
                report.add(number, change.with_context(|| format!("{name}: line {number}"))?);
            }
        }
        progress.finish_and_clear();
        ensure!(report.calls() > 0, "{name}: there are no calls in it");
        report.page(self.all).print()?;
        Ok(if report.has_differences() { Exit::Findings } else { Exit::Done })
    }
}

/// It draws on standard error, and only if that is a terminal.
fn progress_bar(length: Option<u64>) -> Result<ProgressBar> {
    let (bar, template) = match length {
        Some(..LONG_FILE) => return Ok(ProgressBar::hidden()),
        Some(length) => (ProgressBar::new(length), "{wide_bar} {bytes} of {total_bytes}, {eta} left"),
        None => (ProgressBar::new_spinner(), "{spinner} {bytes}"),
    };
    Ok(bar.with_style(ProgressStyle::with_template(template)?).with_finish(ProgressFinish::AndClear))
}
