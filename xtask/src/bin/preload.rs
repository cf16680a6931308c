//! Runs the engine until it has loaded its shipped policies, and writes a module that starts out in that state.

use std::{env, fs};

use futures_util::FutureExt;
use wasmtime::error::Context;
use wasmtime::{Engine, Instance, Module, Result, Store, bail};
use wasmtime_wizer::{InstanceState, SnapshotVal, ValType, Wizer};

/// To describe the shipped policies, the engine loads each, and keeps it.
const SHIPPED: &str = "errwarden:policy/engine@1.0.0#shipped";

fn main() -> Result<()> {
    let [_, module, preloaded] = &Vec::from_iter(env::args())[..] else { bail!("usage: preload MODULE PRELOADED") };
    let module = fs::read(module).with_context(|| format!("cannot read {module}"))?;
    fs::write(preloaded, preload(&module)?).with_context(|| format!("cannot write {preloaded}"))
}

fn preload(module: &[u8]) -> Result<Vec<u8>> {
    let (wizer, mut store) = (Wizer::new(), Store::new(&Engine::default(), ()));
    let (layout, instrumented) = wizer.instrument(module)?;
    let instrumented = Module::new(store.engine(), instrumented)?;
    let instance = Instance::new(&mut store, &instrumented, &[])?;
    let list = instance.get_typed_func::<(), u32>(&mut store, SHIPPED)?.call(&mut store, ())?;
    instance.get_typed_func::<u32, ()>(&mut store, &format!("cabi_post_{SHIPPED}"))?.call(&mut store, list)?;
    wizer.snapshot(&layout, &mut Running { store, instance }).now_or_never().expect("`Running` never waits")
}

/// Wizer has one of its own, which would turn on threads and garbage collection in the whole workspace's wasmtime.
struct Running {
    store: Store<()>,
    instance: Instance,
}

impl InstanceState for Running {
    async fn global_get(&mut self, name: &str, _: ValType) -> SnapshotVal {
        let global = self.instance.get_global(&mut self.store, name).expect("Wizer exported it");
        SnapshotVal::I32(global.get(&mut self.store).unwrap_i32())
    }

    async fn memory_contents(&mut self, name: &str, read: impl FnOnce(&[u8]) + Send) {
        read(self.instance.get_memory(&mut self.store, name).expect("Wizer exported it").data(&self.store));
    }
}
