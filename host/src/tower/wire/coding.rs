//! Undoes `Content-Encoding` a piece at a time, so that a small body cannot swell unchecked.

use std::{io, mem};

use compression_codecs::core::util::{PartialBuffer, WriteBuffer};
use compression_codecs::{BrotliDecoder, DecodeV2, GzipDecoder, ZlibDecoder};

use super::{Header, header};

const READABLE: [&str; 5] = ["gzip", "x-gzip", "deflate", "br", "identity"];
const PIECE: usize = 16 << 10;

/// An `Accept-Encoding` value without the codings that would hide a reply from the policy. `None` if it has none.
pub(crate) fn readable_codings(accepted: &str) -> Option<String> {
    let is_readable = |entry: &[u8]| {
        let name = entry.split(|byte| *byte == b';').next().unwrap_or_default().trim_ascii();
        READABLE.iter().any(|readable| name.eq_ignore_ascii_case(readable.as_bytes()))
    };
    if accepted.as_bytes().split(|byte| *byte == b',').all(is_readable) {
        return None;
    }
    let kept: Vec<_> = accepted.split(',').filter(|entry| is_readable(entry.as_bytes())).map(str::trim).collect();
    Some(if kept.is_empty() { "identity".to_owned() } else { kept.join(", ") })
}

/// Decompresses one body.
pub(crate) struct Decoder {
    codec: Box<dyn DecodeV2 + Send>,
    member_ended: bool,
    piece: Box<[u8]>,
}

impl Decoder {
    /// The decoder that these headers ask for, if any.
    pub(crate) fn new(headers: &[impl Header]) -> Option<Self> {
        let codec: Box<dyn DecodeV2 + Send> = match &*header(headers, "content-encoding")?.to_ascii_lowercase() {
            "gzip" | "x-gzip" => Box::new(GzipDecoder::new()),
            "deflate" => Box::new(ZlibDecoder::new()),
            "br" => Box::new(BrotliDecoder::new()),
            _ => return None,
        };
        Some(Self { codec, member_ended: false, piece: vec![0; PIECE].into() })
    }

    /// Takes from the front of `input` and gives the next piece of the body, or `None` when it needs more input.
    pub(crate) fn read(&mut self, input: &mut &[u8]) -> io::Result<Option<&[u8]>> {
        let mut unread = PartialBuffer::new(*input);
        let mut piece = WriteBuffer::new_initialized(&mut self.piece);
        while piece.written_len() == 0 && !unread.unwritten().is_empty() {
            if mem::take(&mut self.member_ended) {
                self.codec.reinit()?;
            }
            self.member_ended = self.codec.decode(&mut unread, &mut piece)?;
        }
        if piece.written_len() == 0 && !self.member_ended {
            self.codec.flush(&mut piece)?;
        }
        *input = &input[unread.written_len()..];
        let length = piece.written_len();
        Ok((length > 0).then(|| &self.piece[..length]))
    }
}
