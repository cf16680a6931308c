//! The `errwarden` command. It carries calls to the engine and shows or obeys its verdicts, and judges nothing itself.

mod bake;
mod cases;
mod commands;
mod diff;
mod input;
mod policies;
mod reading;
mod show;
mod verdict;
mod wrap;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::commands::{Command, Exit};

/// An error policy for APIs and MCP servers: what went wrong, whether it took effect, whether to send it again, and
/// what the caller may see.
#[derive(Parser)]
#[command(
    name = "errwarden",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  curl -si -X POST localhost:8080/orders | errwarden decide --method POST
  errwarden wrap -- npx @modelcontextprotocol/server-filesystem .
  errwarden init acme.toml && errwarden test acme.toml

Exit codes:
  0  done, whatever the verdict says
  1  `check` found a mistake, `test` a failing test, or `diff` a difference
  2  bad arguments or input
  `wrap` exits as its server did.

Environment:
  ERRWARDEN_CACHE_DIR  where the compiled engine is kept [default: errwarden in the user's cache folder]
  NO_COLOR             turns colour off"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    ExitCode::from(match Arguments::parse().command.run() {
        Ok(Exit::Done) => 0,
        Ok(Exit::Findings) => 1,
        Ok(Exit::Server(code)) => code,
        // The reader has seen enough, as `head` does.
        Err(error) if error.downcast_ref().is_some_and(|it: &io::Error| it.kind() == io::ErrorKind::BrokenPipe) => 0,
        Err(error) => {
            show::error(format_args!("{error:#}"));
            2
        }
    })
}
