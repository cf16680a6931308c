//! Headers as Envoy hands them over. The SDK would allocate twice for each, and most of a request's are never used.

use std::ptr;

use proxy_wasm::types::{MapType, Status};

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    safe fn proxy_get_header_map_pairs(map: MapType, address: &mut *mut u8, length: &mut usize) -> Status;
}

/// Names and values in turn, each followed by a NUL, which Envoy allows in neither.
#[derive(Default)]
pub struct Headers(String);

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
        bytes.drain(..length.min(4 + 8 * count));
        Self(String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into()))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut rest = self.0.as_str();
        let mut next = move || {
            let (text, after) = errwarden_lanes::split_once(rest, "\0")?;
            rest = after;
            Some(text)
        };
        std::iter::from_fn(move || next().zip(next()))
    }
}

pub fn owned((name, value): (&str, &str)) -> (String, String) {
    (name.to_owned(), value.to_owned())
}

pub fn borrowed(headers: &[(String, String)]) -> impl Iterator<Item = (&str, &str)> {
    headers.iter().map(|(name, value)| (name.as_str(), value.as_str()))
}
