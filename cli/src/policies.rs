//! Finds the policy that an argument names.

use std::convert::Infallible;
use std::path::{self, PathBuf};
use std::str::FromStr;
use std::{env, fmt};

use anyhow::{Context, Result};
use errwarden::{Engine, EngineError, LoadError, Policy, ShippedPolicy};

/// Starts the engine, from its compiled form when an earlier run has left that.
pub fn engine() -> Result<Engine, EngineError> {
    let chosen = env::var_os("ERRWARDEN_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    match chosen.or_else(|| Some(dirs::cache_dir()?.join("errwarden"))) {
        Some(folder) => Engine::builder().cache_dir(folder).build(),
        None => Engine::new(),
    }
}

/// The shipped policy of this name.
pub fn shipped<'a>(engine: &'a Engine, name: &str) -> Result<&'a ShippedPolicy> {
    let all = engine.shipped_policies();
    all.iter().find(|policy| policy.name == name).with_context(|| {
        let meant = nearest(name, all.iter().map(|policy| policy.name.as_str())).unwrap_or_default();
        format!("no shipped policy is called `{name}`, did you mean `{meant}`?")
    })
}

/// The known name that is most like a misspelt one.
pub fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    known.min_by_key(|known| strsim::osa_distance(&name.to_lowercase(), known))
}

/// A policy as the command line names it. The spelling alone tells the kind, so no stray file can pose as `default`.
#[derive(Clone, Debug)]
pub enum PolicyName {
    Shipped(String),
    File(PathBuf),
}

impl PolicyName {
    pub fn load(&self, engine: &Engine) -> Result<Policy, LoadError> {
        match self {
            Self::Shipped(name) => engine.shipped(name),
            Self::File(path) => engine.load_file(path),
        }
    }
}

impl FromStr for PolicyName {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let is_path = text.contains(|c| c == '.' || path::is_separator(c));
        Ok(if is_path { Self::File(text.into()) } else { Self::Shipped(text.into()) })
    }
}

impl fmt::Display for PolicyName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shipped(name) => f.write_str(name),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

/// The `--policy` option.
#[derive(clap::Args)]
pub struct PolicyOption {
    /// A shipped policy's name, or the path of a TOML file or a component
    #[arg(short, long, default_value = "default", value_hint = clap::ValueHint::FilePath)]
    pub policy: PolicyName,
}
