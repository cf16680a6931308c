//! Turns files and flags into the JSON form of calls.

mod context;
mod lines;
mod reply;

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use errwarden::InvalidCall;

pub use self::context::{Caller, ContextFlags, Overlay};
pub use self::lines::{LONGEST_LINE, Lines, TooLong};
use self::reply::Reply;
use crate::show;

/// A file, or standard input.
pub struct Source {
    /// What errors call it.
    pub name: String,
    /// In bytes, where that is known.
    pub length: Option<u64>,
    pub reader: Box<dyn Read>,
}

impl Source {
    /// No path, or `-`, stands for standard input.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|path| path.as_os_str() != "-") else {
            return Ok(Self { name: "standard input".into(), length: None, reader: Box::new(io::stdin()) });
        };
        let name = path.display().to_string();
        let file = File::open(path).with_context(|| name.clone())?;
        let length = file.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
        Ok(Self { name, length, reader: Box::new(file) })
    }
}

/// The arguments of a command that judges what it is given.
#[derive(clap::Args)]
pub struct CallInput {
    /// A call as JSON, or an HTTP reply as `curl -i` prints it [default: standard input]
    pub file: Option<PathBuf>,

    #[command(flatten)]
    pub flags: ContextFlags,
}

impl CallInput {
    /// Reads one call, and gives the answer of `ask`, which is a JSON function of a policy.
    pub fn ask(&self, ask: impl Fn(&[u8], Option<&[u8]>) -> Result<String, InvalidCall>) -> Result<String> {
        let overlay = self.flags.overlay()?;
        let source = Source::open(self.file.as_deref())?;
        let mut bytes = Vec::new();
        let answer = || {
            if self.file.is_some() || !io::stdin().is_terminal() {
                source.reader.take(LONGEST_LINE as u64 + 1).read_to_end(&mut bytes)?;
            } else if self.flags.transport.is_none() {
                bail!("nothing is piped in: give a file, or see `--help` for examples");
            }
            self.judge(without_bom(&bytes).trim_ascii_start(), bytes.len() > LONGEST_LINE, &overlay, ask)
        };
        answer().context(source.name)
    }

    fn judge(
        &self,
        input: &[u8],
        is_clipped: bool,
        overlay: &Overlay,
        ask: impl Fn(&[u8], Option<&[u8]>) -> Result<String, InvalidCall>,
    ) -> Result<String> {
        if input.starts_with(b"{") {
            ensure!(!is_clipped, TooLong);
            return overlay.ask(input, |call| ask(call, None));
        }
        ensure!(
            input.is_empty() || Reply::starts(input),
            "expected a call as a JSON object in UTF-8, or an HTTP reply with its status line, as `curl -i` prints it"
        );
        let Some(reply) = Reply::last_of(input)? else {
            ensure!(
                self.flags.transport.is_some(),
                "there is no reply in it. If the request failed, say how with `--transport`: \
                 dns, connect, tls, timeout, reset or cancelled"
            );
            return overlay.ask(b"{}", |call| ask(call, None));
        };
        let mut failure = reply.head_as_json();
        let may_be_short = is_clipped || self.flags.transport.is_some() || self.flags.is_head();
        if let Some(length) = reply.unmet_length().filter(|_| !may_be_short) {
            show::warn(format_args!(
                "the body has {} of its {length} bytes, so it counts as cut off",
                reply.body.len()
            ));
            failure["transport"] = "reset".into();
        }
        let call = serde_json::json!({ "failure": failure }).to_string();
        overlay.ask(call.as_bytes(), |call| ask(call, Some(reply.body)))
    }
}

/// Some editors start a file with a byte order mark.
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
