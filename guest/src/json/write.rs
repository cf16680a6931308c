//! Writes compact JSON, into which raw values can be spliced.

use wide::u8x16;

use super::scan::{lane, positions};

/// Commas are placed by looking at what was written last.
#[derive(Default)]
pub struct Writer {
    bytes: Vec<u8>,
}

impl Writer {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { bytes: Vec::with_capacity(capacity) }
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Takes back all that was written since [`Self::len`] was `length`.
    pub fn rewind(&mut self, length: usize) {
        self.bytes.truncate(length);
    }

    pub fn finish(self) -> String {
        String::from_utf8(self.bytes).unwrap_or_default()
    }

    #[inline]
    fn separate(&mut self) {
        if !matches!(self.bytes.last(), None | Some(b'{' | b'[' | b':')) {
            self.bytes.push(b',');
        }
    }

    /// Writes a value that is JSON already.
    #[inline]
    pub fn raw(&mut self, json: &str) -> &mut Self {
        self.separate();
        self.bytes.extend_from_slice(json.as_bytes());
        self
    }

    pub fn boolean(&mut self, value: bool) -> &mut Self {
        if value { self.raw("true") } else { self.raw("false") }
    }

    pub fn number(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.raw(itoa::Buffer::new().format(value))
    }

    pub fn string(&mut self, text: &str) -> &mut Self {
        self.separate();
        let (from, to) = (text.as_bytes(), &mut self.bytes);
        to.push(b'"');
        let mut read = 0;
        while read < from.len() {
            let lane = lane(from, read);
            let special = positions(lane, b'"') | positions(lane, b'\\') | positions(lane & u8x16::splat(0xE0), 0);
            let plain = (special.trailing_zeros() as usize).min(16).min(from.len() - read);
            // Copying a whole lane and taking some back is cheaper than a copy of unknown length.
            to.extend_from_slice(&lane.to_array());
            to.truncate(to.len() - 16 + plain);
            read += plain;
            if special != 0 {
                escape(from[read], to);
                read += 1;
            }
        }
        to.push(b'"');
        self
    }

    pub fn key(&mut self, key: &str) -> &mut Self {
        self.string(key).bytes.push(b':');
        self
    }

    /// Writes a member, unless its text is absent.
    pub fn optional(&mut self, key: &str, text: Option<&str>) -> &mut Self {
        match text {
            Some(text) => self.key(key).string(text),
            None => self,
        }
    }

    #[inline]
    pub fn object(&mut self, members: impl FnOnce(&mut Self)) -> &mut Self {
        self.raw("{");
        members(self);
        self.bytes.push(b'}');
        self
    }

    #[inline]
    pub fn array<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) -> &mut Self {
        self.raw("[");
        items.into_iter().for_each(|item| write(self, item));
        self.bytes.push(b']');
        self
    }

    pub fn strings(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        self.array(texts, |out, text| _ = out.string(text.as_ref()))
    }
}

#[inline]
fn escape(byte: u8, to: &mut Vec<u8>) {
    const HEX: &[u8; 16] = b"0123456789abcdef";
    let letter = match byte {
        b'"' | b'\\' => byte,
        b'\n' => b'n',
        b'\r' => b'r',
        b'\t' => b't',
        _ => return to.extend([b'\\', b'u', b'0', b'0', HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]]),
    };
    to.extend_from_slice(&[b'\\', letter]);
}
