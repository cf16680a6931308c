//! Turns HTTP messages into calls, without any I/O. The Envoy filter compiles these files too.

mod coding;
pub(crate) mod credentials;
mod events;
pub(crate) mod grpc;
mod held;
pub(crate) mod request;

pub(crate) use coding::{Decoder, readable_codings};
pub(crate) use events::Events;
pub(crate) use held::Held;

use super::types;

/// A name and a value, owned or borrowed.
pub(crate) trait Header {
    fn name(&self) -> &str;
    fn value(&self) -> &str;
}

impl<T: AsRef<str>> Header for (T, T) {
    fn name(&self) -> &str {
        self.0.as_ref()
    }

    fn value(&self) -> &str {
        self.1.as_ref()
    }
}

/// The first value of a header, given its name in lower case.
pub(crate) fn header<'a>(headers: &'a [impl Header], name: &str) -> Option<&'a str> {
    headers.iter().find(|header| header.name() == name).map(Header::value)
}
