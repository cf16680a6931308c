//! `errwarden decide`: verdicts for one call, or for a stream of them.

use std::io::{self, BufWriter, IsTerminal, Write};

use anyhow::{Context, Result, bail};
use errwarden::Policy;

use super::Exit;
use crate::input::{CallInput, Lines, Source};
use crate::policies::{self, PolicyOption};
use crate::show::{self, Page};
use crate::verdict::Verdict;

/// Give the verdict on a failure
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  errwarden decide examples/timed-out-write.json
  curl -si -X POST localhost:8080/orders | errwarden decide --method POST
  errwarden decide --transport timeout --read-only --attempt 1
  errwarden decide --jsonl --policy acme.toml calls.jsonl > verdicts.jsonl

The exit code is 0 whatever the verdict says, and 2 for input that is no call.")]
pub struct Decide {
    #[command(flatten)]
    policy: PolicyOption,

    /// Print JSON on a terminal too
    #[arg(long)]
    json: bool,

    /// Print text into a pipe too
    #[arg(long, conflicts_with_all = ["json", "jsonl"])]
    text: bool,

    /// Read a call from each line, and write a verdict for each as it comes
    #[arg(long)]
    jsonl: bool,

    #[command(flatten)]
    input: CallInput,
}

impl Decide {
    pub fn run(self) -> Result<Exit> {
        let policy = self.policy.policy.load(&policies::engine()?)?;
        if self.jsonl { self.each_line(&policy) } else { self.once(&policy) }.map(|()| Exit::Done)
    }

    fn once(&self, policy: &Policy) -> Result<()> {
        let verdict = self.input.ask(|call, body| policy.decide_json(call, body))?;
        let is_terminal = io::stdout().is_terminal();
        if self.text || (is_terminal && !self.json) {
            Page::default().verdict(&Verdict::parse(&verdict)?).print()?;
        } else {
            show::json_line(&mut io::stdout(), &verdict, is_terminal)?;
        }
        Ok(())
    }

    fn each_line(&self, policy: &Policy) -> Result<()> {
        let overlay = self.input.flags.overlay()?;
        let Source { name, reader, .. } = Source::open(self.input.file.as_deref())?;
        let mut lines = Lines::new(reader);
        let is_terminal = io::stdout().is_terminal();
        let mut out = BufWriter::with_capacity(256 << 10, io::stdout().lock());
        let (mut first_error, mut errors) = (None, 0);
        let decide = |call: &[u8]| overlay.ask(call, |call| policy.decide_json(call, None));
        while let Some(verdicts) = lines.map_ready(decide).with_context(|| name.clone())? {
            for (number, verdict) in verdicts {
                let answer = verdict.unwrap_or_else(|error| {
                    let error = format!("line {number}: {error}");
                    let answer = serde_json::json!({ "error": error }).to_string();
                    first_error.get_or_insert(error);
                    errors += 1;
                    answer
                });
                show::json_line(&mut out, &answer, is_terminal)?;
            }
            // Whoever writes the next line may be waiting for the last answer.
            out.flush()?;
        }
        match (first_error, errors) {
            (None, _) => Ok(()),
            (Some(error), 1) => bail!("{name}: {error}"),
            (Some(error), _) => bail!("{name}: {error} (the first of {errors} lines that are no call)"),
        }
    }
}
