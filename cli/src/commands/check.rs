//! `errwarden check`: every mistake in a policy.

use std::fs;

use anyhow::Result;
use errwarden::{Diagnostic, Engine, LoadError, Policy, Review};

use super::Exit;
use crate::cases::{Case, Cases};
use crate::policies::{self, PolicyName};
use crate::show::{PLAIN, Page, count};

/// Find the mistakes in policies, and list the facts that they declare
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  errwarden check acme.toml
  errwarden check --strict tenants/*.toml

The exit code is 1 when there is a mistake.")]
pub struct Check {
    /// Paths of TOML files or components, or names of shipped policies
    #[arg(required = true, value_name = "POLICY", value_hint = clap::ValueHint::FilePath)]
    policies: Vec<PolicyName>,

    /// Count a warning, such as a rule that can never match, as a mistake
    #[arg(long)]
    strict: bool,
}

impl Check {
    pub fn run(self) -> Result<Exit> {
        let engine = policies::engine()?;
        let mut exit = Exit::Done;
        for name in &self.policies {
            let Some(Checked { policy, review, cases }) = checked(name, &engine)? else {
                exit = Exit::Findings;
                continue;
            };
            let mut page = Page::default();
            review.warnings.iter().for_each(|warning| _ = page.warning(warning));
            let is_good = !self.strict || review.warnings.is_empty();
            let (tests, warnings) = (count(cases.len(), "test"), count(review.warnings.len(), "warning"));
            page.conclusion(is_good, name, format_args!("{tests}, {warnings}"));
            page.field("digest", 8, PLAIN, policy.digest());
            if !review.facts.is_empty() {
                page.field("declares", 8, PLAIN, review.facts.join("\n"));
            }
            page.print()?;
            if !is_good {
                exit = Exit::Findings;
            }
        }
        Ok(exit)
    }
}

/// A policy with no mistake in it.
pub struct Checked {
    pub policy: Policy,
    pub review: Review,
    pub cases: Vec<Case>,
}

/// Loads and checks a policy and its tests. If there are mistakes, prints them all and gives nothing.
pub fn checked(name: &PolicyName, engine: &Engine) -> Result<Option<Checked>> {
    let mistakes = match name.load(engine).and_then(|policy| Ok((policy.check()?, policy))) {
        Ok((review, policy)) => match Cases::of(name, &policy, engine)? {
            Cases { cases, mistakes } if mistakes.is_empty() => return Ok(Some(Checked { policy, review, cases })),
            Cases { mistakes, .. } => mistakes,
        },
        Err(LoadError::Invalid(mistakes)) if matches!(name, PolicyName::File(_)) => {
            [mistakes, mistakes_in_tests(name, engine)?].concat()
        }
        Err(error) => return Err(error.into()),
    };
    let mut page = Page::default();
    mistakes.iter().for_each(|mistake| _ = page.mistake(mistake));
    page.conclusion(false, name, count(mistakes.len(), "mistake")).print()?;
    Ok(None)
}

/// For a file that the engine refused, so that one run reports everything.
fn mistakes_in_tests(name: &PolicyName, engine: &Engine) -> Result<Vec<Diagnostic>> {
    let PolicyName::File(path) = name else { return Ok(Vec::new()) };
    let text = fs::read_to_string(path).unwrap_or_default();
    Ok(Cases::read(name, &text, &engine.shipped("default")?).unwrap_or_default().mistakes)
}
