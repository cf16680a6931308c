//! The module's allocator.
//!
//! A call makes and frees a few dozen small blocks of the same sizes each time. Keeping those on a list for each size
//! costs a tenth of what a general allocator spends on splitting and merging them.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr;

use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};

const STEP: usize = 16;
const CLASSES: usize = 129;
/// Enough for one call. More would only hold memory back from other sizes.
const MOST_SPARE: u32 = 16;

#[global_allocator]
static ALLOCATOR: Recycler = Recycler {
    spare: [const { Spare { first: Cell::new(ptr::null_mut()), count: Cell::new(0) } }; CLASSES],
    general: new_wasm_dynamic_allocator(),
};

struct Recycler {
    spare: [Spare; CLASSES],
    general: WasmDynamicTalc,
}

/// Freed blocks of one size. Each starts with the address of the next.
struct Spare {
    first: Cell<*mut u8>,
    count: Cell<u32>,
}

// SAFETY: the module is built without threads, which `WasmDynamicTalc` requires too.
unsafe impl Sync for Recycler {}

impl Recycler {
    /// The list for a small layout, and the layout of every block on it.
    fn class(&self, layout: Layout) -> Option<(&Spare, Layout)> {
        let steps = layout.size().div_ceil(STEP);
        Some((self.spare.get(steps).filter(|_| layout.align() <= 8)?, Layout::from_size_align(steps * STEP, 8).ok()?))
    }
}

// SAFETY: a block comes from `general` with its class's layout, which is at least as large and as aligned as the one
// asked for and has room for a link. It goes back with that layout, or onto that class's list.
unsafe impl GlobalAlloc for Recycler {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match self.class(layout) {
            Some((spare, _)) if spare.count.get() > 0 => {
                spare.count.set(spare.count.get() - 1);
                spare.first.replace(unsafe { spare.first.get().cast::<*mut u8>().read() })
            }
            class => unsafe { self.general.alloc(class.map_or(layout, |(_, rounded)| rounded)) },
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match self.class(layout) {
            Some((spare, _)) if spare.count.get() < MOST_SPARE => {
                spare.count.set(spare.count.get() + 1);
                unsafe { block.cast::<*mut u8>().write(spare.first.replace(block)) };
            }
            class => unsafe { self.general.dealloc(block, class.map_or(layout, |(_, rounded)| rounded)) },
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        let new = unsafe { Layout::from_size_align_unchecked(size, old.align()) };
        match (self.class(old), self.class(new)) {
            (None, None) => unsafe { self.general.realloc(block, old, size) },
            (Some((_, before)), Some((_, after))) if before == after => block,
            _ => unsafe {
                let moved = self.alloc(new);
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, size.min(old.size()));
                    self.dealloc(block, old);
                }
                moved
            },
        }
    }
}
