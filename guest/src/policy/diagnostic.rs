//! Mistakes in a policy, each with its place.

use std::fmt;
use std::ops::Range;

use super::reading::Mistake;
use crate::redact;

/// A mistake in a policy.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostic {
    /// Which of the given files, counted from 0.
    pub file: u32,
    /// Counted from 1. It is 0 for a mistake that has no place.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    /// How many characters are at fault.
    pub width: u32,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
    /// The line at fault, without credentials.
    pub excerpt: String,
}

impl Diagnostic {
    pub(super) fn at(self, source: &str, span: Range<usize>) -> Self {
        let (before, after) = source.split_at(source.floor_char_boundary(span.start));
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let at_fault = after[..after.floor_char_boundary(span.len())].lines().next().unwrap_or_default();
        let count = |text: &str| text.chars().count() as u32;
        Self {
            line: before.matches('\n').count() as u32 + 1,
            column: count(&before[line_start..]) + 1,
            width: count(at_fault).max(1),
            excerpt: redact::quotable(source[line_start..].lines().next().unwrap_or_default()),
            ..self
        }
    }
}

impl From<Mistake> for Diagnostic {
    fn from(Mistake { message, help }: Mistake) -> Self {
        Self { message: redact::quotable(&message), help, ..Self::default() }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.line > 0 {
            write!(out, "line {}, column {}: ", self.line, self.column)?;
        }
        out.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(out, "; {help}"))
    }
}

/// Why a policy was not loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// Every mistake found. Never empty.
    pub diagnostics: Vec<Diagnostic>,
    /// The last file extends this one, which was not given.
    pub wanted_file: Option<String>,
}

impl Refusal {
    pub(super) fn of(file: usize, mut diagnostics: Vec<Diagnostic>) -> Self {
        diagnostics.iter_mut().for_each(|diagnostic| diagnostic.file = file as u32);
        Self { diagnostics, wanted_file: None }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        self.diagnostics.iter().try_for_each(|it| write!(out, "{}{it}", std::mem::replace(&mut separator, "\n")))
    }
}

impl std::error::Error for Refusal {}
