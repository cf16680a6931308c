//! Scrubs a body without changing its shape: only the strings that hold something are spliced.

use std::borrow::Cow;

use errwarden_sensitive::Kinds;

use super::keys::{Keys, Label};
use super::{Clean, Place, Scrubber, marker};
use crate::json::{self, Document, Json, Member, Writer};
use crate::read::folded;

/// JSON inside strings is followed this many levels deep. Below that it is scrubbed as text.
const MAX_STRING_NESTING: u32 = 3;
/// A sensitive list or object keeps its shape up to this size. A marker for each of its values could swell it sixfold.
const LARGEST_KEPT_SHAPE: usize = 4096;

/// Which parts of a document are scrubbed. Known secrets go from all of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    All,
    /// The parts of a partial reply that report errors.
    Errors,
    /// Inside GraphQL's `data`, where only a mutation's own errors are.
    UserErrors,
    /// The keys that the policy lists for successes.
    Listed,
    Nothing,
}

struct Splicer<'s, 'a> {
    scrubber: &'s mut Scrubber<'a>,
    source: &'a str,
    hidden: Kinds,
    nesting: u32,
    /// The source up to `done`, with its replacements.
    out: String,
    done: usize,
}

impl<'a> Scrubber<'a> {
    /// Scrubs JSON by its keys and values, and anything else as text.
    pub fn document(&mut self, at: Place, text: &'a str, reach: Reach, hidden: Kinds) -> Clean<'a> {
        match self.nested_document(at, text, reach, hidden, 0) {
            Cow::Borrowed(clean) => Clean(clean),
            Cow::Owned(clean) => Clean(self.arena.alloc_str(&clean)),
        }
    }

    /// The same for a text that is then cut. A long one is only searched, as text, as far as it can be shown.
    pub fn bounded_document(&mut self, at: Place, text: &'a str, hidden: Kinds, most: usize) -> Clean<'a> {
        match text.starts_with(['{', '[']) && text.len() <= most.saturating_mul(16) {
            true => self.document(at, text, Reach::All, hidden).cut(most, self.arena),
            false => self.bounded(at, text, hidden, most),
        }
    }

    fn nested_document(&mut self, at: Place, text: &'a str, reach: Reach, hidden: Kinds, nesting: u32) -> Cow<'a, str> {
        let document =
            Document::scan_container(text, self.arena).filter(|it| it.is_whole() && nesting <= MAX_STRING_NESTING);
        // Splicing copies what lies between the values unread, which is safe only in well-formed JSON.
        let Some(document) = document.filter(|_| json::is_valid(text)) else {
            let is_data = reach != Reach::All && (nesting > 0 || reach != Reach::Errors);
            return self.text(at, text, if is_data { Kinds::NONE } else { hidden }).0.into();
        };
        let mut splicer = Splicer { scrubber: self, source: text, hidden, nesting, out: String::new(), done: 0 };
        splicer.value(document.root, at, reach, None);
        match splicer {
            Splicer { done: 0, .. } => text.into(),
            Splicer { out, done, .. } => (out + &text[done..]).into(),
        }
    }
}

impl<'a> Splicer<'_, 'a> {
    /// `label` is set beneath a key that makes every value sensitive.
    fn value(&mut self, value: Json<'a>, at: Place, reach: Reach, label: Option<Label>) {
        if let Some((kind, rule)) = label.filter(|_| value.raw().len() > LARGEST_KEPT_SHAPE) {
            self.scrubber.record(at, kind, rule);
            self.splice(value.raw(), "", marker(kind));
        } else if value.is_object() {
            self.object(value, at, reach, label);
        } else if value.is_array() {
            value.items().enumerate().for_each(|(place, item)| self.value(item, Place::Item(&at, place), reach, label));
        } else if let Some(text) = value.as_text().filter(|text| value.as_bool().is_none() && !text.is_empty()) {
            let clean = match label {
                Some((kind, rule)) => {
                    self.scrubber.record(at, kind, rule);
                    marker(kind).into()
                }
                None => {
                    let reach = if matches!(reach, Reach::All | Reach::Listed) { reach } else { Reach::Nothing };
                    self.scrubber.nested_document(at, text, reach, self.hidden, self.nesting + 1)
                }
            };
            self.splice(value.raw(), text, &clean);
        }
    }

    fn object(&mut self, object: Json<'a>, at: Place, reach: Reach, label: Option<Label>) {
        let reach = if reach == Reach::Errors && !matches!(at, Place::Root(_)) && object.entries().any(flags_failure) {
            Reach::All
        } else {
            reach
        };
        let keys = Keys::of(object, self.scrubber.policy);
        for member in object.entries() {
            let hidden = if reach == Reach::All { self.hidden } else { Kinds::NONE };
            let key = self.scrubber.text(at, member.key, hidden);
            self.splice(member.raw_key, member.key, key.0);
            let label = label.or_else(|| (reach == Reach::All).then(|| keys.judge(&member, hidden))?);
            self.value(member.value, Place::Member(&at, key), self.reach_under(&member, at, reach), label);
        }
    }

    fn reach_under(&self, member: &Member, at: Place, reach: Reach) -> Reach {
        let is_top = matches!(at, Place::Root(_));
        let reports =
            |word: &str| member.key.as_bytes().windows(word.len()).any(|it| it.eq_ignore_ascii_case(word.as_bytes()));
        match reach {
            Reach::Errors if is_top && member.key == "data" => Reach::UserErrors,
            Reach::Errors if reports("error") || reports("fail") || is_top && member.key == "extensions" => Reach::All,
            Reach::UserErrors if reports("userErrors") => Reach::All,
            Reach::Listed
                if self.scrubber.policy.all(|file| &file.redact.in_successes).any(|key| key == member.key) =>
            {
                Reach::All
            }
            same => same,
        }
    }

    fn splice(&mut self, raw: &str, text: &str, clean: &str) {
        if clean != text {
            let mut out = Writer::default();
            out.string(clean);
            let range = json::range_in(self.source, raw);
            self.out.extend([&self.source[self.done..range.start], &out.finish()]);
            self.done = range.end;
        }
    }
}

/// Whether a member marks its object as a batch's failed item.
fn flags_failure(Member { key, value, .. }: Member) -> bool {
    let flags = |key: &[u8]| match key {
        b"iserror" => Some(value.raw() == "true"),
        b"ok" | b"success" | b"successful" => Some(value.raw() == "false"),
        b"errorcode" => Some(value.is_something()),
        b"status" | b"statuscode" | b"httpstatus" | b"httpstatuscode" => {
            value.as_text().map(|it| matches!(it.parse(), Ok(400..=599_u16)) || matches!(it, "error" | "failed"))
        }
        _ => None,
    };
    folded(key, flags).unwrap_or(false)
}
