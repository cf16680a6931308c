//! Runs the commands of `docs/operations.md` against a real registry on loopback, and watches the policy arrive.

use std::fs;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use errwarden::{Change, Engine, Tenants};
use tempfile::TempDir;

const MANUAL: &str = include_str!("../../docs/operations.md");

struct Registry {
    process: Child,
    address: String,
}

impl Registry {
    fn start(folder: &Path) -> Self {
        let config = "version: 0.1\nhttp: {addr: '127.0.0.1:0'}\nstorage: {filesystem: {rootdirectory: storage}}\n";
        fs::write(folder.join("registry.yml"), config).unwrap();
        let mut command = Command::new("docker-registry");
        command.args(["serve", "registry.yml"]).current_dir(folder).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap());
        let port = (&mut log).lines().map(Result::unwrap).find_map(|line| {
            let (_, rest) = line.split_once("listening on 127.0.0.1:")?;
            rest.split('"').next().map(str::to_owned)
        });
        thread::spawn(move || io::copy(&mut log, &mut io::sink()));
        Self { process, address: format!("localhost:{}", port.unwrap()) }
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// Runs the manual's shell block that has this command in it.
fn run_block(command: &str, folder: &Path, variables: &[(&str, &str)]) -> Output {
    let mut blocks = MANUAL.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let block = blocks.find(|block| block.contains(command)).unwrap();
    Command::new("sh").args(["-uc", block]).current_dir(folder).envs(variables.iter().copied()).output().unwrap()
}

#[test]
fn a_host_gets_the_policy_that_it_pinned() {
    let folder = TempDir::new().unwrap();
    let (folder, policies) = (folder.path(), folder.path().join("policies"));
    fs::create_dir(&policies).unwrap();
    let registry = Registry::start(folder);
    let publish = |file: &str, content: &[u8]| {
        fs::write(folder.join(file), content).unwrap();
        let output = run_block("oras push", folder, &[("REGISTRY", &registry.address), ("FILE", file)]);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().lines().last().unwrap().to_owned()
    };
    let deploy = |file: &str, digest: &str| {
        let variables =
            [("REGISTRY", &*registry.address), ("FILE", file), ("DIGEST", digest), ("POLICIES", "policies")];
        run_block("oras pull", folder, &variables).status.success()
    };

    let engine = Engine::builder().cache_dir(concat!(env!("CARGO_TARGET_TMPDIR"), "/compiled")).build().unwrap();
    let (tenants, (sender, changes)) = (Tenants::new(engine.shipped("default").unwrap()), mpsc::channel());
    let _watch = tenants.watch(&engine, &policies, move |change| _ = sender.send(change)).unwrap();
    let next = || changes.recv_timeout(Duration::from_secs(60)).unwrap();

    // The tag has moved on by the time that the first is pulled.
    let versions = ["one", "two"];
    let digests = versions.map(|name| publish("acme.toml", format!("version = 1\nname = \"{name}\"\n").as_bytes()));
    for (name, digest) in versions.iter().zip(&digests) {
        assert!(deploy("acme.toml", digest));
        assert!(matches!(next(), Change::Loaded { .. }));
        assert_eq!(tenants.get("acme").name(), *name);
    }

    assert!(!deploy("acme.toml", &format!("sha256:{}", "0".repeat(64))));
    assert!(deploy("acme.toml", &publish("acme.toml", b"version = ")));
    assert!(matches!(next(), Change::Refused { .. }));
    assert_eq!(tenants.get("acme").name(), "two");

    let component = wat::parse_str(include_str!("host/fixtures/policy-1.0.wat")).unwrap();
    assert!(deploy("globex.wasm", &publish("globex.wasm", &component)));
    assert!(matches!(next(), Change::Loaded { .. }));
    assert!(tenants.get("globex").is_component());
    assert_eq!(fs::read_dir(policies).unwrap().count(), 2);
}
