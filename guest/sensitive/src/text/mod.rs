//! What the rules read text with. Everything works on bytes; those beyond ASCII belong to no word, so that a secret
//! is found in a script that has no spaces.

pub mod class;
mod cursor;
mod lexicon;
pub mod looks;

pub use cursor::{Cursor, Word};
pub(crate) use lexicon::{Lexicon, Words, words};
