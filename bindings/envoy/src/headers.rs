//! Headers as Envoy hands them over. The SDK would allocate twice for each, and most of a request's are never used.

use std::ptr;

use proxy_wasm::types::{MapType, Status};

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    safe fn proxy_get_header_map_pairs(map: MapType, address: &mut *mut u8, length: &mut usize) -> Status;
}

#[derive(Default)]
pub struct Headers {
    /// Names and values in turn, each followed by a NUL, which Envoy allows in neither.
    text: String,
    lengths: Vec<[usize; 2]>,
}

impl Headers {
    /// Those of the current stream.
    pub fn current(map: MapType) -> Self {
        let (mut address, mut length) = (ptr::null_mut(), 0);
        assert_eq!(proxy_get_header_map_pairs(map, &mut address, &mut length), Status::Ok);
        if address.is_null() {
            return Self::default();
        }
        // SAFETY: Envoy has filled `length` bytes that it got from the SDK's allocating export, and gives them up.
        let mut bytes = unsafe { Vec::from_raw_parts(address, length, length) };
        // A count comes first, and then two lengths for each header.
        let count = bytes.first_chunk().map_or(0, |count| u32::from_le_bytes(*count) as usize);
        let (table, _) = bytes[4..][..8 * count].as_chunks().0.as_chunks::<2>();
        let lengths = table.iter().map(|pair| pair.map(|length| u32::from_le_bytes(length) as usize)).collect();
        bytes.drain(..4 + 8 * count);
        String::from_utf8(bytes).map_or_else(|bad| Self::lossy(bad.as_bytes()), |text| Self { text, lengths })
    }

    #[cold]
    fn lossy(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes).into_owned();
        let lengths = Vec::from_iter(text.split('\0').map(str::len)).as_chunks().0.to_vec();
        Self { text, lengths }
    }

    pub fn append(&mut self, more: &Self) {
        self.text += &more.text;
        self.lengths.extend(&more.lengths);
    }

    /// Pseudo-headers come first.
    #[inline(never)]
    pub fn list(&self) -> Vec<(&str, &str)> {
        let mut start = 0;
        let mut take = |length: usize| {
            let text = &self.text[start..start + length];
            start += length + 1;
            text
        };
        self.lengths.iter().map(|&[name, value]| (take(name), take(value))).collect()
    }
}

pub fn without_pseudo<'l, 't>(list: &'l [(&'t str, &'t str)]) -> &'l [(&'t str, &'t str)] {
    &list[list.iter().take_while(|(name, _)| name.starts_with(':')).count()..]
}

pub fn owned(list: &[(&str, &str)]) -> Vec<(String, String)> {
    list.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect()
}

pub fn borrowed(headers: &[(String, String)]) -> impl Iterator<Item = (&str, &str)> {
    headers.iter().map(|(name, value)| (name.as_str(), value.as_str()))
}
