//! Turns names, bytes and files into policies.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use crate::custom::Custom;
use crate::files::{self, Content};
use crate::policy::Program;
use crate::sandbox::Compiler;
use crate::stock::{Origin, Refusal, Rules, Stock};
use crate::{Diagnostic, EngineError, Limits, LoadError, Policy, ShippedPolicy};

/// The stock engine, as a WebAssembly component.
pub static STOCK_COMPONENT: &[u8] = include_bytes!("../engine.wasm");

/// The most files in a chain of `extend`.
const LONGEST_CHAIN: usize = 8;

/// Loads policies. Making one compiles the stock engine, so make one and clone it.
#[derive(Clone)]
pub struct Engine {
    compiler: Arc<Compiler>,
    stock: Arc<Stock>,
    limits: Limits,
}

/// Settings for an [`Engine`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct EngineBuilder {
    limits: Limits,
    cache_dir: Option<PathBuf>,
}

impl EngineBuilder {
    /// Sets what one call may cost.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Keeps compiled components in this folder, so that the next start takes milliseconds. The folder is created when
    /// needed. An entry that is stale, damaged or open to other users is compiled again.
    pub fn cache_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache_dir: Some(folder.into()), ..self }
    }

    /// Compiles the stock engine, or takes it from the cache.
    pub fn build(self) -> Result<Engine, EngineError> {
        let build = || -> wasmtime::Result<Engine> {
            let compiler = Compiler::new(self.cache_dir)?;
            let stock = Stock::new(compiler.compile(STOCK_COMPONENT)?)?;
            Ok(Engine { compiler: Arc::new(compiler), stock: Arc::new(stock), limits: self.limits })
        };
        build().map_err(|error| EngineError(format!("{error:#}")))
    }
}

impl Engine {
    /// An engine with the default [`Limits`] and no cache.
    pub fn new() -> Result<Self, EngineError> {
        Self::builder().build()
    }

    /// Starts from the settings of [`Engine::new`].
    pub fn builder() -> EngineBuilder {
        EngineBuilder::default()
    }

    /// The policies that ship inside the engine.
    pub fn shipped_policies(&self) -> &[ShippedPolicy] {
        self.stock.shipped()
    }

    /// Loads a shipped policy, such as `default`.
    pub fn shipped(&self, name: &str) -> Result<Policy, LoadError> {
        Ok(self.policy(self.load_rules(Origin::Shipped(name.into()), &[])?, Vec::new(), None))
    }

    /// Loads TOML or a component. It reads no files, so it is safe for what a tenant uploads, and the TOML can extend
    /// only a shipped policy.
    pub fn load(&self, policy: impl AsRef<[u8]>) -> Result<Policy, LoadError> {
        match Content::of("", policy.as_ref())? {
            Content::Text(text) => {
                Ok(self.policy(self.load_rules(Origin::Files(vec![text.into()]), &[])?, Vec::new(), None))
            }
            Content::Component(wasm) => self.load_component("", wasm),
        }
    }

    /// Loads a file of TOML or a component. A file that the TOML extends is looked for relative to it, and may be
    /// anywhere, so use this only for files that you trust.
    pub fn load_file(&self, path: impl AsRef<Path>) -> Result<Policy, LoadError> {
        self.load_through(path.as_ref(), files::read)
    }

    /// Like [`Engine::load_file`], where `read` is the only way to a file.
    pub(crate) fn load_through(
        &self,
        path: &Path,
        mut read: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Result<Policy, LoadError> {
        let file = path.display().to_string();
        let bytes = read(path).map_err(|reason| LoadError::Read { file: file.clone(), reason })?;
        let mut texts = match Content::of(&file, &bytes)? {
            Content::Text(text) => vec![text.to_owned()],
            Content::Component(wasm) => return self.load_component(&file, wasm),
        };
        let (mut paths, mut names) = (vec![path.to_owned()], vec![file]);
        loop {
            let mut refusal = match self.try_rules(Origin::Files(texts.clone()), &names)? {
                Ok(rules) => return Ok(self.policy(rules, names, None)),
                Err(refusal) => refusal,
            };
            let Some(wanted) = refusal.wanted_file.take() else {
                return Err(LoadError::Invalid(refusal.named(&names)));
            };
            let base = files::beside(&paths[paths.len() - 1], &wanted);
            texts.push(read_base(&base, &paths, &mut read).map_err(|reason| {
                // The refusal points at the `extend`.
                let message = format!("cannot extend `{wanted}`: {reason}");
                let places = refusal.named(&names).into_iter().take(1);
                LoadError::Invalid(places.map(|at| Diagnostic { message: message.clone(), help: None, ..at }).collect())
            })?);
            names.push(base.display().to_string());
            paths.push(base);
        }
    }

    fn load_component(&self, file: &str, wasm: &[u8]) -> Result<Policy, LoadError> {
        let (custom, facts) = Custom::load(&self.compiler, file, wasm, self.limits)?;
        let names = vec![format!("{file} (declared facts)").trim_start().to_owned(); facts.len()];
        let origin = if facts.is_empty() { Origin::Shipped("default".into()) } else { Origin::Files(facts) };
        Ok(self.policy(self.load_rules(origin, &names)?, names, Some(custom)))
    }

    fn load_rules(&self, origin: Origin, names: &[String]) -> Result<Rules, LoadError> {
        self.try_rules(origin, names)?.map_err(|refusal| LoadError::Invalid(refusal.named(names)))
    }

    fn try_rules(&self, origin: Origin, names: &[String]) -> Result<Result<Rules, Refusal>, LoadError> {
        self.stock.load(origin).map_err(|fault| LoadError::stopped(names, fault))
    }

    fn policy(&self, rules: Rules, files: Vec<String>, custom: Option<Custom>) -> Policy {
        let custom = custom.map(Box::new);
        Policy::new(Program { stock: Arc::clone(&self.stock), limits: self.limits, rules, files, custom })
    }
}

/// The text of the next file in a chain, or why it cannot be the next.
fn read_base(
    base: &Path,
    chain: &[PathBuf],
    read: &mut impl FnMut(&Path) -> io::Result<Vec<u8>>,
) -> Result<String, String> {
    if chain.len() >= LONGEST_CHAIN {
        return Err(format!("a chain has at most {LONGEST_CHAIN} files"));
    }
    let bytes = read(base).map_err(|error| error.to_string())?;
    if chain.iter().any(|file| files::is_same(file, base)) {
        return Err("the files extend each other in a cycle".into());
    }
    match Content::of("", &bytes).map_err(|error| error.to_string())? {
        Content::Text(text) => Ok(text.into()),
        Content::Component(_) => Err("it is a component, not TOML".into()),
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("limits", &self.limits).finish_non_exhaustive()
    }
}
