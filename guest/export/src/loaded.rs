//! The policies that this instance has loaded, by handle.

use std::cell::RefCell;

use errwarden_engine::Policy;

use crate::bindings::exports::errwarden::policy::engine::Handle;

#[derive(Default)]
struct Slots {
    policies: Vec<Option<Policy>>,
    free: Vec<Handle>,
}

thread_local! {
    static SLOTS: RefCell<Slots> = RefCell::default();
}

pub fn insert(policy: Policy) -> Handle {
    SLOTS.with_borrow_mut(|slots| {
        let handle = slots.free.pop().unwrap_or_else(|| {
            slots.policies.push(None);
            slots.policies.len() as Handle - 1
        });
        slots.policies[handle as usize] = Some(policy);
        handle
    })
}

pub fn remove(handle: Handle) {
    SLOTS.with_borrow_mut(|slots| {
        if slots.policies.get_mut(handle as usize).and_then(Option::take).is_some() {
            slots.free.push(handle);
        }
    });
}

pub fn get(handle: Handle) -> Option<Policy> {
    SLOTS.with_borrow(|slots| slots.policies.get(handle as usize)?.clone())
}
