//! The allocator of errwarden's WebAssembly modules. A module gets it by naming this crate.
//!
//! Each call allocates and frees a few dozen small blocks, much like the call before. Keeping those on a shelf saves
//! splitting and merging them every time.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr;

#[cfg(target_family = "wasm")]
#[global_allocator]
static HEAP: Shelved<talc::wasm::WasmDynamicTalc> = Shelved::new(talc::wasm::new_wasm_dynamic_allocator());

// SAFETY: without atomics a module has one thread.
#[cfg(all(target_family = "wasm", not(target_feature = "atomics")))]
unsafe impl<A> Sync for Shelved<A> {}

/// Shelved blocks have a multiple of this size.
const STEP: usize = 32;
const ALIGN: usize = 8;
const SHELVES: usize = 33;
/// With the others, this keeps what the shelves withhold from the allocator behind them to about 500 KiB at most.
const BLOCKS: usize = 31;

/// An allocator in front of another, which keeps small freed blocks for the next request of their size.
pub struct Shelved<A> {
    shelves: [Shelf; SHELVES],
    behind: A,
}

struct Shelf {
    count: Cell<usize>,
    blocks: [Cell<*mut u8>; BLOCKS],
}

impl<A> Shelved<A> {
    /// Starts with empty shelves.
    pub const fn new(behind: A) -> Self {
        const fn empty() -> Shelf {
            Shelf { count: Cell::new(0), blocks: [const { Cell::new(ptr::null_mut()) }; BLOCKS] }
        }
        Self { shelves: [const { empty() }; SHELVES], behind }
    }

    fn shelf(&self, layout: Layout) -> Option<&Shelf> {
        self.shelves.get(layout.size().div_ceil(STEP)).filter(|_| layout.align() <= ALIGN)
    }
}

/// What the allocator behind is told of a block. It is the same for all requests that share a shelf.
fn rounded(layout: Layout) -> Option<Layout> {
    Layout::from_size_align(layout.size().next_multiple_of(STEP), layout.align().max(ALIGN)).ok()
}

impl<A: GlobalAlloc> Shelved<A> {
    // These two are apart so that the quick way has no call in it to prepare for.
    #[inline(never)]
    unsafe fn take_from_behind(&self, layout: Layout) -> *mut u8 {
        rounded(layout).map_or(ptr::null_mut(), |layout| unsafe { self.behind.alloc(layout) })
    }

    #[inline(never)]
    unsafe fn give_back(&self, block: *mut u8, layout: Layout) {
        rounded(layout).into_iter().for_each(|layout| unsafe { self.behind.dealloc(block, layout) });
    }
}

// SAFETY: every block, shelved or handed out, is a live allocation of `behind` with the `rounded` layout, which is at
// least as large and as aligned as the request. A block is on a shelf only between being freed and handed out again.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Shelved<A> {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if let Some(Shelf { count, blocks }) = self.shelf(layout)
            && let Some(last) = blocks.get(count.get().wrapping_sub(1))
        {
            count.set(count.get() - 1);
            return last.get();
        }
        unsafe { self.take_from_behind(layout) }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if let Some(Shelf { count, blocks }) = self.shelf(layout)
            && let Some(free) = blocks.get(count.get())
        {
            count.set(count.get() + 1);
            return free.set(block);
        }
        unsafe { self.give_back(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        let new = unsafe { Layout::from_size_align_unchecked(size, old.align()) };
        let (Some(has), Some(needs)) = (rounded(old), rounded(new)) else { return ptr::null_mut() };
        if has == needs {
            return block;
        } else if self.shelf(new).is_none() {
            return unsafe { self.behind.realloc(block, has, needs.size()) };
        }
        let moved = unsafe { self.alloc(new) };
        if !moved.is_null() {
            unsafe {
                moved.copy_from_nonoverlapping(block, old.size().min(size));
                self.dealloc(block, old);
            }
        }
        moved
    }
}

#[cfg(test)]
mod tests;
