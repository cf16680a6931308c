//! Values that are sensitive because of the key they stand under, whatever they look like.

use std::cell::OnceCell;

use errwarden_sensitive::{Kind, Kinds, field_kind, key_kind};

use crate::json::{Json, Member};
use crate::policy::Policy;
use crate::read::folded;

/// The kind of a hidden value, and the rule that hides it.
pub type Label = (Kind, &'static str);

/// Judges the members of one object.
pub struct Keys<'a> {
    policy: &'a Policy,
    object: Json<'a>,
    /// The field that this object speaks of, as in `{"field": "password", "value": …}`.
    subject: OnceCell<Option<&'a str>>,
}

impl<'a> Keys<'a> {
    pub fn of(object: Json<'a>, policy: &'a Policy) -> Self {
        Self { policy, object, subject: OnceCell::new() }
    }

    pub fn judge(&self, member: &Member, hidden: Kinds) -> Option<Label> {
        let holds_value = |key: &[u8]| {
            matches!(
                key,
                b"value" | b"input" | b"rejectedvalue" | b"invalidvalue" | b"attemptedvalue" | b"received" | b"data"
            )
            .then_some(())
        };
        let name = if folded(member.key, holds_value).is_some() {
            *self.subject.get_or_init(|| self.find_subject())
        } else {
            None
        };
        let label = match by_name(name.unwrap_or(member.key), member.value, self.policy) {
            Some((Kind::Credential | Kind::Personal, _)) if is_complaint(member.value) => None,
            label => label,
        };
        label.filter(|(kind, _)| hidden.contains(*kind))
    }

    fn find_subject(&self) -> Option<&'a str> {
        let names = |key: &str| {
            matches!(key, "field" | "name" | "Name" | "key" | "Key" | "param" | "property" | "path" | "loc" | "pointer")
        };
        self.object.entries().filter(|member| names(member.key)).find_map(|member| {
            let name = member.value.items().last().unwrap_or(member.value).as_str()?;
            name.rsplit(['.', '/']).next()
        })
    }
}

fn by_name(key: &str, value: Json, policy: &Policy) -> Option<Label> {
    // A key that was itself hidden says nothing about its value.
    let is_marker = |at: usize| key[at..].starts_with("[credential]") && !key[..at].ends_with(char::is_alphanumeric);
    if key.len() >= "[credential]".len() && memchr::memchr_iter(b'[', key.as_bytes()).any(is_marker) {
        return None;
    }
    let mut own = policy.all(|file| &file.redact.keys).peekable();
    let is_own = own.peek().is_some() && {
        let key = key.to_ascii_lowercase();
        own.any(|glob| glob.matches(&key))
    };
    if is_own {
        Some((Kind::Credential, "key"))
    } else {
        value.as_str().map_or_else(|| key_kind(key), |text| field_kind(key, text))
    }
}

/// `{"password": ["is too short"]}` is about a password, and holds none.
fn is_complaint(value: Json) -> bool {
    let is_verb = |word: &str| {
        matches!(word, "is" | "must" | "should" | "can't" | "cannot" | "may" | "has" | "does" | "doesn't" | "required")
    };
    let is_sentence = |text: &str| text.contains(' ') && text.trim_end_matches('.').split(' ').any(is_verb);
    value.is_array() && value.items().all(|item| item.as_str().is_some_and(is_sentence))
}
