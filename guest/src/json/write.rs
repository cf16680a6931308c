//! Writes compact JSON, into which raw values can be spliced.

use errwarden_lanes::{Lane, lane};

use super::escape::{ROOM, escape};

/// A copy of unknown length is a call out of WebAssembly, which costs more than a short text is worth. So the buffer
/// keeps room to spare, and texts go in as whole lanes of which a part is then overwritten.
#[derive(Default)]
pub struct Writer {
    buffer: Vec<u8>,
    length: usize,
    needs_comma: bool,
}

impl Writer {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { buffer: vec![0; capacity], ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    /// Takes back all that was written since [`Self::len`] was `length`.
    pub fn rewind(&mut self, length: usize) {
        self.length = length;
        self.needs_comma = !matches!(self.buffer.get(length.wrapping_sub(1)), None | Some(b'{' | b'[' | b':'));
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
        let wanted = self.length..self.length + length;
        if self.buffer.get(wanted.clone()).is_some() { &mut self.buffer[wanted] } else { self.grow(length) }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, length: usize) -> &mut [u8] {
        self.buffer.resize((self.length + length).max(self.length + self.length / 2).max(256), 0);
        &mut self.buffer[self.length..][..length]
    }

    #[inline(always)]
    fn push(&mut self, text: &str) {
        self.room(text.len()).copy_from_slice(text.as_bytes());
        self.length += text.len();
    }

    /// Writes these texts as the start of a value or a member.
    #[inline(always)]
    fn begin(&mut self, before: &str, text: &str, after: &str) {
        let (comma, length) = (usize::from(self.needs_comma), before.len() + text.len() + after.len());
        let room = self.room(1 + length);
        room[0] = b',';
        let room = &mut room[comma..][..length];
        room[..before.len()].copy_from_slice(before.as_bytes());
        room[before.len()..][..text.len()].copy_from_slice(text.as_bytes());
        room[length - after.len()..].copy_from_slice(after.as_bytes());
        (self.length, self.needs_comma) = (self.length + comma + length, false);
    }

    #[inline(always)]
    fn end_value(&mut self) -> &mut Self {
        self.needs_comma = true;
        self
    }

    /// Writes a value that is JSON already.
    #[inline(never)]
    pub fn raw(&mut self, json: &str) -> &mut Self {
        self.begin("", json, "");
        self.end_value()
    }

    #[inline(always)]
    pub fn boolean(&mut self, value: bool) -> &mut Self {
        self.begin("", if value { "true " } else { "false" }, "");
        self.length -= usize::from(value);
        self.end_value()
    }

    pub fn number(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.raw(itoa::Buffer::new().format(value))
    }

    #[inline(always)]
    pub fn string(&mut self, text: &str) -> &mut Self {
        self.quote(text.as_bytes());
        self.end_value()
    }

    /// Most texts fit in a lane, and are spared the cost of preparing for a loop.
    #[inline(always)]
    fn quote(&mut self, text: &[u8]) {
        if text.len() <= 16 { self.quote_short(text) } else { self.quote_long(text) }
    }

    #[inline(never)]
    fn quote_short(&mut self, text: &[u8]) {
        let (lane, comma) = (lane(text, 0), usize::from(self.needs_comma));
        let room = self.room(ROOM + 3);
        (room[0], room[comma]) = (b',', b'"');
        let end = comma + 1 + room[comma + 1..].first_chunk_mut().map_or(0, |room| escape(lane, text.len(), room));
        room[end] = b'"';
        self.length += end + 1;
    }

    #[inline(never)]
    fn quote_long(&mut self, text: &[u8]) {
        self.begin("\"", "", "");
        let (whole, last) = text.as_chunks();
        let mut lanes = whole.iter();
        while lanes.len() > 0 {
            let (room, mut written) = (self.room(ROOM + 16 * lanes.len()), 0);
            while let Some(to) = room.get_mut(written..).and_then(<[u8]>::first_chunk_mut)
                && let Some(bytes) = lanes.next()
            {
                written += escape(Lane::from_array(*bytes), 16, to);
            }
            self.length += written;
        }
        let rest = lane(text, text.len() - last.len());
        self.length += self.room(ROOM).first_chunk_mut().map_or(0, |to| escape(rest, last.len(), to));
        self.push("\"");
    }

    pub fn key(&mut self, key: &str) -> &mut Self {
        self.quote(key.as_bytes());
        self.push(":");
        self.needs_comma = false;
        self
    }

    /// A key of the engine's own, which needs no escapes.
    #[inline(always)]
    pub fn name(&mut self, name: &'static str) -> &mut Self {
        self.begin("\"", name, "\":");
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
        self.begin("{", "", "");
        members(self);
        self.push("}");
        self.end_value()
    }

    #[inline]
    pub fn array<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) -> &mut Self {
        self.begin("[", "", "");
        items.into_iter().for_each(|item| write(self, item));
        self.push("]");
        self.end_value()
    }

    pub fn strings(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        self.array(texts, |out, text| _ = out.string(text.as_ref()))
    }
}
