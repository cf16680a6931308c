//! The subcommands. The doc comment of each one's arguments is its help.

mod decide;
mod explain;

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
}

impl Command {
    pub fn run(self) -> Result<Exit> {
        match self {
            Self::Decide(it) => it.run(),
            Self::Explain(it) => it.run(),
        }
    }
}
