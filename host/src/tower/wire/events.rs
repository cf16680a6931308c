//! Splits a stream of server-sent events, and has each one judged.

use super::types::{Call, Transport, Verdict};

/// The state of one stream. The event that has not ended yet is the call's body.
pub(crate) struct Events {
    call: Call,
    limit: usize,
    line_is_empty: bool,
    after_carriage_return: bool,
    overflow: Option<Overflow>,
}

/// What becomes of the rest of an event that was judged when it passed the limit.
#[derive(Clone, Copy, PartialEq)]
enum Overflow {
    Forward,
    Drop,
}

impl Events {
    pub(crate) fn new(mut call: Call, limit: u32) -> Self {
        call.context.delivered = true;
        Self { call, limit: limit as usize, line_is_empty: true, after_carriage_return: false, overflow: None }
    }

    /// Takes decompressed bytes, and adds to `out` whatever may now be forwarded.
    pub(crate) fn push(&mut self, mut bytes: &[u8], out: &mut Vec<u8>, decide: impl Fn(&mut Call) -> Verdict) {
        // The LF of the line that ended the last event must not wait for the next one.
        if self.after_carriage_return && self.call.failure.body.is_empty() && bytes.first() == Some(&b'\n') {
            out.extend((self.overflow != Some(Overflow::Drop)).then_some(b'\n'));
            (bytes, self.after_carriage_return) = (&bytes[1..], false);
        }
        while !bytes.is_empty() {
            let room = self.limit + 1 - self.call.failure.body.len();
            let bounded = &bytes[..bytes.len().min(room)];
            let end = self.find_end(bounded);
            let (part, rest) = bytes.split_at(end.unwrap_or(bounded.len()));
            bytes = rest;
            match self.overflow {
                None => self.call.failure.body.extend_from_slice(part),
                Some(Overflow::Forward) => out.extend_from_slice(part),
                Some(Overflow::Drop) => {}
            }
            if end.is_some() {
                self.finish(out, &decide);
                self.overflow = None;
            } else if self.call.failure.body.len() > self.limit {
                self.overflow = Some(self.judge(out, &decide));
                self.call.failure.body.shrink_to_fit();
            }
        }
    }

    /// Judges what is left when the stream has ended.
    pub(crate) fn finish(&mut self, out: &mut Vec<u8>, decide: impl Fn(&mut Call) -> Verdict) {
        let event = &mut self.call.failure.body;
        if event.iter().all(|byte| matches!(byte, b'\r' | b'\n')) {
            out.append(event);
        } else {
            self.judge(out, decide);
        }
    }

    /// The last event of a stream that broke. `None` in the middle of a forwarded event, which it would complete.
    pub(crate) fn broke(&mut self, how: Transport, decide: impl Fn(&mut Call) -> Verdict) -> Option<String> {
        if self.overflow == Some(Overflow::Forward) {
            return None;
        }
        self.call.failure.body.clear();
        self.call.failure.transport = Some(how);
        Some(decide(&mut self.call).response?.body)
    }

    fn judge(&mut self, out: &mut Vec<u8>, decide: impl Fn(&mut Call) -> Verdict) -> Overflow {
        let replacement = decide(&mut self.call).response;
        let event = &mut self.call.failure.body;
        out.extend_from_slice(replacement.as_ref().map_or(event, |response| response.body.as_bytes()));
        event.clear();
        if replacement.is_some() { Overflow::Drop } else { Overflow::Forward }
    }

    /// The offset past the first blank line. A line ends in CR, LF or both, and the LF may come in a later read.
    fn find_end(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut at = 0;
        while let Some(length) = memchr::memchr2(b'\r', b'\n', &bytes[at..]) {
            let is_return = bytes[at + length] == b'\r';
            let completes_pair = length == 0 && !is_return && self.after_carriage_return;
            let is_blank = length == 0 && self.line_is_empty && !completes_pair;
            at += length + 1;
            let is_pair = is_return && bytes.get(at) == Some(&b'\n');
            at += usize::from(is_pair);
            (self.line_is_empty, self.after_carriage_return) = (true, is_return && !is_pair);
            if is_blank {
                return Some(at);
            }
        }
        if at < bytes.len() {
            (self.line_is_empty, self.after_carriage_return) = (false, false);
        }
        None
    }
}
