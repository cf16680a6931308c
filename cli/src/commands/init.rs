//! `errwarden init`: a first policy to edit.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::Exit;
use crate::show::{PLAIN, Page};

const STARTER: &str = include_str!("starter.toml");

/// Write a small policy, with tests, to start from
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  errwarden init acme.toml && errwarden test acme.toml")]
pub struct Init {
    /// The new file, which also names the policy. It gets `.toml` if it has no extension
    #[arg(default_value = "policy.toml")]
    file: PathBuf,
}

impl Init {
    pub fn run(mut self) -> Result<Exit> {
        if self.file.extension().is_none() {
            self.file.set_extension("toml");
        }
        let path = self.file.display();
        let name = toml::Value::from(self.file.file_stem().unwrap_or_default().to_string_lossy().as_ref());
        let text = STARTER.replacen("\"starter\"", &name.to_string(), 1);
        let written = File::create_new(&self.file).and_then(|mut file| file.write_all(text.as_bytes()));
        written.with_context(|| format!("cannot create {path}"))?;
        Page::default().line(PLAIN, format_args!("Wrote {path}. Next: errwarden test {path}")).print()?;
        Ok(Exit::Done)
    }
}
