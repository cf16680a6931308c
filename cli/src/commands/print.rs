//! The commands that print what is built in: `policies`, `schema` and `completions`.

use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;

use super::Exit;
use crate::show::{PLAIN, Page};
use crate::{Arguments, policies};

/// List the shipped policies, or print one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  errwarden policies
  errwarden policies storekit > acme.toml")]
pub struct Policies {
    /// The policy to print
    name: Option<String>,
}

impl Policies {
    pub fn run(self) -> Result<Exit> {
        let engine = policies::engine()?;
        if let Some(name) = &self.name {
            return print(policies::shipped(&engine, name)?.text.as_bytes());
        }
        let all = engine.shipped_policies();
        let width = all.iter().map(|policy| policy.name.len()).max().unwrap_or_default();
        let mut page = Page::default();
        all.iter().for_each(|policy| _ = page.field(&policy.name, width, PLAIN, &policy.description));
        page.print()?;
        Ok(Exit::Done)
    }
}

/// Print the JSON Schema of policy files, for editors
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  errwarden schema > policy.schema.json

Editors built on Taplo use it when a policy's first line is `#:schema ./policy.schema.json`.")]
pub struct Schema;

impl Schema {
    pub fn run(self) -> Result<Exit> {
        print(include_bytes!("../../policy.schema.json"))
    }
}

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(errwarden completions bash)
  errwarden completions zsh > ~/.zfunc/_errwarden
  errwarden completions fish > ~/.config/fish/completions/errwarden.fish")]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "errwarden", &mut script);
        print(&script)
    }
}

fn print(text: &[u8]) -> Result<Exit> {
    io::stdout().write_all(text)?;
    Ok(Exit::Done)
}
