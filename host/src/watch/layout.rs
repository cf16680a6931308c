//! Which files make up a tenant's policy, and whether they have changed.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::{Engine, LoadError, Policy, files};

/// The tenant whose policy is the default.
pub(super) const DEFAULT: &str = "default";

const EXTENSIONS: [&str; 2] = ["toml", "wasm"];
const SHARED_PREFIX: char = '_';

pub(super) enum Layout {
    /// A file for each tenant, written by people who are not trusted with the host's other files.
    Folder(PathBuf),
    /// The operator's own file, for the default.
    File(PathBuf),
}

/// One attempt to load a tenant's policy.
pub(super) struct Reading {
    /// Absent when the tenant has no file.
    pub(super) policy: Option<Result<Policy, LoadError>>,
    /// Every path that was looked at, as it was just before.
    pub(super) inputs: Vec<Input>,
}

impl Layout {
    pub(super) fn path(&self) -> &Path {
        match self {
            Self::Folder(path) | Self::File(path) => path,
        }
    }

    pub(super) fn real_folder(&self) -> io::Result<PathBuf> {
        match self {
            Self::Folder(folder) => folder.canonicalize(),
            Self::File(file) => files::beside(file, ".").canonicalize(),
        }
    }

    pub(super) fn tenants(&self) -> io::Result<BTreeSet<String>> {
        let Self::Folder(folder) = self else { return Ok([DEFAULT.into()].into()) };
        let mut tenants = BTreeSet::new();
        for entry in fs::read_dir(folder)? {
            let name = entry?.file_name();
            if let Some((tenant, extension)) = name.to_str().and_then(|name| name.rsplit_once('.'))
                && EXTENSIONS.contains(&extension)
                && tenant.starts_with(|first| first != '.' && first != SHARED_PREFIX)
            {
                tenants.insert(tenant.to_owned());
            }
        }
        Ok(tenants)
    }

    pub(super) fn read(&self, engine: &Engine, tenant: &str) -> Reading {
        let mut inputs = Vec::new();
        let policy = match self {
            Self::File(file) => Some(engine.load_through(file, |path| {
                inputs.push(Input::look_at(path.into()));
                files::read(path)
            })),
            Self::Folder(folder) => read_tenant(engine, folder, tenant, &mut inputs),
        };
        Reading { policy, inputs }
    }
}

fn read_tenant(
    engine: &Engine,
    folder: &Path,
    tenant: &str,
    inputs: &mut Vec<Input>,
) -> Option<Result<Policy, LoadError>> {
    inputs.extend(EXTENSIONS.map(|extension| Input::look_at(folder.join(format!("{tenant}.{extension}")))));
    let mut present = inputs.iter().filter(|input| !input.is_missing());
    let own = present.next()?.path.clone();
    if let Some(rival) = present.next() {
        let reason = io::Error::other(format!("the tenant also has {:?}; keep one of the two", rival.path));
        return Some(Err(LoadError::Read { file: own.display().to_string(), reason }));
    }
    Some(engine.load_through(&own, |path| {
        let is_shared = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(SHARED_PREFIX));
        if path != own && !(is_shared && path.parent() == Some(folder)) {
            return Err(io::Error::other("only a file of this folder whose name starts with `_` can be extended"));
        }
        inputs.push(Input::look_at(path.into()));
        let real = path.canonicalize()?;
        if !real.starts_with(folder.canonicalize()?) {
            return Err(io::Error::other("it is a link that leads out of the folder"));
        }
        if !real.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        files::read(&real)
    }))
}

/// A path, and what was there.
pub(super) struct Input {
    path: PathBuf,
    /// Where its links led.
    pub(super) real: Option<PathBuf>,
    stamp: Result<Stamp, ErrorKind>,
}

impl Input {
    fn look_at(path: PathBuf) -> Self {
        Self { stamp: Stamp::of(&path), real: path.canonicalize().ok(), path }
    }

    fn is_missing(&self) -> bool {
        self.stamp == Err(ErrorKind::NotFound)
    }

    pub(super) fn is_current(&self) -> bool {
        Stamp::of(&self.path) == self.stamp
    }

    pub(super) fn real_folder(&self) -> Option<&Path> {
        self.real.as_deref()?.parent()
    }
}

/// Differs when a file has been written or replaced, even by a tool that keeps its size and time.
#[derive(PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    inode: u64,
    #[cfg(unix)]
    changed: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Result<Self, ErrorKind> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let file = path.metadata().map_err(|error| error.kind())?;
        Ok(Self {
            length: file.len(),
            modified: file.modified().ok(),
            inode: inode(&file),
            #[cfg(unix)]
            changed: (file.ctime(), file.ctime_nsec()),
        })
    }
}

#[cfg(unix)]
pub(super) fn inode(file: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(file)
}

#[cfg(not(unix))]
pub(super) fn inode(_: &Metadata) -> u64 {
    0
}
