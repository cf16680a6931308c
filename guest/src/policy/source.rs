//! The text of a policy file, and the TOML tree that knows where each value stands.

use std::borrow::Cow;
use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::diagnostic::Diagnostic;
use super::file::File;
use crate::json::Writer;

const MAX_BYTES: usize = 1 << 20;
/// Each mistake costs another reading of the file.
const MOST_MISTAKES: usize = 30;

pub type Tree<'t> = Spanned<DeTable<'t>>;

/// A file's text, as it is whichever editor saved it.
pub struct Source<'s>(Cow<'s, str>);

impl<'s> Source<'s> {
    pub fn new(text: &'s str) -> Result<Self, Vec<Diagnostic>> {
        if text.len() > MAX_BYTES {
            return Err(vec![Diagnostic::new("the policy is over the limit of 1 MiB")]);
        }
        let text = text.trim_start_matches('\u{feff}');
        Ok(Self(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }))
    }

    pub fn tree(&self) -> Result<Tree<'_>, Vec<Diagnostic>> {
        let (tree, errors) = DeTable::parse_recoverable(&self.0);
        let mut mistakes: Vec<_> =
            errors.iter().take(MOST_MISTAKES).map(|it| Diagnostic::from_toml(it, &self.0)).collect();
        // One slip in the syntax upsets the rest of its line.
        mistakes.dedup_by_key(|mistake| mistake.line);
        if mistakes.is_empty() { Ok(tree) } else { Err(mistakes) }
    }

    /// Serde stops at the first mistake. To find the next, the part at fault is taken out and the rest read again.
    pub fn read(&self, tree: Tree<'_>) -> Result<File, Vec<Diagnostic>> {
        let mut error = match File::deserialize(Deserializer::from(tree)) {
            Ok(file) => return Ok(file),
            Err(error) => error,
        };
        let (mut tree, mut mistakes) = (self.tree()?, Vec::new());
        loop {
            mistakes.push(Diagnostic::from_toml(&error, &self.0));
            let is_removed = error.span().is_some_and(|span| remove(tree.get_mut(), &span));
            match File::deserialize(Deserializer::from(tree.clone())) {
                Err(next) if is_removed && mistakes.len() < MOST_MISTAKES => error = next,
                _ => return Err(mistakes),
            }
        }
    }

    /// Puts a mistake at the value that `path` leads to, or at the last one on the way that exists.
    pub fn place(&self, diagnostic: Diagnostic, path: &[&str]) -> Diagnostic {
        let Ok(tree) = self.tree() else { return diagnostic };
        let root = Spanned::new(0..0, DeValue::Table(tree.into_inner()));
        let value = path.iter().fold(&root, |value, step| {
            let item = step.parse::<usize>().ok().and_then(|index| value.get_ref().get(index));
            item.or(value.get_ref().get(*step)).unwrap_or(value)
        });
        diagnostic.at(&self.0, value.span())
    }
}

/// Removes the innermost member that `span` names or lies in.
fn remove(table: &mut DeTable, span: &Range<usize>) -> bool {
    let holds = |outer: Range<usize>| outer.start <= span.start && span.end <= outer.end;
    table.iter_mut().any(|(_, value)| remove_inside(value.get_mut(), span)) || {
        let at_fault = table.iter().find(|(key, value)| holds(key.span()) || holds(value.span()));
        at_fault.map(|(key, _)| key.clone()).is_some_and(|key| table.remove(&key).is_some())
    }
}

fn remove_inside(value: &mut DeValue, span: &Range<usize>) -> bool {
    match value {
        DeValue::Table(table) => remove(table, span),
        DeValue::Array(items) => items.iter_mut().any(|item| remove_inside(item.get_mut(), span)),
        _ => false,
    }
}

/// A table's meaning as JSON: comments, spacing and the style of its quotes and brackets are gone.
pub fn write_meaning(table: &DeTable, out: &mut Writer) {
    fn write(value: &DeValue, out: &mut Writer) {
        match value {
            DeValue::Table(table) => write_meaning(table, out),
            DeValue::Array(items) => _ = out.array(items, |out, item| write(item.get_ref(), out)),
            DeValue::String(text) => _ = out.string(text),
            DeValue::Integer(it) => _ = out.number(i64::from_str_radix(it.as_str(), it.radix()).unwrap_or_default()),
            DeValue::Boolean(it) => _ = out.boolean(*it),
            DeValue::Float(_) | DeValue::Datetime(_) => _ = out.raw("null"),
        }
    }
    out.object(|out| table.iter().for_each(|(key, value)| write(value.get_ref(), out.key(key.get_ref()))));
}
