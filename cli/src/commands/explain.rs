//! `errwarden explain`: how a verdict comes about.

use std::io::{self, IsTerminal};

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Exit;
use crate::input::CallInput;
use crate::policies::{self, PolicyOption};
use crate::show::{self, PLAIN, Page, STRONG};
use crate::verdict::Verdict;

/// Show the evidence, the rule that won, why a retry is or is not allowed, and what hid what
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  errwarden explain examples/timed-out-write.json
  curl -si localhost:8080/orders/7 | errwarden explain --method GET --policy acme.toml")]
pub struct Explain {
    #[command(flatten)]
    policy: PolicyOption,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    input: CallInput,
}

#[derive(Deserialize)]
struct Explanation {
    evidence: Map<String, Value>,
    steps: Vec<Step>,
    verdict: Verdict,
}

#[derive(Deserialize)]
struct Step {
    stage: String,
    text: String,
}

impl Explain {
    pub fn run(self) -> Result<Exit> {
        let policy = self.policy.policy.load(&policies::engine()?)?;
        let json = self.input.ask(|call, body| policy.explain_json(call, body))?;
        if self.json {
            show::json_line(&mut io::stdout(), &json, io::stdout().is_terminal())?;
        } else {
            serde_json::from_str::<Explanation>(&json)?.page().print()?;
        }
        Ok(Exit::Done)
    }
}

impl Explanation {
    fn page(&self) -> Page {
        let labels = self.evidence.keys().chain(self.steps.iter().map(|step| &step.stage));
        let width = labels.map(String::len).max().unwrap_or_default().max(10);
        let mut page = Page::default();
        if !self.evidence.is_empty() {
            page.line(STRONG, "Evidence");
            for (name, text) in &self.evidence {
                page.field(name, width, PLAIN, text.as_str().unwrap_or_default());
            }
            page.end_line();
        }
        page.line(STRONG, "Steps");
        for steps in self.steps.chunk_by(|one, next| one.stage == next.stage) {
            let texts: Vec<_> = steps.iter().map(|step| step.text.as_str()).collect();
            page.field(&steps[0].stage, width, PLAIN, texts.join("\n"));
        }
        page.end_line().text(STRONG, "Verdict: ").verdict(&self.verdict);
        page
    }
}
