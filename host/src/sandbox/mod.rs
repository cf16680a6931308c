//! Runs WebAssembly within limits. Nothing here knows what a policy is.

mod cache;
mod clock;
mod instance;
mod limits;
mod pool;
#[cfg(feature = "wasi")]
mod wasi;

use std::path::PathBuf;
use std::sync::Arc;

use wasmtime::Config;
use wasmtime::component::{Component, InstancePre, Linker};

use self::cache::Cache;
use self::clock::Ticker;
pub(crate) use self::instance::Instance;
use self::instance::Meter;
pub use self::limits::Limits;
pub(crate) use self::pool::{Pool, Reusable};

/// The most of the calling thread's stack that a guest may use.
const STACK_LIMIT: usize = 512 << 10;

/// Compiles components.
pub(crate) struct Compiler {
    engine: wasmtime::Engine,
    ticker: Arc<Ticker>,
    cache: Option<Cache>,
}

/// A component that is compiled and linked, so that an instance takes microseconds.
pub(crate) struct Compiled {
    linked: InstancePre<Meter>,
    ticker: Arc<Ticker>,
}

impl Compiler {
    pub(crate) fn new(cache_dir: Option<PathBuf>) -> wasmtime::Result<Self> {
        let mut config = Config::new();
        config.epoch_interruption(true).max_wasm_stack(STACK_LIMIT);
        // The same call must give the same bytes on every processor.
        config.cranelift_nan_canonicalization(true).relaxed_simd_deterministic(true);
        // A trap is reported by its kind alone.
        config.wasm_backtrace_max_frames(None).generate_address_map(false);
        let engine = wasmtime::Engine::new(&config)?;
        Ok(Self { ticker: Ticker::new(engine.clone()), cache: cache_dir.map(Cache::new), engine })
    }

    pub(crate) fn compile(&self, wasm: &[u8]) -> wasmtime::Result<Compiled> {
        let compile = || {
            // Rayon's global threads would stay for good, and would be waited for in vain after a fork.
            rayon::ThreadPoolBuilder::new().build()?.install(|| Component::from_binary(&self.engine, wasm))
        };
        let component = match &self.cache {
            Some(cache) => cache.get_or_compile(&self.engine, wasm, compile)?,
            None => compile()?,
        };
        #[cfg(feature = "wasi")]
        let linker: Linker<Meter> = wasi::linker(&component)?;
        #[cfg(not(feature = "wasi"))]
        let linker = Linker::new(&self.engine);
        Ok(Compiled { linked: linker.instantiate_pre(&component)?, ticker: Arc::clone(&self.ticker) })
    }
}
