//! Names the place of a redaction. It is spelt out only when something is hidden there.

use std::fmt;

use super::Clean;

#[derive(Clone, Copy)]
pub enum Place<'p> {
    Root(&'static str),
    /// The key is clean, since a key can be a secret too.
    Member(&'p Place<'p>, Clean<'p>),
    Item(&'p Place<'p>, usize),
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root(name) => out.write_str(name),
            Self::Member(parent, Clean(key)) => write!(out, "{parent}/{}", &key[..key.floor_char_boundary(64)]),
            Self::Item(parent, place) => write!(out, "{parent}/{place}"),
        }
    }
}
