//! The text of a policy file, and the TOML tree that knows where each value stands.

use std::borrow::Cow;
use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::diagnostic::Diagnostic;
use super::reading::{Mistake, Value, scalar};
use crate::json::Writer;

const MAX_BYTES: usize = 1 << 20;
/// A file that is wrong throughout is not listed in full.
const MOST_MISTAKES: usize = 100;

/// A file's text, as it is whichever editor saved it.
pub struct Source<'s>(Cow<'s, str>);

impl<'s> Source<'s> {
    pub fn new(text: &'s str) -> Result<Self, Vec<Diagnostic>> {
        if text.len() > MAX_BYTES {
            return Err(vec![Mistake::from("the policy is over the limit of 1 MiB").into()]);
        }
        let text = text.trim_start_matches('\u{feff}');
        Ok(Self(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }))
    }

    pub fn tree(&self) -> Result<Value<'_>, Vec<Diagnostic>> {
        let (tree, errors) = DeTable::parse_recoverable(&self.0);
        let mut mistakes = self.place_all(errors.iter().map(|it| (it.span().unwrap_or_default(), it.message().into())));
        // One slip in the syntax upsets the rest of its line.
        mistakes.dedup_by_key(|mistake| mistake.line);
        if mistakes.is_empty() { Ok(Spanned::new(0..0, DeValue::Table(tree.into_inner()))) } else { Err(mistakes) }
    }

    pub fn place(&self, mistake: Mistake, span: Range<usize>) -> Diagnostic {
        Diagnostic::from(mistake).at(&self.0, span)
    }

    pub fn place_all(&self, mistakes: impl IntoIterator<Item = (Range<usize>, Mistake)>) -> Vec<Diagnostic> {
        let mut placed: Vec<Diagnostic> = Vec::new();
        for (span, mistake) in mistakes.into_iter().take(MOST_MISTAKES) {
            let new = self.place(mistake, span);
            placed.insert(placed.partition_point(|old| (old.line, old.column) <= (new.line, new.column)), new);
        }
        placed
    }
}

/// A table's meaning as JSON: comments, spacing and the style of its quotes and brackets are gone.
pub fn write_meaning(table: &DeTable, is_wanted: &dyn Fn(&str) -> bool, out: &mut Writer) {
    fn write(value: &Value, out: &mut Writer) {
        match value.get_ref() {
            DeValue::Table(table) => write_meaning(table, &|_| true, out),
            DeValue::Array(items) => _ = out.array(items, |out, item| write(item, out)),
            DeValue::String(text) => _ = out.string(text),
            _ => _ = out.raw(&scalar(value).unwrap_or_default()),
        }
    }
    let entries = table.iter().filter(|(key, _)| is_wanted(key.get_ref()));
    out.object(|out| entries.for_each(|(key, value)| write(value, out.key(key.get_ref()))));
}
