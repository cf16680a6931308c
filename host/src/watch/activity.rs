//! What the system's notifications say: that something happened, and which files a writer still has open.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::layout::{Input, inode};

/// Only Linux says when a writer closes a file. Elsewhere, staying unchanged for a moment has to do.
const REPORTS_CLOSING: bool = cfg!(target_os = "linux");

pub(super) enum Signal {
    Event(Event),
    Stop,
}

/// The watch has been dropped.
pub(super) struct Stopped;

pub(super) struct Activity {
    watcher: RecommendedWatcher,
    signals: Receiver<Signal>,
    /// With the inode, since a folder that is replaced needs watching anew.
    folders: BTreeMap<PathBuf, u64>,
    being_written: HashSet<PathBuf>,
}

impl Activity {
    pub(super) fn new() -> io::Result<(Self, Sender<Signal>)> {
        let (sender, signals) = mpsc::channel();
        let events = sender.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Reading a policy must not prompt another look.
            let is_read = |kind| matches!(kind, EventKind::Access(how) if how != AccessKind::Close(AccessMode::Write));
            if let Some(event) = event.ok().filter(|event| !is_read(event.kind)) {
                _ = events.send(Signal::Event(event));
            }
        });
        let watcher = watcher.map_err(io::Error::other)?;
        Ok((Self { watcher, signals, folders: BTreeMap::new(), being_written: HashSet::new() }, sender))
    }

    /// Watches these folders, and no others.
    pub(super) fn watch(&mut self, folders: &BTreeSet<&Path>) -> io::Result<()> {
        let wanted: BTreeMap<_, _> =
            folders.iter().filter_map(|&folder| Some((folder, inode(&folder.metadata().ok()?)))).collect();
        for (stale, _) in self.folders.extract_if(.., |folder, inode| wanted.get(folder.as_path()) != Some(inode)) {
            _ = self.watcher.unwatch(&stale);
            self.being_written.retain(|file| file.parent() != Some(&stale));
        }
        for (folder, inode) in wanted {
            if !self.folders.contains_key(folder) {
                self.watcher.watch(folder, RecursiveMode::NonRecursive).map_err(io::Error::other)?;
                self.folders.insert(folder.into(), inode);
            }
        }
        Ok(())
    }

    pub(super) fn is_being_written(&self, input: &Input) -> bool {
        input.real.as_ref().is_some_and(|file| self.being_written.contains(file))
    }

    /// Takes in events for this long, and says whether there were any.
    pub(super) fn listen_for(&mut self, period: Duration) -> Result<bool, Stopped> {
        let end = Instant::now() + period;
        let mut heard = false;
        // Past the end it still takes what is queued, which may say that a writer has begun.
        while self.wait(end.saturating_duration_since(Instant::now()))? {
            heard = true;
        }
        Ok(heard)
    }

    /// Takes in the next event, and says whether one came in time.
    pub(super) fn wait(&mut self, timeout: Duration) -> Result<bool, Stopped> {
        match self.signals.recv_timeout(timeout) {
            Ok(Signal::Event(event)) => {
                self.note(event);
                Ok(true)
            }
            Err(RecvTimeoutError::Timeout) => Ok(false),
            Ok(Signal::Stop) | Err(RecvTimeoutError::Disconnected) => Err(Stopped),
        }
    }

    fn note(&mut self, event: Event) {
        match event.kind {
            // Events were lost, perhaps a closing among them.
            _ if event.need_rescan() => self.being_written.clear(),
            EventKind::Modify(ModifyKind::Data(_)) if REPORTS_CLOSING => self.being_written.extend(event.paths),
            EventKind::Modify(ModifyKind::Metadata(_)) => {}
            // Closed, or the name now stands for another file or for none.
            _ => event.paths.iter().for_each(|path| _ = self.being_written.remove(path)),
        }
    }
}
