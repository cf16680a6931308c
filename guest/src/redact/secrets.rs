//! Credentials that are known by where they were sent, so that they can be found wherever they come back.

use bumpalo::Bump;
use errwarden_sensitive::{Kind, key_kind};

use super::CREDENTIALS;
use super::keys::Keys;
use crate::json::{Document, Json, MAX_DEPTH};
use crate::policy::Policy;

/// An argument longer than this is a document, and is not searched for a password in a URL or a form.
const LONGEST_SETTING: usize = 2048;

/// The values under password-like keys, also inside JSON text, forms and URLs.
pub fn in_arguments<'a>(arguments: &'a str, policy: &'a Policy, arena: &'a Bump) -> Vec<&'a str> {
    let mut collector = Collector { policy, arena, secrets: Vec::new() };
    collector.text(arguments, 0);
    collector.secrets
}

struct Collector<'a> {
    policy: &'a Policy,
    arena: &'a Bump,
    secrets: Vec<&'a str>,
}

impl<'a> Collector<'a> {
    fn text(&mut self, text: &'a str, depth: u32) {
        if let Some(document) = Document::scan_container(text, self.arena) {
            // Text inside text is copied as it is unescaped, so it counts for many levels.
            self.value(document.root, false, depth + MAX_DEPTH / 4);
        } else if text.len() <= LONGEST_SETTING && memchr::memchr2(b'=', b'@', text.as_bytes()).is_some() {
            self.secrets.extend(credentials_in(text));
        }
    }

    fn value(&mut self, value: Json<'a>, is_secret: bool, depth: u32) {
        match value.as_text() {
            _ if depth > MAX_DEPTH * 2 || value.as_bool().is_some() => {}
            Some(text) if is_secret => self.secrets.push(text),
            Some(text) => self.text(text, depth),
            None => {
                let keys = Keys::of(value, self.policy);
                for member in value.entries() {
                    self.value(member.value, is_secret || keys.judge(&member, CREDENTIALS).is_some(), depth + 1);
                }
                value.items().for_each(|item| self.value(item, is_secret, depth + 1));
            }
        }
    }
}

fn credentials_in(text: &str) -> impl Iterator<Item = &str> {
    let mut spans = Vec::new();
    errwarden_sensitive::find(text, text.len(), CREDENTIALS, &mut spans);
    spans.into_iter().filter_map(|span| text.get(span.range))
}

/// Hiding one of these, or a path, would protect nothing and mangle results.
const PLACEHOLDERS: &str = "true false none null test text demo dummy example default content result password secret \
                            token user admin root guest postgres mysql redis mongo";

/// The credentials in a process's environment: whole values by their names, and parts such as a URL's password.
pub fn environment_secrets(variables: Json) -> Vec<String> {
    let mut secrets = Vec::new();
    for (name, value) in variables.entries().filter_map(|member| Some((member.key, member.value.as_str()?))) {
        if names_a_credential(name, value) && !is_path(name, value) {
            secrets.push(value);
        } else {
            secrets.extend(credentials_in(value).filter(|part| !is_path(name, part)));
        }
    }
    let is_placeholder = |value: &str| PLACEHOLDERS.split(' ').any(|word| value.eq_ignore_ascii_case(word));
    secrets.into_iter().filter(|value| !is_placeholder(value)).map(str::to_owned).collect()
}

fn names_a_credential(name: &str, value: &str) -> bool {
    // `STRIPE_KEY` and `SORT_KEY` differ only in their values.
    let looks_random =
        value.len() >= 12 && value.contains(|letter: char| letter.is_ascii_digit() || letter.is_ascii_uppercase());
    key_kind(name).is_some_and(|(kind, _)| kind == Kind::Credential)
        || name.ends_with("_PAT")
        || name.ends_with("_KEY") && looks_random
}

/// Base64 may start with a slash too, but it has no dot.
fn is_path(name: &str, value: &str) -> bool {
    let is_rooted = value.starts_with(['/', '~']) || value.starts_with("./") || value.get(1..3) == Some(":\\");
    is_rooted && (value.contains('.') || matches!(name, "PWD" | "OLDPWD"))
}
