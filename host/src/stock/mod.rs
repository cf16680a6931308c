//! The stock engine. All policies that are data share its instances, and each instance loads a policy when it is first
//! asked about it.

mod closed;
mod exports;
mod seats;

use std::sync::Arc;

use self::closed::Reserve;
pub(crate) use self::exports::{Exports, JsonFunction, Origin, Refusal, Review};
use self::seats::{Seat, Seats};
use crate::sandbox::{Compiled, Instance, Pool, Reusable};
use crate::{Fault, Limits, ShippedPolicy};

/// An instance whose policies fill this much is replaced by an empty one, well before it runs out of addresses.
const CAPACITY: usize = 1 << 30;

pub(crate) struct Stock {
    compiled: Compiled,
    pool: Pool<Worker>,
    reserve: Reserve,
    seats: Arc<Seats>,
    shipped: Vec<ShippedPolicy>,
}

/// A policy that the stock engine has accepted.
pub(crate) struct Rules {
    pub(crate) name: String,
    pub(crate) digest: String,
    pub(crate) origin: Origin,
    seat: Seat,
}

impl Stock {
    pub(crate) fn new(compiled: Compiled) -> wasmtime::Result<Self> {
        let mut instance = Instance::new(&compiled, Limits::HOUSEKEEPING)?;
        let exports = Exports::find(&mut instance)?;
        let shipped = instance.call(exports.shipped, (), Limits::HOUSEKEEPING)?;
        let reserve = Reserve::new(Worker { instance, exports, seated: Vec::new() })?;
        Ok(Self { compiled, pool: Pool::new(), reserve, seats: Arc::default(), shipped })
    }

    pub(crate) fn shipped(&self) -> &[ShippedPolicy] {
        &self.shipped
    }

    pub(crate) fn load(&self, origin: Origin) -> Result<Result<Rules, Refusal>, Fault> {
        let seat = self.seats.take();
        let loaded = self.with_worker(|worker| worker.load(&origin, &seat))?;
        Ok(loaded.map(|loaded| Rules { name: loaded.name, digest: loaded.digest, origin, seat }))
    }

    pub(crate) fn check(&self, rules: &Rules) -> Result<Result<Review, Refusal>, Fault> {
        self.with(|instance, exports| instance.call(exports.check, (&rules.origin,), Limits::HOUSEKEEPING))
    }

    /// Lends an instance.
    pub(crate) fn with<R>(&self, work: impl FnOnce(&mut Instance, &Exports) -> Result<R, Fault>) -> Result<R, Fault> {
        self.with_worker(|worker| work(&mut worker.instance, &worker.exports))
    }

    /// Lends an instance that has these rules loaded, and their handle in it.
    #[inline]
    pub(crate) fn with_rules<R>(
        &self,
        rules: &Rules,
        work: impl FnOnce(&mut Instance, &Exports, u32) -> Result<R, Fault>,
    ) -> Result<R, Fault> {
        self.with_worker(|worker| {
            let handle = worker.handle_of(rules)?;
            work(&mut worker.instance, &worker.exports, handle)
        })
    }

    #[inline]
    fn with_worker<R>(&self, work: impl FnOnce(&mut Worker) -> Result<R, Fault>) -> Result<R, Fault> {
        self.pool.with(|| Worker::new(&self.compiled), work)
    }
}

/// An instance, and the policies that it has loaded.
struct Worker {
    instance: Instance,
    exports: Exports,
    /// By the number of the seat.
    seated: Vec<Option<Occupant>>,
}

#[derive(Clone, Copy)]
struct Occupant {
    ticket: u64,
    handle: u32,
}

impl Worker {
    fn new(compiled: &Compiled) -> Result<Self, Fault> {
        let mut instance = Instance::new(compiled, Limits::HOUSEKEEPING)?;
        let exports = Exports::find(&mut instance).map_err(|_| Fault::NoInstance)?;
        Ok(Self { instance, exports, seated: Vec::new() })
    }

    #[inline]
    fn handle_of(&mut self, rules: &Rules) -> Result<u32, Fault> {
        match self.seated.get(rules.seat.number) {
            Some(Some(occupant)) if occupant.ticket == rules.seat.ticket => Ok(occupant.handle),
            _ => self.load(&rules.origin, &rules.seat)?.map(|loaded| loaded.handle).map_err(|_| Fault::BadAnswer),
        }
    }

    /// Loads a policy in the place of the one that last had its seat.
    #[cold]
    fn load(&mut self, origin: &Origin, seat: &Seat) -> Result<Result<exports::Loaded, Refusal>, Fault> {
        if self.seated.len() <= seat.number {
            self.seated.resize(seat.number + 1, None);
        }
        let occupant = &mut self.seated[seat.number];
        if let Some(Occupant { handle, .. }) = occupant.take() {
            self.instance.call_raw(self.exports.unload, (handle,), Limits::HOUSEKEEPING)?;
        }
        let load = self.exports.load;
        let loaded = self.instance.keeping(|instance| instance.call(load, (origin,), Limits::HOUSEKEEPING))?;
        *occupant = loaded.as_ref().ok().map(|loaded| Occupant { ticket: seat.ticket, handle: loaded.handle });
        Ok(loaded)
    }
}

impl Reusable for Worker {
    fn is_worth_keeping(&self) -> bool {
        !self.instance.is_bloated() && self.instance.memory() <= CAPACITY
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::STOCK_COMPONENT;
    use crate::sandbox::Compiler;

    #[test]
    fn an_instance_starts_with_the_shipped_policies_loaded() {
        let stock = Stock::new(Compiler::new(None).unwrap().compile(STOCK_COMPONENT).unwrap()).unwrap();
        let memory = || stock.with(|instance, _| Ok(instance.memory())).unwrap();
        let at_start = memory();
        for policy in stock.shipped() {
            assert!(stock.load(Origin::Shipped(policy.name.clone())).unwrap().is_ok());
        }
        assert_eq!(memory(), at_start);
    }

    #[test]
    fn memory_comes_back_after_swaps_and_after_a_large_body() {
        let stock = Stock::new(Compiler::new(None).unwrap().compile(STOCK_COMPONENT).unwrap()).unwrap();
        let memory = || stock.with(|instance, _| Ok(instance.memory())).unwrap();
        let load = |n| {
            let text = format!("version = 1\nname = 'v{n}'\ndescription = '{}'", "x".repeat(1000));
            stock.load(Origin::Files(vec![text])).unwrap().ok().unwrap()
        };
        let _serving = (0..100).map(load).reduce(|_, next| next);
        let level = memory();
        let serving = (100..3000).map(load).reduce(|_, next| next).unwrap();
        assert!(memory() <= level + (128 << 10));

        let mut call = crate::Call::default();
        call.failure.body = vec![b' '; crate::BODY_LIMIT];
        let ask = |instance: &mut Instance, exports: &Exports, handle| {
            instance.call(exports.decide, (handle, &call), Limits::HOUSEKEEPING)
        };
        stock.with_rules(&serving, ask).unwrap();
        assert!(memory() <= level);
    }
}
