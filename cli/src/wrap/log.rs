//! A file of JSON Lines that only grows.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::show;

pub struct Log {
    path: PathBuf,
    file: File,
}

impl Log {
    /// A new file is for its owner alone, since it will hold what callers may not see.
    pub fn open(path: PathBuf) -> Result<Self> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.create(true).append(true).open(&path).with_context(|| path.display().to_string())?;
        Ok(Self { path, file })
    }

    /// Each line is one write, so that several wrappers can share a file. A lost line costs the client no answer.
    pub fn append(&self, line: Result<String>) {
        if let Err(error) = line.and_then(|line| Ok((&self.file).write_all((line + "\n").as_bytes())?)) {
            show::warn(format_args!("errwarden could not write to {}: {error}", self.path.display()));
        }
    }
}
