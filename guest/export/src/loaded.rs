//! The policies that this instance has loaded, by handle.

use std::cell::RefCell;

use errwarden_engine::{Policy, Refusal, Review, SHIPPED};
use serde_json::Value;

use crate::bindings::exports::errwarden::policy::engine::{Handle, Origin};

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

impl Origin {
    pub fn from_json(text: &[u8]) -> Result<Self, String> {
        let value: Value = serde_json::from_slice(text).map_err(|error| format!("the origin: not JSON: {error}"))?;
        let files =
            |files: &Value| files.as_array()?.iter().map(|it| it.as_str().map(str::to_owned)).collect::<Option<_>>();
        let shipped = value["shipped"].as_str().map(|name| Self::Shipped(name.to_owned()));
        shipped
            .or_else(|| files(&value["files"]).map(Self::Files))
            .ok_or_else(|| "the origin: expected `shipped` or `files`".to_owned())
    }

    pub fn load(&self) -> Result<Policy, Refusal> {
        match self {
            Self::Shipped(name) => Policy::shipped(name),
            Self::Files(_) => Policy::parse(&self.texts()),
        }
    }

    pub fn review(&self) -> Result<Review, Refusal> {
        match self.load().map(|_| self.texts())?.as_slice() {
            [] => Ok(Review::default()),
            texts => errwarden_engine::review(texts),
        }
    }

    /// Its files. The default policy has none, since every other extends it.
    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::Shipped(name) => {
                SHIPPED[1..].iter().filter(|it| it.name.eq_ignore_ascii_case(name)).map(|it| it.text).collect()
            }
            Self::Files(texts) => texts.iter().map(String::as_str).collect(),
        }
    }
}
