//! Keeps a registry in step with policy files.
//!
//! Notifications only say when to look. Each look compares the files with what was last read, loads what differs, waits
//! a moment, and swaps in only what has not changed again meanwhile. So no order of events can leave a stale policy.

mod activity;
mod layout;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use self::activity::{Activity, Signal, Stopped};
use self::layout::{DEFAULT, Input, Layout, Reading};
use crate::{Engine, LoadError, Policy, Tenants, observe};

/// How long files must stay as they were read before they count.
const SETTLE: Duration = Duration::from_millis(200);

/// How often to look unprompted, for file systems that send no notifications.
const RESCAN: Duration = Duration::from_secs(3);

/// What a [`Watch`] did about a file. The tenant `default` stands for the default policy.
#[derive(Debug)]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum Change {
    /// The tenant has a new policy.
    Loaded { tenant: String, policy: Policy },
    /// The tenant's file is bad, and the policy that it had serves on.
    Refused { tenant: String, error: LoadError },
    /// The tenant's file is gone, and it has the default again.
    Removed { tenant: String },
}

/// Why watching did not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum WatchError {
    /// The folder cannot be read, or the system has no means left to watch it.
    #[error("cannot watch {}: {reason}", path.display())]
    Io { path: PathBuf, reason: io::Error },
    /// The one file to be watched is bad from the start.
    #[error(transparent)]
    Load(#[from] LoadError),
}

/// Follows policy files on a thread of its own, until it is dropped. The registry keeps the policies that it then has.
#[derive(Debug)]
#[must_use = "watching stops when this is dropped"]
pub struct Watch {
    signals: Sender<Signal>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.signals.send(Signal::Stop);
        // `report` itself may be what drops this.
        if let Some(thread) = self.thread.take_if(|thread| thread.thread().id() != thread::current().id()) {
            _ = thread.join();
        }
    }
}

impl Tenants {
    /// Loads a folder that has a file for each tenant, and follows its changes. Each one is told to `report`, those
    /// for the files already there before this returns.
    ///
    /// | File | Is |
    /// |---|---|
    /// | `NAME.toml`, `NAME.wasm` | the policy of the tenant `NAME` |
    /// | `default.toml`, `default.wasm` | the default policy |
    /// | `_NAME.toml` | a shared base. These are the only files that a policy can extend |
    ///
    /// Other files are ignored, and no link is followed out of the folder.
    pub fn watch(
        &self,
        engine: &Engine,
        folder: impl AsRef<Path>,
        report: impl FnMut(Change) + Send + 'static,
    ) -> Result<Watch, WatchError> {
        Follower::start(self, engine, Layout::Folder(folder.as_ref().into()), Box::new(report))
    }

    /// Loads one file as the default policy, as [`Engine::load_file`] does, and follows changes to it and to the files
    /// that it extends. It must be good at the start. After that, a bad or missing file leaves the last good policy.
    pub fn watch_file(
        &self,
        engine: &Engine,
        file: impl AsRef<Path>,
        report: impl FnMut(Change) + Send + 'static,
    ) -> Result<Watch, WatchError> {
        Follower::start(self, engine, Layout::File(file.as_ref().into()), Box::new(report))
    }
}

struct Follower {
    tenants: Tenants,
    engine: Engine,
    layout: Layout,
    activity: Activity,
    report: Box<dyn FnMut(Change) + Send>,
    /// The default to go back to when its file is removed.
    first_default: Policy,
    known: BTreeMap<String, Known>,
}

/// What has been done about a tenant.
struct Known {
    /// The files behind the last attempt, good or bad.
    inputs: Vec<Input>,
    has_policy: bool,
}

impl Follower {
    fn start(
        tenants: &Tenants,
        engine: &Engine,
        layout: Layout,
        report: Box<dyn FnMut(Change) + Send>,
    ) -> Result<Watch, WatchError> {
        let path = layout.path().to_owned();
        let unwatchable = |reason| WatchError::Io { path: path.clone(), reason };
        let (activity, signals) = Activity::new().map_err(unwatchable)?;
        let (tenants, engine, first_default) = (tenants.clone(), engine.clone(), tenants.default_policy());
        let mut follower = Self { tenants, engine, layout, activity, report, first_default, known: BTreeMap::new() };

        for (tenant, reading) in follower.read_changed().map_err(unwatchable)? {
            match reading.policy {
                Some(Err(error)) if matches!(follower.layout, Layout::File(_)) => return Err(error.into()),
                _ => follower.apply(tenant, reading),
            }
        }
        follower.watch_folders().map_err(unwatchable)?;
        let thread = thread::Builder::new().name("errwarden-watch".into()).spawn(move || _ = follower.run());
        Ok(Watch { signals, thread: Some(thread.map_err(unwatchable)?) })
    }

    fn run(&mut self) -> Result<(), Stopped> {
        loop {
            // Where this fails, the rescan still finds changes.
            _ = self.watch_folders();
            // A folder that cannot be listed is no reason to take every tenant's policy away.
            let mut readings = self.read_changed().unwrap_or_else(|error| {
                tracing::warn!(target: "errwarden", path = ?self.layout.path(), %error, "cannot watch policies");
                Vec::new()
            });
            let mut look_again = self.activity.listen_for(SETTLE)?;
            // Nor is one that went missing halfway through the look.
            readings.retain(|(_, reading)| reading.policy.is_some() || self.layout.path().is_dir());
            for (tenant, reading) in readings {
                if !reading.inputs.iter().all(Input::is_current) {
                    look_again = true;
                } else if !reading.inputs.iter().any(|input| self.activity.is_being_written(input)) {
                    self.apply(tenant, reading);
                }
            }
            if !look_again {
                self.activity.wait(RESCAN)?;
            }
        }
    }

    fn watch_folders(&mut self) -> io::Result<()> {
        let inputs = self.known.values().flat_map(|known| &known.inputs);
        let mut folders: BTreeSet<_> = inputs.filter_map(Input::real_folder).collect();
        let own = self.layout.real_folder().ok();
        folders.extend(own.as_deref());
        self.activity.watch(&folders)
    }

    fn read_changed(&self) -> io::Result<Vec<(String, Reading)>> {
        let mut tenants = self.layout.tenants()?;
        tenants.extend(self.known.keys().cloned());
        tenants
            .retain(|tenant| !self.known.get(tenant).is_some_and(|known| known.inputs.iter().all(Input::is_current)));
        let read = |tenant: String| {
            let reading = self.layout.read(&self.engine, &tenant);
            (tenant, reading)
        };
        Ok(tenants.into_iter().map(read).collect())
    }

    fn apply(&mut self, tenant: String, reading: Reading) {
        let had_policy = self.known.remove(&tenant).is_some_and(|known| known.has_policy);
        let Some(loaded) = reading.policy else {
            if had_policy {
                self.set(&tenant, None);
                (self.report)(Change::Removed { tenant });
            }
            return;
        };
        let has_policy = had_policy || loaded.is_ok();
        self.known.insert(tenant.clone(), Known { inputs: reading.inputs, has_policy });
        match loaded {
            Ok(policy) => {
                self.set(&tenant, Some(policy.clone()));
                (self.report)(Change::Loaded { tenant, policy });
            }
            Err(error) => {
                observe::refused(&tenant, &error);
                (self.report)(Change::Refused { tenant, error });
            }
        }
    }

    fn set(&self, tenant: &str, policy: Option<Policy>) {
        match (tenant, policy) {
            (DEFAULT, policy) => _ = self.tenants.set_default(policy.unwrap_or_else(|| self.first_default.clone())),
            (_, Some(policy)) => _ = self.tenants.insert(tenant, policy),
            (_, None) => _ = self.tenants.remove(tenant),
        }
    }
}
