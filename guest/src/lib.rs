//! All of errwarden's error logic: pure, deterministic, and built to WebAssembly.
//!
//! ```text
//! call -> read -> classify -> decide -> redact -> render -> verdict
//! ```
//!
//! Gateways use the `errwarden` crate, which runs this one in a sandbox. Use this crate to write a custom component.
//!
//! ```
//! use errwarden_engine::{Policy, types::{Action, Call, Transport}};
//!
//! let mut call = Call::default();
//! call.failure.transport = Some(Transport::Timeout);
//! assert_eq!(Policy::default().decide(&call).retry.unwrap().action, Action::VerifyFirst);
//! ```

mod arena;
#[doc(hidden)]
pub mod bindings;
mod classify;
mod closed;
mod decide;
mod explain;
mod guard;
mod json;
mod judge;
mod names;
mod plan;
mod policy;
mod read;
mod record;
mod redact;
mod render;
mod success;
mod wire;
mod words;

pub use self::bindings::errwarden::policy::types;
pub use self::bindings::export_policy;
pub use self::bindings::exports::errwarden::policy::decider;
pub use self::closed::closed;
pub use self::names::Named;
pub use self::plan::Handling;
#[cfg(feature = "schema")]
pub use self::policy::schema;
pub use self::policy::{Diagnostic, Policy, Refusal, Review, SHIPPED, Shipped};
pub use self::read::{MAX_BODY_BYTES, Message};
pub use self::wire::{
    InvalidCall, Origin, parse_call, print_handling, print_loaded, print_refusal, print_verdict, print_verdict_split,
};
