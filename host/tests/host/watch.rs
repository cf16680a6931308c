use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use errwarden::{Change, Tenants, Watch, WatchError};
use tempfile::TempDir;

use crate::support::*;

struct Watched {
    tenants: Tenants,
    changes: Receiver<Change>,
    _watch: Watch,
}

impl Watched {
    fn folder(path: &Path) -> Self {
        let (tenants, (sender, changes)) = (Tenants::new(named("fallback")), mpsc::channel());
        let watch = tenants.watch(engine(), path, move |change| _ = sender.send(change)).unwrap();
        Self { tenants, changes, _watch: watch }
    }

    fn next(&self) -> String {
        match self.changes.recv_timeout(Duration::from_secs(60)).unwrap() {
            Change::Loaded { tenant, policy } => format!("{tenant} has {}", policy.name()),
            Change::Refused { tenant, error } => format!("{tenant} refused: {error}"),
            Change::Removed { tenant } => format!("{tenant} removed"),
        }
    }

    #[track_caller]
    fn expect_refusal(&self, tenant: &str, cause: &str) {
        let change = self.next();
        assert!(change.starts_with(&format!("{tenant} refused")) && change.contains(cause), "{change}");
    }

    fn serving(&self, tenant: &str) -> String {
        self.tenants.decide(tenant, &uncertain_write()).decided_by.policy
    }
}

/// Writes a file beside its place, and renames it there.
fn put(folder: &Path, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let (draft, path) = (folder.join(format!(".{name}")), folder.join(name));
    fs::write(&draft, content).unwrap();
    fs::rename(draft, &path).unwrap();
    path
}

fn extending(base: &str) -> String {
    format!("{}extend = '{base}'\n", toml("child"))
}

#[test]
fn files_are_loaded_replaced_and_removed() {
    let folder = TempDir::new().unwrap();
    let path = put(folder.path(), "acme.toml", toml("one"));
    put(folder.path(), "notes.txt", "not a policy");
    let watched = Watched::folder(folder.path());
    assert_eq!(watched.serving("acme"), "one");
    assert_eq!(watched.next(), "acme has one");

    put(folder.path(), "acme.toml", toml("two"));
    assert_eq!([watched.next(), watched.serving("acme")], ["acme has two", "two"]);
    fs::remove_file(path).unwrap();
    assert_eq!([watched.next(), watched.serving("acme")], ["acme removed", "fallback"]);

    let path = put(folder.path(), "default.toml", toml("house"));
    assert_eq!([watched.next(), watched.serving("acme")], ["default has house", "house"]);
    fs::remove_file(path).unwrap();
    assert_eq!([watched.next(), watched.serving("acme")], ["default removed", "fallback"]);
}

#[test]
fn a_bad_file_never_replaces_a_good_policy() {
    let folder = TempDir::new().unwrap();
    let path = put(folder.path(), "acme.toml", toml("good"));
    let watched = Watched::folder(folder.path());
    assert_eq!(watched.next(), "acme has good");
    for bad in ["", "version = 1\nname = "] {
        put(folder.path(), "acme.toml", bad);
        watched.expect_refusal("acme", "acme.toml");
    }
    put(folder.path(), "acme.wasm", component(&[]));
    watched.expect_refusal("acme", "keep one of the two");
    assert_eq!(watched.serving("acme"), "good");
    fs::remove_file(path).unwrap();
    assert_eq!(watched.next(), "acme has custom");
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_counts_only_once_its_writer_has_closed_it() {
    use std::io::Write;

    let folder = TempDir::new().unwrap();
    let path = put(folder.path(), "acme.toml", toml("old"));
    let watched = Watched::folder(folder.path());
    assert_eq!(watched.next(), "acme has old");

    let mut writer = fs::File::create(path).unwrap();
    writer.write_all(b"version = 1\n").unwrap();
    // Changes to another tenant show that the half-written file has been looked at, more than once.
    for name in ["one", "two"] {
        put(folder.path(), "other.toml", toml(name));
        assert_eq!([watched.next(), watched.serving("acme")], [format!("other has {name}"), "old".into()]);
    }
    writer.write_all(b"name = \"new\"\n").unwrap();
    drop(writer);
    assert_eq!(watched.next(), "acme has new");
}

#[test]
fn a_config_map_is_followed_through_its_link_swaps() {
    let folder = TempDir::new().unwrap();
    let at = |name: &str| folder.path().join(name);
    let publish = |version: &str, tenants: &[&str]| {
        fs::create_dir(at(version)).unwrap();
        for tenant in tenants {
            put(&at(version), &format!("{tenant}.toml"), toml(&version[2..]));
        }
        symlink(version, at("..data_tmp")).unwrap();
        fs::rename(at("..data_tmp"), at("..data")).unwrap();
    };
    publish("..v1", &["acme", "gone"]);
    symlink("..data/acme.toml", at("acme.toml")).unwrap();
    symlink("..data/gone.toml", at("gone.toml")).unwrap();
    let watched = Watched::folder(folder.path());
    assert_eq!([watched.next(), watched.next()], ["acme has v1", "gone has v1"]);

    publish("..v2", &["acme"]);
    fs::remove_file(at("gone.toml")).unwrap();
    fs::remove_dir_all(at("..v1")).unwrap();
    let mut changes = [watched.next(), watched.next()];
    changes.sort();
    assert_eq!(changes, ["acme has v2", "gone removed"]);
}

#[test]
fn policies_outlast_their_folder_and_follow_its_replacement() {
    let parent = TempDir::new().unwrap();
    let [folder, old, new] = ["policies", "old", "new"].map(|name| parent.path().join(name));
    for (path, name) in [(&folder, "one"), (&new, "two")] {
        fs::create_dir(path).unwrap();
        put(path, "acme.toml", toml(name));
    }
    let watched = Watched::folder(&folder);
    assert_eq!(watched.next(), "acme has one");
    fs::rename(&folder, old).unwrap();
    assert!(watched.changes.recv_timeout(Duration::from_millis(700)).is_err());
    fs::rename(new, &folder).unwrap();
    assert_eq!(watched.next(), "acme has two");
}

#[test]
fn a_shared_base_reloads_those_that_extend_it() {
    let folder = TempDir::new().unwrap();
    put(folder.path(), "acme.toml", extending("./_base.toml"));
    let watched = Watched::folder(folder.path());
    watched.expect_refusal("acme", "_base.toml");
    for name in ["one", "two"] {
        put(folder.path(), "_base.toml", toml(name));
        assert_eq!(watched.next(), "acme has child");
        assert_eq!(watched.tenants.get("acme").texts()[1], toml(name));
    }
    assert_eq!(watched.tenants.names(), ["acme"]);
}

#[test]
fn a_tenant_reaches_no_other_file() {
    let parent = TempDir::new().unwrap();
    let folder = parent.path().join("policies");
    fs::create_dir(&folder).unwrap();
    let private = put(parent.path(), "_private.toml", toml("private"));
    put(&folder, "rival.toml", toml("rival"));
    symlink(&private, folder.join("_link.toml")).unwrap();
    let watched = Watched::folder(&folder);
    assert_eq!(watched.next(), "rival has rival");

    for base in ["../_private.toml", private.to_str().unwrap(), "../_missing.toml", "rival.toml"] {
        put(&folder, "acme.toml", extending(base));
        watched.expect_refusal("acme", "whose name starts with `_`");
    }
    put(&folder, "acme.toml", extending("_link.toml"));
    watched.expect_refusal("acme", "out of the folder");
    symlink(&private, folder.join("linked.toml")).unwrap();
    watched.expect_refusal("linked", "out of the folder");
}

#[test]
fn one_file_is_followed_with_its_base_and_outlasts_deletion() {
    let (folder, elsewhere) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let base = put(elsewhere.path(), "base.toml", toml("one"));
    let path = put(folder.path(), "policy.toml", extending(base.to_str().unwrap()));
    let (tenants, (sender, changes)) = (Tenants::new(named("fallback")), mpsc::channel());
    let watch = tenants.watch_file(engine(), &path, move |change| _ = sender.send(change)).unwrap();
    let watched = Watched { tenants, changes, _watch: watch };
    assert_eq!(watched.next(), "default has child");

    put(elsewhere.path(), "base.toml", toml("two"));
    assert_eq!(watched.next(), "default has child");
    fs::remove_file(path).unwrap();
    watched.expect_refusal("default", "policy.toml");
    assert_eq!(watched.tenants.default_policy().texts()[1], toml("two"));
}

#[test]
fn watching_does_not_start_on_what_is_missing() {
    let (folder, tenants) = (TempDir::new().unwrap(), Tenants::new(named("fallback")));
    let missing = folder.path().join("missing");
    assert!(matches!(tenants.watch(engine(), &missing, drop), Err(WatchError::Io { .. })));
    assert!(matches!(tenants.watch_file(engine(), &missing, drop), Err(WatchError::Load(_))));
}
