//! The subcommands. The doc comment of each one's arguments is its help.

mod build;
mod check;
mod decide;
mod diff;
mod explain;
mod init;
mod print;
mod test;
mod wrap;

use anyhow::Result;

/// How a command that could do its work ended.
pub enum Exit {
    Done,
    /// It found mistakes, failing tests or differences.
    Findings,
    /// The code of the server that it wrapped.
    Server(u8),
}

#[derive(clap::Subcommand)]
pub enum Command {
    Decide(decide::Decide),
    Explain(explain::Explain),
    Wrap(wrap::Wrap),
    Init(init::Init),
    Check(check::Check),
    Test(test::Test),
    Diff(diff::Diff),
    Build(build::Build),
    Policies(print::Policies),
    Schema(print::Schema),
    Completions(print::Completions),
}

impl Command {
    pub fn run(self) -> Result<Exit> {
        match self {
            Self::Decide(it) => it.run(),
            Self::Explain(it) => it.run(),
            Self::Wrap(it) => it.run(),
            Self::Init(it) => it.run(),
            Self::Check(it) => it.run(),
            Self::Test(it) => it.run(),
            Self::Diff(it) => it.run(),
            Self::Build(it) => it.run(),
            Self::Policies(it) => it.run(),
            Self::Schema(it) => it.run(),
            Self::Completions(it) => it.run(),
        }
    }
}
