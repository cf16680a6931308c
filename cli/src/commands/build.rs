//! `errwarden build`: one component with the policy inside.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use errwarden::STOCK_COMPONENT;
use serde_json::json;

use super::Exit;
use super::check::{Checked, checked};
use crate::bake::bake;
use crate::policies::{self, PolicyName};
use crate::show::{PLAIN, Page};

/// Make a self-contained WebAssembly component of a policy. It needs no compiler
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  errwarden build acme.toml -o acme.wasm
  errwarden decide --policy acme.wasm call.json

The exit code is 1, and nothing is written, when the policy has a mistake.")]
pub struct Build {
    /// The path of a TOML file, or the name of a shipped policy
    #[arg(value_hint = clap::ValueHint::FilePath)]
    policy: PolicyName,

    /// Where to write the component
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Build {
    pub fn run(self) -> Result<Exit> {
        let output = self.output.display();
        ensure!(!holds_other_data(&self.output), "{output}: it exists and is not WebAssembly, so it is left alone");
        let engine = policies::engine()?;
        let Some(Checked { policy, review, .. }) = checked(&self.policy, &engine)? else { return Ok(Exit::Findings) };
        ensure!(!policy.is_component(), "{}: it is a component already", self.policy);

        let origin = match &self.policy {
            PolicyName::Shipped(name) => json!({ "shipped": name }),
            PolicyName::File(_) => json!({ "files": policy.texts() }),
        };
        let component = bake(STOCK_COMPONENT, origin.to_string().as_bytes())?;
        let built = engine.load(&component).context("the built component does not load")?;
        fs::write(&self.output, &component).with_context(|| output.to_string())?;

        let mut page = Page::default();
        review.warnings.iter().for_each(|warning| _ = page.warning(warning));
        page.conclusion(true, output, format_args!("policy {}, {} KiB", policy.name(), component.len() >> 10));
        page.field("digest", 0, PLAIN, built.digest()).print()?;
        Ok(Exit::Done)
    }
}

/// Guards against `-o acme.toml`, which is one press of Tab away.
fn holds_other_data(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start != *b"\0asm"
}
