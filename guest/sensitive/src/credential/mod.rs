//! Credentials that are known by their form or their place. `named` and `url` find the others.

pub mod blob;
pub mod command;
pub mod header;
pub mod key_block;
pub mod token;
