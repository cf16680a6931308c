//! Each live policy has a seat: a small number by which an instance finds its handle without hashing. A dropped
//! policy's seat goes to the next one, and an instance that meets the newcomer unloads the old occupant. So no instance
//! is ever told of a swap, and none holds more policies than were alive at once.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub(super) struct Seats(Mutex<Ledger>);

#[derive(Default)]
struct Ledger {
    free: Vec<usize>,
    seats: usize,
    tickets: u64,
}

pub(super) struct Seat {
    pub(super) number: usize,
    /// Tells this occupant from the seat's earlier ones.
    pub(super) ticket: u64,
    seats: Arc<Seats>,
}

impl Seats {
    pub(super) fn take(self: &Arc<Self>) -> Seat {
        let mut ledger = self.ledger();
        let number = ledger.free.pop().unwrap_or(ledger.seats);
        ledger.seats = ledger.seats.max(number + 1);
        ledger.tickets += 1;
        Seat { number, ticket: ledger.tickets, seats: Arc::clone(self) }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.seats.ledger().free.push(self.number);
    }
}
