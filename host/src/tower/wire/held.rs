//! A body that is held back until it has a verdict.

use std::mem;

use super::types::{Call, Transport, Verdict};
use super::{Decoder, Header};

/// Collects a body up to a limit, both as it came and decompressed.
pub(crate) struct Held {
    raw: Vec<u8>,
    decoded: Option<Decoded>,
    limit: usize,
}

struct Decoded {
    decoder: Decoder,
    plain: Vec<u8>,
    corrupt: bool,
}

impl Held {
    pub(crate) fn new(headers: &[impl Header], limit: u32) -> Self {
        let decoded = Decoder::new(headers).map(|decoder| Decoded { decoder, plain: Vec::new(), corrupt: false });
        Self { raw: Vec::new(), decoded, limit: limit as usize }
    }

    /// Adds the next bytes from the wire.
    pub(crate) fn push(&mut self, bytes: impl AsRef<[u8]> + Into<Vec<u8>>) {
        let start = self.raw.len();
        match start {
            0 => self.raw = bytes.into(),
            _ => self.raw.extend_from_slice(bytes.as_ref()),
        }
        let mut bytes = &self.raw[start..];
        let Some(Decoded { decoder, plain, corrupt }) = &mut self.decoded else { return };
        while !*corrupt && plain.len() <= self.limit {
            match decoder.read(&mut bytes) {
                Ok(Some(piece)) => plain.extend_from_slice(piece),
                Ok(None) => break,
                Err(_) => *corrupt = true,
            }
        }
        // Endless input that decodes to nothing must end too.
        *corrupt |= self.raw.len() > 2 * self.limit && plain.len() <= self.limit;
    }

    /// Whether more of the body would change nothing.
    pub(crate) fn is_full(&self) -> bool {
        match &self.decoded {
            Some(decoded) => decoded.corrupt || decoded.plain.len() > self.limit,
            None => self.raw.len() > self.limit,
        }
    }

    /// The body so far, decompressed. `None` if that failed.
    pub(crate) fn plain(&self) -> Option<&[u8]> {
        self.decoded.as_ref().map_or(Some(&self.raw), |decoded| (!decoded.corrupt).then_some(&decoded.plain))
    }

    /// Lends the body to `call` while `decide` runs.
    pub(crate) fn judge(&mut self, call: &mut Call, decide: impl FnOnce(&mut Call) -> Verdict) -> Verdict {
        if self.plain().is_none() {
            call.failure.transport.get_or_insert(Transport::Reset);
        }
        let body = self.decoded.as_mut().map_or(&mut self.raw, |decoded| &mut decoded.plain);
        let excess = body.split_off(body.len().min(self.limit + 1));
        mem::swap(body, &mut call.failure.body);
        let verdict = decide(call);
        mem::swap(body, &mut call.failure.body);
        body.extend(excess);
        verdict
    }

    /// The bytes as they came.
    pub(crate) fn into_raw(self) -> Vec<u8> {
        self.raw
    }
}
