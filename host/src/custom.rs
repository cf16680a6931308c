//! A policy that is a component of its own.

use sha2::{Digest, Sha256};
use wasmtime::component::TypedFunc;

use crate::sandbox::{Compiled, Compiler, Instance, Pool, Reusable};
use crate::{Call, Fault, Limits, LoadError, Verdict};

const DECIDER: &str = "errwarden:policy/decider@1.0.0";

/// Its instances serve no other policy, so what one remembers of a call stays with its tenant.
pub(crate) struct Custom {
    pub(crate) digest: String,
    compiled: Compiled,
    pool: Pool<Decider>,
    limits: Limits,
}

struct Decider {
    instance: Instance,
    decide: TypedFunc<(&'static Call,), (Verdict,)>,
}

impl Custom {
    /// Compiles the component, and gives it together with its declared facts.
    pub(crate) fn load(
        compiler: &Compiler,
        file: &str,
        wasm: &[u8],
        limits: Limits,
    ) -> Result<(Self, Vec<String>), LoadError> {
        let unfit = |error: wasmtime::Error| LoadError::Component { file: file.into(), reason: format!("{error:#}") };
        let stopped = |fault| LoadError::Fault { file: file.into(), fault };

        let compiled = compiler.compile(wasm).map_err(unfit)?;
        let mut instance = Instance::new(&compiled, limits).map_err(stopped)?;
        let declared_facts = instance.function(DECIDER, "declared-facts").map_err(unfit)?;
        let facts = instance.call(declared_facts, (), limits).map_err(stopped)?;
        Decider::of(instance).map_err(unfit)?;
        let digest = format!("sha256:{:x}", Sha256::digest(wasm));
        Ok((Self { digest, compiled, pool: Pool::new(), limits }, facts))
    }

    /// The verdict is not to be trusted until it has passed the guard.
    pub(crate) fn decide(&self, call: &Call) -> Result<Verdict, Fault> {
        let create = || Decider::of(Instance::new(&self.compiled, self.limits)?).map_err(|_| Fault::NoInstance);
        let limits = self.limits.for_size(call.size());
        self.pool.with(create, |decider| decider.instance.call(decider.decide, (call,), limits))
    }
}

impl Decider {
    fn of(mut instance: Instance) -> wasmtime::Result<Self> {
        Ok(Self { decide: instance.function(DECIDER, "decide")?, instance })
    }
}

impl Reusable for Decider {
    fn is_worth_keeping(&self) -> bool {
        !self.instance.is_bloated()
    }
}
