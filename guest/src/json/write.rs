//! Writes compact JSON, into which raw values can be spliced.

use std::num::NonZero;

use wide::u8x16;

use super::scan::lane;

/// Commas are placed by looking at what was written last.
///
/// A copy of unknown length is a call out of WebAssembly, which costs more than a short text is worth. So the buffer
/// keeps room to spare, and texts go in as whole lanes of which a part is then overwritten.
#[derive(Default)]
pub struct Writer {
    buffer: Vec<u8>,
    length: usize,
}

impl Writer {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { buffer: vec![0; capacity], length: 0 }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    /// Takes back all that was written since [`Self::len`] was `length`.
    pub fn rewind(&mut self, length: usize) {
        self.length = length;
    }

    pub fn finish(mut self) -> String {
        self.buffer.truncate(self.length);
        debug_assert!(str::from_utf8(&self.buffer).is_ok());
        // SAFETY: only whole `str`s and ASCII are written, and `rewind` is given only lengths at which one of them ended.
        unsafe { String::from_utf8_unchecked(self.buffer) }
    }

    /// The next `length` bytes of the buffer.
    #[inline(always)]
    fn room(&mut self, length: usize) -> &mut [u8] {
        if self.buffer.len() - self.length < length {
            self.grow(length);
        }
        &mut self.buffer[self.length..][..length]
    }

    #[cold]
    fn grow(&mut self, length: usize) {
        self.buffer.resize((self.length + length).max(self.length + self.length / 2).max(256), 0);
    }

    #[inline(always)]
    fn push(&mut self, text: &str) {
        self.room(text.len()).copy_from_slice(text.as_bytes());
        self.length += text.len();
    }

    #[inline(always)]
    fn separate(&mut self) {
        if !matches!(self.buffer.get(self.length.wrapping_sub(1)), None | Some(b'{' | b'[' | b':')) {
            self.push(",");
        }
    }

    /// Writes a value that is JSON already.
    pub fn raw(&mut self, json: &str) -> &mut Self {
        self.separate();
        self.push(json);
        self
    }

    pub fn boolean(&mut self, value: bool) -> &mut Self {
        self.separate();
        if value {
            self.push("true")
        } else {
            self.push("false")
        }
        self
    }

    pub fn number(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.raw(itoa::Buffer::new().format(value))
    }

    pub fn string(&mut self, text: &str) -> &mut Self {
        self.separate();
        self.push("\"");
        let mut rest = text.as_bytes();
        while !rest.is_empty() {
            let (read, written) = escape(rest, self.room(rest.len().min(4096) * 2 + 32));
            (rest, self.length) = (&rest[read..], self.length + written);
        }
        self.push("\"");
        self
    }

    pub fn key(&mut self, key: &str) -> &mut Self {
        self.string(key).push(":");
        self
    }

    /// A key of the engine's own, which needs no escapes.
    #[inline(always)]
    pub fn name(&mut self, name: &'static str) -> &mut Self {
        self.separate();
        let room = self.room(name.len() + 3);
        room[0] = b'"';
        room[1..=name.len()].copy_from_slice(name.as_bytes());
        room[name.len() + 1..].copy_from_slice(b"\":");
        self.length += name.len() + 3;
        self
    }

    /// Writes a member, unless its text is absent.
    #[inline(always)]
    pub fn optional(&mut self, name: &'static str, text: Option<&str>) -> &mut Self {
        match text {
            Some(text) => self.name(name).string(text),
            None => self,
        }
    }

    #[inline]
    pub fn object(&mut self, members: impl FnOnce(&mut Self)) -> &mut Self {
        self.separate();
        self.push("{");
        members(self);
        self.push("}");
        self
    }

    #[inline]
    pub fn array<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) -> &mut Self {
        self.separate();
        self.push("[");
        items.into_iter().for_each(|item| write(self, item));
        self.push("]");
        self
    }

    pub fn strings(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        self.array(texts, |out, text| _ = out.string(text.as_ref()))
    }
}

/// Escapes as much of `from` as surely fits. Gives the bytes read and written.
#[inline(always)]
fn escape(from: &[u8], to: &mut [u8]) -> (usize, usize) {
    let (mut read, mut written) = (0, 0);
    while read < from.len()
        && let Some(room) = to.get_mut(written..).and_then(<[u8]>::first_chunk_mut::<24>)
    {
        let lane = lane(from, read);
        room[..16].copy_from_slice(&lane.to_array());
        let is = |byte| lane.simd_eq(u8x16::splat(byte));
        // The zeros that pad the last lane count as control characters, and so end the text.
        let special = is(b'"') | is(b'\\') | (lane & u8x16::splat(0xE0)).simd_eq(u8x16::splat(0));
        let Some(special) = NonZero::new(special.to_bitmask()) else {
            (read, written) = (read + 16, written + 16);
            continue;
        };
        let plain = special.trailing_zeros() as usize;
        (read, written) = (read + plain, written + plain);
        if let Some(&byte) = from.get(read) {
            (read, written) = (read + 1, written + write_escape(byte, &mut room[plain..plain + 6]));
        }
    }
    (read, written)
}

#[inline(always)]
fn write_escape(byte: u8, to: &mut [u8]) -> usize {
    const HEX: &[u8; 16] = b"0123456789abcdef";
    to[0] = b'\\';
    to[1] = match byte {
        0x20.. => byte,
        b'\n' => b'n',
        b'\r' => b'r',
        b'\t' => b't',
        _ => {
            to[1..].copy_from_slice(&[b'u', b'0', b'0', HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]]);
            return 6;
        }
    };
    2
}
