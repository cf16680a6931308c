//! Runs the built command as a user would.

mod authoring;
mod build;
mod decide;
mod diff;
#[cfg(unix)]
mod manual;

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

const ERRWARDEN: &str = env!("CARGO_BIN_EXE_errwarden");

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// An empty folder to run commands in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env("ERRWARDEN_CACHE_DIR", env!("CARGO_TARGET_TMPDIR")).env("NO_COLOR", "1");
        command
    }

    fn run(&self, arguments: &str) -> Run {
        self.pipe("", arguments)
    }

    fn pipe(&self, input: impl AsRef<[u8]>, arguments: &str) -> Run {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_ref()).and_then(|()| stdin.rewind()).unwrap();
        self.command(ERRWARDEN).args(arguments.split_whitespace()).stdin(stdin).output().unwrap().into()
    }
}

#[derive(Debug)]
struct Run {
    code: i32,
    out: String,
    err: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), out, err }
    }
}

impl Run {
    /// Asserts the exit code, and that the phrases were printed in this order.
    #[track_caller]
    fn says(self, code: i32, phrases: &[&str]) -> Self {
        let all = format!("{}{}", self.out, self.err);
        assert_eq!(self.code, code, "{all}");
        phrases.iter().fold(all.as_str(), |rest, phrase| {
            rest.split_once(phrase).unwrap_or_else(|| panic!("{phrase:?} is missing or out of order in:\n{all}")).1
        });
        self
    }

    #[track_caller]
    fn verdict(self) -> Value {
        serde_json::from_str(&self.says(0, &[]).out).unwrap()
    }

    fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
