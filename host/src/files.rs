//! Reads policy files, and tells their two kinds apart.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::LoadError;

const TEXT_LIMIT: usize = 1 << 20;
const COMPONENT_LIMIT: usize = 64 << 20;

const WASM_MAGIC: &[u8] = b"\0asm";
const CORE_MODULE_MAGIC: &[u8] = b"\0asm\x01\0\0\0";

/// What a policy file holds.
pub(crate) enum Content<'a> {
    Text(&'a str),
    Component(&'a [u8]),
}

impl<'a> Content<'a> {
    pub(crate) fn of(file: &str, bytes: &'a [u8]) -> Result<Self, LoadError> {
        let limit = limit_for(bytes);
        if bytes.len() > limit {
            Err(LoadError::TooLarge { file: file.into(), limit })
        } else if bytes.starts_with(CORE_MODULE_MAGIC) {
            let reason = "it is a core module, which `wasm-tools component new` can wrap".into();
            Err(LoadError::Component { file: file.into(), reason })
        } else if bytes.starts_with(WASM_MAGIC) {
            Ok(Self::Component(bytes))
        } else {
            str::from_utf8(bytes).map(Self::Text).map_err(|_| LoadError::NotText { file: file.into() })
        }
    }
}

fn limit_for(start: &[u8]) -> usize {
    if start.starts_with(WASM_MAGIC) { COMPONENT_LIMIT } else { TEXT_LIMIT }
}

/// Reads a file, stopping one byte past the limit for its kind.
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::new();
    (&file).take(WASM_MAGIC.len() as u64).read_to_end(&mut bytes)?;
    (&file).take((limit_for(&bytes) + 1 - bytes.len()) as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The path of the file that `file` extends as `base`.
pub(crate) fn beside(file: &Path, base: &str) -> PathBuf {
    file.parent().unwrap_or(file).join(base)
}

/// Whether two paths lead to one file.
pub(crate) fn is_same(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
}
