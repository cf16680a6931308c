//! One instance of a component, and the meter that holds it to its limits.

use std::sync::Arc;
use std::time::Duration;

use wasmtime::component::{ComponentNamedList, Lift, Lower, TypedFunc};
use wasmtime::error::Context as _;
use wasmtime::{ResourceLimiter, Store, StoreContextMut, Trap, UpdateDeadline};

use super::clock::{Stopwatch, Ticker};
use super::{Compiled, Limits};
use crate::Fault;

/// WebAssembly memory never shrinks, so an instance that calls have grown by more than this is thrown away.
const WATERMARK: usize = 8 << 20;

pub(crate) struct Instance {
    store: Store<Meter>,
    exports: wasmtime::component::Instance,
    /// The part of its memory that is there to stay: code, tables and loaded policies.
    resident: usize,
}

impl Instance {
    /// Runs the component's start functions, within the limits.
    pub(crate) fn new(compiled: &Compiled, limits: Limits) -> Result<Self, Fault> {
        let ticker = Arc::clone(&compiled.ticker);
        let meter = Meter { ticker, stopwatch: None, time_limit: Duration::ZERO, memory: 0, memory_limit: 0 };
        let mut store = Store::new(compiled.linked.engine(), meter);
        store.limiter(|meter| meter);
        store.epoch_deadline_callback(on_tick);
        let exports = metered(&mut store, limits, Fault::NoInstance, |store| compiled.linked.instantiate(store))?;
        Ok(Self { resident: store.data().memory, store, exports })
    }

    /// Finds a function of an exported interface, and checks its type.
    pub(crate) fn function<P, R>(&mut self, interface: &str, name: &str) -> wasmtime::Result<TypedFunc<P, R>>
    where
        P: ComponentNamedList + Lower,
        R: ComponentNamedList + Lift,
    {
        let parent = self.exports.get_export_index(&mut self.store, None, interface);
        let parent = parent.with_context(|| format!("it does not export `{interface}`"))?;
        let index = self.exports.get_export_index(&mut self.store, Some(&parent), name);
        let index = index.with_context(|| format!("`{interface}` lacks `{name}`"))?;
        self.exports.get_typed_func(&mut self.store, index).with_context(|| format!("`{name}` has the wrong type"))
    }

    /// After a fault the instance must be thrown away: it may have been stopped anywhere.
    #[inline]
    pub(crate) fn call<P, R>(&mut self, function: TypedFunc<P, (R,)>, params: P, limits: Limits) -> Result<R, Fault>
    where
        P: ComponentNamedList + Lower,
        R: Lift,
    {
        Ok(self.call_raw(function, params, limits)?.0)
    }

    /// Like [`Self::call`], for a function with any number of results.
    #[inline]
    pub(crate) fn call_raw<P, R>(&mut self, function: TypedFunc<P, R>, params: P, limits: Limits) -> Result<R, Fault>
    where
        P: ComponentNamedList + Lower,
        R: ComponentNamedList + Lift,
    {
        metered(&mut self.store, limits, Fault::BadAnswer, |store| function.call(store, params))
    }

    /// Does work whose growth in memory is meant to stay, and so does not count towards the watermark.
    pub(crate) fn keeping<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.memory();
        let result = work(self);
        self.resident += self.memory() - before;
        result
    }

    pub(crate) fn memory(&self) -> usize {
        self.store.data().memory
    }

    pub(crate) fn is_bloated(&self) -> bool {
        self.memory() - self.resident > WATERMARK
    }
}

#[inline]
fn metered<T>(
    store: &mut Store<Meter>,
    limits: Limits,
    otherwise: Fault,
    work: impl FnOnce(&mut Store<Meter>) -> wasmtime::Result<T>,
) -> Result<T, Fault> {
    store.set_hostcall_fuel(limits.verdict_size);
    store.set_epoch_deadline(1);
    let meter = store.data_mut();
    meter.time_limit = limits.time;
    meter.memory_limit = meter.memory.saturating_add(limits.memory);
    meter.ticker.request().map_err(|_| Fault::NoInstance)?;
    let result = work(store);
    store.data_mut().stopwatch = None;
    // The error's text is dropped, since a guest can put what it was given into it.
    result.map_err(|error| match error.downcast_ref::<Trap>() {
        Some(Trap::StackOverflow) => Fault::Stack,
        Some(_) => Fault::Trap,
        None => error.downcast_ref::<Fault>().copied().unwrap_or(otherwise),
    })
}

/// What an instance has used, and what the current call may use.
pub(super) struct Meter {
    ticker: Arc<Ticker>,
    stopwatch: Option<Stopwatch>,
    time_limit: Duration,
    /// The bytes in all memories and tables.
    memory: usize,
    memory_limit: usize,
}

fn on_tick(mut store: StoreContextMut<'_, Meter>) -> wasmtime::Result<UpdateDeadline> {
    let meter = store.data_mut();
    match &meter.stopwatch {
        None => meter.stopwatch = Some(Stopwatch::start(&meter.ticker)?),
        Some(stopwatch) if stopwatch.elapsed() > meter.time_limit => return Err(Fault::Time.into()),
        Some(_) => {}
    }
    Ok(UpdateDeadline::Continue(1))
}

impl Meter {
    /// Traps rather than refuses, so that the fault is known for what it is.
    fn grow(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.memory = self.memory.saturating_add(bytes);
        if self.memory > self.memory_limit { Err(Fault::Memory.into()) } else { Ok(true) }
    }
}

impl ResourceLimiter for Meter {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired - current)
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow((desired - current).saturating_mul(size_of::<usize>()))
    }

    fn instances(&self) -> usize {
        64
    }

    /// Each one reserves 4 GiB of address space.
    fn memories(&self) -> usize {
        4
    }

    fn tables(&self) -> usize {
        64
    }
}
