use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use errwarden::{Call, Code, Engine};
use tempfile::TempDir;

use crate::support::*;

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_sound_entry_is_used_and_any_other_is_replaced() {
    let parent = TempDir::new().unwrap();
    let folder = parent.path().join("cache");
    let engine = Engine::builder().cache_dir(&folder).build().unwrap();
    let add = |wasm: &[u8]| {
        let before = entries(&folder);
        engine.load(wasm).unwrap();
        entries(&folder).into_iter().find(|entry| !before.contains(entry)).unwrap()
    };
    let wasm = component(&[]);
    let (entry, foreign) = (add(&wasm), add(&component(&[("decide", "unreachable")])));
    let sound = fs::read(&entry).unwrap();
    assert_eq!([&folder, &entry].map(|path| path.metadata().unwrap().mode() & 0o777), [0o700, 0o600]);

    let mut call = Call::default();
    call.failure.status = Some(503);
    let is_replaced = || {
        let inode = entry.metadata().unwrap().ino();
        assert_eq!(code(&engine.load(&wasm).unwrap().decide(&call)), Code::ToolFailed);
        entry.metadata().unwrap().ino() != inode
    };
    assert!(!is_replaced());

    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;
    for damaged in [Vec::new(), sound[..sound.len() / 2].to_vec(), flipped, fs::read(foreign).unwrap()] {
        fs::write(&entry, damaged).unwrap();
        assert!(is_replaced());
    }
    fs::set_permissions(&entry, Permissions::from_mode(0o666)).unwrap();
    assert!(is_replaced());

    fs::remove_dir_all(&folder).unwrap();
    fs::write(&folder, "a file is in the way").unwrap();
    assert_eq!(code(&engine.load(&wasm).unwrap().decide(&call)), Code::ToolFailed);
}
