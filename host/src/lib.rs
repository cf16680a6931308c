//! Runs error policies as WebAssembly, and asks them for verdicts.
//!
//! A [`Policy`] reads how one upstream [`Call`] ended. Its [`Verdict`] says what went wrong, whether the call took
//! effect, whether to send it again, what was hidden, and what to tell the caller.
//!
//! ```
//! use errwarden::{Action, Call, Engine, Transport};
//!
//! let policy = Engine::new()?.shipped("default")?;
//! let mut call = Call::default();
//! call.failure.transport = Some(Transport::Timeout);
//! call.context.method = Some("POST".into());
//! assert_eq!(policy.decide(&call).retry.unwrap().action, Action::VerifyFirst);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Tenants`] gives each tenant a policy, and swaps them under load. This crate has no error logic of its own: it
//! carries calls into a sandbox, and verdicts out.
//!
//! | Feature | Adds |
//! |---|---|
//! | `wasi` (default) | loading of components that import WASI, which get no files, network or environment |
//! | `watch` | `Tenants::watch` and `Tenants::watch_file`, which follow policy files |
//! | `metrics` | counters, through the `metrics` crate |
//! | `tower` | a layer that enforces verdicts on an HTTP service |

mod custom;
mod engine;
mod error;
mod files;
mod observe;
mod policy;
mod sandbox;
mod stock;
mod tenants;
#[cfg(feature = "tower")]
pub mod tower;
mod types;
#[cfg(feature = "watch")]
mod watch;

pub use engine::{Engine, EngineBuilder, STOCK_COMPONENT};
pub use error::{Diagnostic, EngineError, Fault, InvalidCall, LoadError};
pub use policy::{Policy, Review};
pub use sandbox::Limits;
pub use tenants::Tenants;
pub use types::*;
#[cfg(feature = "watch")]
pub use watch::{Change, Watch, WatchError};

#[cfg(all(doctest, feature = "watch"))]
#[doc = include_str!("../../docs/rust.md")]
struct Manual;
