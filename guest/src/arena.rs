//! Scratch memory for one call, so that evidence can be plain `&str` wherever it was found.

use std::cell::Cell;

use bumpalo::Bump;

/// An arena that a large body has grown past this is freed instead of kept.
const MOST_KEPT: usize = 256 * 1024;

thread_local! {
    static SPARE: Cell<Option<Bump>> = const { Cell::new(None) };
}

pub fn with<T>(work: impl FnOnce(&Bump) -> T) -> T {
    let mut arena = SPARE.take().unwrap_or_else(|| Bump::with_capacity(16 * 1024));
    let result = work(&arena);
    if arena.allocated_bytes() <= MOST_KEPT {
        arena.reset();
        SPARE.set(Some(arena));
    }
    result
}
