//! Sits between an MCP client and a stdio server.
//!
//! Threads only read and write pipes. All state is on one thread, which takes their events in order, so a reply, a
//! timeout and a cancellation cannot race for one call.

mod calls;
mod judge;
mod log;
mod message;
mod secrets;
mod server;
mod session;
mod tools;

use std::ffi::OsString;
use std::io::{self, Read};
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

pub use self::judge::Judge;
pub use self::log::Log;
use self::server::Server;
use self::session::Session;
use crate::input::Lines;
use crate::show;

/// A reader that is this far ahead waits, so that a slow client slows the server down.
const BACKLOG: usize = 16;

/// How long after the server's exit its output is still read. Something that it started may hold the pipe open.
const LINGER: Duration = Duration::from_secs(1);

/// How often to look whether a server that has closed its output is gone.
const POLL: Duration = Duration::from_millis(50);

pub struct Settings {
    /// The server's tool annotations count as facts.
    pub trust_hints: bool,
    /// For each try of a call.
    pub timeout: Option<Duration>,
}

/// For a line, `None` is the end of the stream.
enum Event {
    Client(Option<String>),
    Server(Option<String>),
    #[cfg(unix)]
    Signal(i32),
}

/// Runs the server until it ends, and gives its exit code.
pub fn serve(command: &[OsString], judge: Judge, settings: Settings) -> Result<u8> {
    let (sender, events) = mpsc::sync_channel(BACKLOG);
    #[cfg(unix)]
    listen_for_signals(sender.clone())?;
    let (server, output) = Server::start(command)?;
    listen("server", output, sender.clone(), Event::Server);
    listen("client", io::stdin(), sender.clone(), Event::Client);

    let mut session = Session::new(server, judge, settings);
    let mut is_output_open = true;
    let mut linger_until = None;
    loop {
        let poll = (!is_output_open).then(|| Instant::now() + POLL);
        let wake = [session.next_due(), linger_until, poll].into_iter().flatten().min();
        let event = match wake {
            Some(wake) => events.recv_timeout(wake.saturating_duration_since(Instant::now())).ok(),
            None => events.recv().ok(),
        };
        let is_idle = event.is_none();
        let mut may_have_exited = is_idle;
        match event {
            Some(Event::Client(Some(line))) => session.hear_client(&line)?,
            Some(Event::Client(None)) => session.server.close_input(),
            Some(Event::Server(Some(line))) => session.hear_server(&line)?,
            Some(Event::Server(None)) => {
                is_output_open = false;
                session.lose_server()?;
            }
            #[cfg(unix)]
            Some(Event::Signal(libc::SIGCHLD)) => may_have_exited = true,
            #[cfg(unix)]
            Some(Event::Signal(signal)) => session.server.signal(signal),
            None => {}
        }
        session.act_on_due_calls()?;

        if (may_have_exited || !is_output_open)
            && let Some(code) = session.server.exit_code()?
        {
            let now = Instant::now();
            let until = linger_until.get_or_insert(now + LINGER);
            if !is_output_open {
                *until = now;
            }
            // Events that have already come are handled first.
            if is_idle && *until <= now {
                session.lose_server()?;
                return Ok(code);
            }
        }
    }
}

fn listen(
    who: &'static str,
    pipe: impl Read + Send + 'static,
    events: SyncSender<Event>,
    event: fn(Option<String>) -> Event,
) {
    let mut lines = Lines::new(pipe);
    let mut forward = move |events: &SyncSender<Event>| -> Result<()> {
        while let Some(line) = lines.read()? {
            let text = String::from_utf8_lossy(line.text?);
            if !text.is_empty() && events.send(event(Some(text.into()))).is_err() {
                break;
            }
        }
        Ok(())
    };
    thread::spawn(move || {
        if let Err(error) = forward(&events) {
            show::error(format_args!("errwarden cannot read the {who}'s message: {error}"));
        }
        _ = events.send(event(None));
    });
}

#[cfg(unix)]
fn listen_for_signals(events: SyncSender<Event>) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([libc::SIGCHLD, libc::SIGHUP, libc::SIGINT, libc::SIGTERM])?;
    thread::spawn(move || signals.forever().try_for_each(|signal| events.send(Event::Signal(signal)).ok()));
    Ok(())
}
