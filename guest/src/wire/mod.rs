//! The JSON form of calls, verdicts and requests to load a policy.

mod call;
mod origin;
mod verdict;

pub use self::call::{InvalidCall, parse_call};
pub use self::origin::{Origin, print_loaded, print_refusal};
pub(crate) use self::verdict::write_envelope;
pub use self::verdict::{print_handling, print_verdict, print_verdict_split};
