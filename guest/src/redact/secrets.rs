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

const PLACEHOLDERS: &str =
    "true false none null test text demo dummy example default content password secret token user admin postgres";

/// The credentials in a process's environment: whole values by their names, and parts such as a URL's password.
pub fn environment_secrets(variables: Json) -> Vec<String> {
    let mut secrets = Vec::new();
    for (name, value) in variables.entries().filter_map(|member| Some((member.key, member.value.as_str()?))) {
        let is_named = key_kind(name).is_some_and(|(kind, _)| kind == Kind::Credential)
            || name.ends_with("_KEY") && value.len() >= 12
            || name.ends_with("_PAT");
        // Hiding a word such as `true` or `test`, or the path of a key file, would only mangle results.
        let is_word = PLACEHOLDERS.split(' ').any(|word| value.eq_ignore_ascii_case(word));
        let is_setting = is_word || value.starts_with(['/', '~']) && (value.contains('.') || name.ends_with("PWD"));
        if is_named && !is_setting {
            secrets.push(value.to_owned());
        } else {
            secrets.extend(credentials_in(value).map(str::to_owned));
        }
    }
    secrets
}
