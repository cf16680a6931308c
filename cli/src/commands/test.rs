//! `errwarden test`: runs a policy's own cases.

use anyhow::Result;

use super::Exit;
use super::check::{Checked, checked};
use crate::policies::{self, PolicyName};
use crate::show::{BAD, FAINT, GOOD, PLAIN, Page, count};

/// Run the `[[test]]` tables of policies
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  errwarden test acme.toml
  errwarden test default transparent

The exit code is 1 when a test fails, and when a policy has a mistake or no tests.")]
pub struct Test {
    /// Paths of TOML files or components, or names of shipped policies
    #[arg(required = true, value_name = "POLICY", value_hint = clap::ValueHint::FilePath)]
    policies: Vec<PolicyName>,
}

impl Test {
    pub fn run(self) -> Result<Exit> {
        let engine = policies::engine()?;
        let mut exit = Exit::Done;
        for name in &self.policies {
            if !checked(name, &engine)?.map_or(Ok(false), |checked| passes(name, &checked))? {
                exit = Exit::Findings;
            }
        }
        Ok(exit)
    }
}

fn passes(name: &PolicyName, Checked { policy, cases, .. }: &Checked) -> Result<bool> {
    let mut page = Page::default();
    let mut failures = 0;
    for case in cases {
        let unmet = case.run(policy)?;
        if unmet.is_empty() {
            page.text(GOOD, "  ok      ").line(PLAIN, &case.name);
        } else {
            failures += 1;
            page.text(BAD, "  FAILED  ").text(PLAIN, &case.name).line(FAINT, format_args!("  {name}:{}", case.line));
            page.field("", 8, PLAIN, unmet.join("\n"));
        }
    }
    let tests = count(cases.len(), "test");
    let (is_good, summary) = match (cases.len(), failures) {
        (0, _) => (false, "it has no tests; add a `[[test]]`, as in the file that `errwarden init` writes".into()),
        (_, 0) => (true, format!("{tests} passed")),
        _ => (false, format!("{failures} of {tests} failed")),
    };
    page.conclusion(is_good, name, summary).print()?;
    Ok(is_good)
}
