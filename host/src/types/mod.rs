//! The types of `wit/`. They are written out, since generated ones would print secrets and have no defaults. Wasmtime
//! checks each against the component when it is instantiated, so they cannot drift.

use wasmtime::component::{ComponentType, Lift};

/// Declares a WIT enum, with each variant's name in WIT and in JSON.
macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $wit:tt as $json:tt,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ComponentType, Lift, Lower)]
        #[component(enum)]
        #[repr(u8)]
        pub enum $name {
            $($(#[$variant_meta])* #[component(name = $wit)] $variant,)*
        }

        impl $name {
            /// Its name in the JSON form, in snake case.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $json,)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

mod call;
mod verdict;

pub(crate) use call::clip;
pub use call::{Call, Context, Exception, Failure, Outcome, Rpc, Source, Tool, Transport};
pub use verdict::{Action, Code, DecidedBy, Envelope, Redaction, Response, Retry, Verdict};

/// The largest body that a policy reads, in bytes.
pub const BODY_LIMIT: usize = 16 << 20;

/// What to do with a body whose status and headers have arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ComponentType, Lift)]
#[component(variant)]
pub enum Handling {
    /// Forward it as it comes, with no verdict.
    #[component(name = "pass")]
    Pass,
    /// Read up to one byte more than this many, decompressed, and ask for a verdict.
    #[component(name = "buffer")]
    Buffer(u32),
    /// Ask for a verdict on each server-sent event. The number bounds one event in the same way.
    #[component(name = "events")]
    Events(u32),
}

/// A policy that ships inside the engine.
#[derive(Clone, Debug, PartialEq, Eq, ComponentType, Lift)]
#[component(record)]
pub struct ShippedPolicy {
    /// What `extend` and [`Engine::shipped`](crate::Engine::shipped) call it.
    pub name: String,
    /// What it is for, in a line.
    pub description: String,
    /// Its TOML.
    pub text: String,
}
