use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::RefCell;
use std::collections::HashMap;
use std::slice;

use fastrand::Rng;

use super::{BLOCKS, SHELVES, STEP, Shelved};

/// Fails when a block comes back twice, or with another layout.
#[derive(Default)]
struct Strict(RefCell<HashMap<*mut u8, Layout>>);

unsafe impl GlobalAlloc for Strict {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let block = unsafe { System.alloc(layout) };
        self.0.borrow_mut().insert(block, layout);
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        assert_eq!(self.0.borrow_mut().remove(&block), Some(layout));
        unsafe { System.dealloc(block, layout) }
    }
}

#[test]
fn blocks_fit_keep_their_bytes_and_are_given_back() {
    let (heap, mut rng) = (Shelved::new(Strict::default()), Rng::with_seed(1));
    let mut live: Vec<(*mut u8, Layout, u8)> = Vec::new();
    let holds = |block, length, byte| unsafe { slice::from_raw_parts(block, length) }.iter().all(|it: &u8| *it == byte);
    for round in 0..40_000 {
        let (size, byte) = (rng.usize(1..2 * SHELVES * STEP), rng.u8(..));
        let (block, layout) = if live.is_empty() || round < 20_000 && rng.bool() {
            let layout = Layout::from_size_align(size, 1 << rng.u8(..6)).unwrap();
            (unsafe { heap.alloc(layout) }, layout)
        } else {
            let (block, old, filling) = live.swap_remove(rng.usize(..live.len()));
            assert!(holds(block, old.size(), filling));
            if rng.bool() {
                unsafe { heap.dealloc(block, old) };
                continue;
            }
            let block = unsafe { heap.realloc(block, old, size) };
            assert!(holds(block, old.size().min(size), filling));
            (block, Layout::from_size_align(size, old.align()).unwrap())
        };
        assert!(heap.behind.0.borrow()[&block].size() >= size && block.addr() % layout.align() == 0);
        unsafe { block.write_bytes(byte, size) };
        live.push((block, layout, byte));
    }
    live.into_iter().for_each(|(block, layout, _)| unsafe { heap.dealloc(block, layout) });
    let shelved: usize = heap.shelves.iter().map(|shelf| shelf.count.get()).sum();
    assert!((1..=SHELVES * BLOCKS).contains(&shelved));
    assert_eq!(heap.behind.0.borrow().len(), shelved);
}
