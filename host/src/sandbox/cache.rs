//! Compiled components on disk. An entry is machine code that will run unchecked, so one that is in any doubt is
//! compiled again, and no trouble with the cache is an error.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::PathBuf;

use sha2::{Digest, Sha256};
use wasmtime::Engine;
use wasmtime::component::Component;

const SUFFIX: &str = ".errwarden-compiled";

/// Older entries are deleted.
const MOST_ENTRIES: usize = 64;

/// A folder of entries. Each is the compiled code, followed by a checksum of the entry's name and that code.
pub(super) struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub(super) fn get_or_compile(
        &self,
        engine: &Engine,
        wasm: &[u8],
        compile: impl FnOnce() -> wasmtime::Result<Component>,
    ) -> wasmtime::Result<Component> {
        let mut compiler = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut compiler);
        let name = format!("{:x}-{:016x}{SUFFIX}", Sha256::digest(wasm), compiler.finish());
        if let Some(component) = self.read(engine, &name) {
            return Ok(component);
        }
        let component = compile()?;
        if let Err(error) = self.write(&name, &component.serialize()?) {
            tracing::debug!(target: "errwarden", %error, "cannot write to the cache of compiled components");
        }
        Ok(component)
    }

    fn read(&self, engine: &Engine, name: &str) -> Option<Component> {
        let path = self.folder.join(name);
        // Opening a pipe would block.
        let mut file = path.is_file().then(|| File::open(&path).ok())??;
        #[cfg(unix)]
        if !is_private(&file.metadata().ok()?) {
            return None;
        }
        let mut entry = Vec::new();
        file.read_to_end(&mut entry).ok()?;
        let (code, sum) = entry.split_last_chunk()?;
        // SAFETY: only this user can have written the file, and the checksum shows that it is what `write` stored
        // under this name. Wasmtime itself refuses the code of another version or configuration.
        (*sum == checksum(name, code)).then(|| unsafe { Component::deserialize(engine, code) }.ok())?
    }

    fn write(&self, name: &str, code: &[u8]) -> io::Result<()> {
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.folder)?;
        // It is created for its owner alone, and appears whole or not at all.
        let mut file = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(&self.folder)?;
        file.write_all(code)?;
        file.write_all(&checksum(name, code))?;
        file.persist(self.folder.join(name))?;
        self.prune()
    }

    fn prune(&self) -> io::Result<()> {
        let mut entries: Vec<_> = fs::read_dir(&self.folder)?.flatten().collect();
        entries.retain(|entry| entry.file_name().to_string_lossy().ends_with(SUFFIX));
        entries.sort_by_cached_key(|entry| Reverse(entry.metadata().and_then(|metadata| metadata.modified()).ok()));
        entries.iter().skip(MOST_ENTRIES).try_for_each(|entry| fs::remove_file(entry.path()))
    }
}

fn checksum(name: &str, code: &[u8]) -> [u8; 4] {
    let mut sum = crc32fast::Hasher::new();
    sum.update(name.as_bytes());
    sum.update(code);
    sum.finalize().to_le_bytes()
}

#[cfg(unix)]
fn is_private(file: &fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: `geteuid` takes nothing and cannot fail.
    file.uid() == unsafe { libc::geteuid() } && file.mode() & 0o077 == 0
}
