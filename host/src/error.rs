//! What can go wrong. Each error displays as one line.

use std::fmt::{self, Write};
use std::io;

/// A mistake in a policy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The path of the file. Empty for a policy that came from no file.
    pub file: String,
    /// Counted from 1. It is 0 for a mistake that has no place.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    /// How many characters are at fault.
    pub width: u32,
    /// What is wrong.
    pub message: String,
    /// How to mend it, such as the nearest valid name.
    pub help: Option<String>,
    /// The line at fault, without credentials.
    pub excerpt: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file.as_str(), self.line) {
            (file, 0) => write!(f, "{}", Place(file))?,
            ("", line) => write!(f, "line {line}, column {}: ", self.column)?,
            (file, line) => write!(f, "{}:{line}:{}: ", OneLine(file), self.column)?,
        }
        write!(f, "{}", OneLine(&self.message))?;
        self.help.iter().try_for_each(|help| write!(f, " ({})", OneLine(help)))
    }
}

/// Why a policy was not loaded. `file` is empty for a policy that came from no file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum LoadError {
    /// The policy has mistakes, or a file that it extends cannot be used.
    #[error("{}", Summary(.0))]
    Invalid(Vec<Diagnostic>),
    /// The file could not be read.
    #[error("{}{reason}", Place(file))]
    Read { file: String, reason: io::Error },
    /// The file is past the limit for its kind, which is in bytes.
    #[error("{}larger than the limit of {} MiB", Place(file), limit >> 20)]
    TooLarge { file: String, limit: usize },
    /// The file is neither TOML nor a component.
    #[error("{}not UTF-8 text", Place(file))]
    NotText { file: String },
    /// The WebAssembly is malformed, or is no component of the `policy` world.
    #[error("{}not a policy component: {}", Place(file), OneLine(reason))]
    Component { file: String, reason: String },
    /// The sandbox stopped the policy while it was loading.
    #[error("{}while loading, {fault}", Place(file))]
    Fault { file: String, fault: Fault },
}

impl LoadError {
    /// A fault in loading this chain of files.
    pub(crate) fn stopped(files: &[String], fault: Fault) -> Self {
        Self::Fault { file: files.first().cloned().unwrap_or_default(), fault }
    }

    /// Every mistake found in the policy's text. Empty for the other kinds of error.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self {
            Self::Invalid(diagnostics) => diagnostics,
            _ => &[],
        }
    }
}

/// How a policy broke. A call that meets a fault gets the closed verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// See [`Limits::time`](crate::Limits::time).
    #[error("the policy ran out of time")]
    Time,
    /// See [`Limits::memory`](crate::Limits::memory).
    #[error("the policy ran out of memory")]
    Memory,
    /// It recursed too deeply.
    #[error("the policy overflowed its stack")]
    Stack,
    /// It panicked, or called something that the sandbox withholds.
    #[error("the policy trapped")]
    Trap,
    /// Its answer was malformed, or past [`Limits::verdict_size`](crate::Limits::verdict_size).
    #[error("the policy's answer was malformed or too large")]
    BadAnswer,
    /// A component's verdict broke a rule that no policy can loosen.
    #[error("the policy's verdict broke a rule")]
    BrokenRule,
    /// The system gave no memory or thread for an instance.
    #[error("the policy could not be instantiated")]
    NoInstance,
}

impl Fault {
    /// Its name in logs and metrics.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Memory => "memory",
            Self::Stack => "stack",
            Self::Trap => "trap",
            Self::BadAnswer => "bad_answer",
            Self::BrokenRule => "broken_rule",
            Self::NoInstance => "no_instance",
        }
    }
}

/// The JSON is not a call. The message names the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidCall(pub(crate) String);

/// This machine cannot run the engine, as when its processor has no SIMD.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot start the engine: {}", OneLine(.0))]
pub struct EngineError(pub(crate) String);

struct Summary<'a>(&'a [Diagnostic]);

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [] => f.write_str("the policy is invalid"),
            [only] => write!(f, "{only}"),
            [first, rest @ ..] => write!(f, "{first}, and {} more", rest.len()),
        }
    }
}

struct Place<'a>(&'a str);

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() { Ok(()) } else { write!(f, "{}: ", OneLine(self.0)) }
    }
}

/// Text that a tenant wrote, which must not start a new line of a log or steer a terminal.
struct OneLine<'a>(&'a str);

impl fmt::Display for OneLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .chars()
            .try_for_each(|c| if c.is_control() { write!(f, "{}", c.escape_debug()) } else { f.write_char(c) })
    }
}
