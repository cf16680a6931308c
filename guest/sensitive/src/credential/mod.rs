//! Credentials that are known by their form or their place. Those known by a name are in `named`, those in URLs in `url`.

pub mod blob;
pub mod command;
pub mod header;
pub mod key_block;
pub mod token;
