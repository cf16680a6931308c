//! The server's process. It shares our environment and standard error, and ends when we do.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;

use anyhow::{Context, Result};

pub struct Server {
    process: Child,
    /// A thread does the writing, since a server may stop reading until its own output has been taken.
    input: Option<Sender<String>>,
}

impl Server {
    pub fn start(command_line: &[OsString]) -> Result<(Self, ChildStdout)> {
        let (program, arguments) = command_line.split_first().context("no command was given")?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        #[cfg(target_os = "linux")]
        die_with_us(&mut command);
        let mut process = command.spawn().with_context(|| format!("cannot start `{}`", program.display()))?;
        let (mut stdin, stdout) = process.stdin.take().zip(process.stdout.take()).context("the server has no pipes")?;

        let (input, lines) = mpsc::channel::<String>();
        thread::spawn(move || lines.iter().try_for_each(|line| stdin.write_all(line.as_bytes())));
        Ok((Self { process, input: Some(input) }, stdout))
    }

    /// False when it is certain that the server will not get the message.
    pub fn send(&self, message: &str) -> bool {
        self.input.as_ref().is_some_and(|input| input.send([message, "\n"].concat()).is_ok())
    }

    pub fn is_listening(&self) -> bool {
        self.input.is_some()
    }

    /// Asks it to shut down, once what was sent has been written.
    pub fn close_input(&mut self) {
        self.input = None;
    }

    #[cfg(unix)]
    pub fn signal(&mut self, signal: i32) {
        if let Ok(None) = self.process.try_wait() {
            // SAFETY: `kill` takes no pointers. The process has not been reaped, so the id is still its own.
            unsafe { libc::kill(self.process.id().cast_signed(), signal) };
        }
    }

    /// Nothing while it runs.
    pub fn exit_code(&mut self) -> io::Result<Option<u8>> {
        Ok(self.process.try_wait()?.map(as_shells_report))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
    }
}

fn as_shells_report(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal as u8;
    }
    status.code().and_then(|code| code.try_into().ok()).unwrap_or(1)
}

/// A client's last resort is SIGKILL, which cannot be caught and passed on.
#[cfg(target_os = "linux")]
fn die_with_us(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: between fork and exec this makes one system call, and allocates nothing.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            Ok(())
        });
    }
}
