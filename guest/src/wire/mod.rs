//! The JSON form of calls and verdicts.

mod call;
mod verdict;

pub use self::call::{InvalidCall, parse_call};
pub(crate) use self::verdict::write_envelope;
pub use self::verdict::{print_handling, print_verdict};
