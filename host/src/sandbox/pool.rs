//! Instances that wait for the next call.

use std::cell::Cell;
use std::num::NonZero;
use std::sync::{LazyLock, Mutex, MutexGuard, TryLockError};
use std::thread;

use crate::Fault;

static SLOTS: LazyLock<usize> = LazyLock::new(|| 4 * thread::available_parallelism().map_or(4, NonZero::get).max(4));

thread_local! {
    /// The slot that this thread last found free. Threads move apart when they collide, so each soon has a slot to
    /// itself, and there are only as many instances as there were calls at once.
    static HOME: Cell<usize> = const { Cell::new(0) };
}

pub(crate) trait Reusable {
    fn is_worth_keeping(&self) -> bool;
}

pub(crate) struct Pool<T> {
    slots: Box<[Slot<T>]>,
}

/// Aligned so that no two share a cache line.
#[repr(align(128))]
struct Slot<T>(Mutex<Option<Box<T>>>);

impl<T: Reusable> Pool<T> {
    pub(crate) fn new() -> Self {
        Self { slots: (0..*SLOTS).map(|_| Slot(Mutex::new(None))).collect() }
    }

    /// Lends an instance, and never waits for one. It comes back only if the work ends without a fault.
    #[inline]
    pub(crate) fn with<R>(
        &self,
        create: impl FnOnce() -> Result<T, Fault>,
        work: impl FnOnce(&mut T) -> Result<R, Fault>,
    ) -> Result<R, Fault> {
        let mut slot = self.free_slot();
        let mut instance = match slot.as_mut().and_then(|slot| slot.take()) {
            Some(instance) => instance,
            None => Box::new(create()?),
        };
        let result = work(&mut instance);
        if let Some(slot) = &mut slot
            && result.is_ok()
            && instance.is_worth_keeping()
        {
            **slot = Some(instance);
        }
        result
    }

    #[inline]
    fn free_slot(&self) -> Option<MutexGuard<'_, Option<Box<T>>>> {
        std::iter::once(HOME.get()).chain(0..self.slots.len()).find_map(|index| {
            let slot = match self.slots[index].0.try_lock() {
                Ok(slot) => slot,
                // The instance was out when its borrower panicked, so the slot is merely empty.
                Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
                Err(TryLockError::WouldBlock) => return None,
            };
            HOME.set(index);
            Some(slot)
        })
    }
}
