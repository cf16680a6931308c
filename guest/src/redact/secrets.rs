//! Credentials that are known by where they were sent, so that they can be found wherever they come back.

use bumpalo::Bump;
use errwarden_sensitive::{Kind, key_kind};

use super::CREDENTIALS;
use super::keys::Keys;
use crate::json::{Document, Json, MAX_DEPTH};
use crate::policy::Policy;

/// The values under password-like keys.
pub fn in_arguments<'a>(arguments: &'a str, policy: &'a Policy, arena: &'a Bump) -> Vec<&'a str> {
    fn collect<'a>(value: Json<'a>, is_secret: bool, depth: u32, policy: &'a Policy, secrets: &mut Vec<&'a str>) {
        if depth > MAX_DEPTH {
            return;
        }
        if is_secret && value.as_bool().is_none() {
            secrets.extend(value.as_text());
        }
        let keys = Keys::of(value, policy);
        for member in value.entries() {
            collect(member.value, is_secret || keys.judge(&member, CREDENTIALS).is_some(), depth + 1, policy, secrets);
        }
        value.items().for_each(|item| collect(item, is_secret, depth + 1, policy, secrets));
    }
    let mut secrets = Vec::new();
    if let Some(document) = Document::parse(arguments, arena) {
        collect(document.root, false, 0, policy, &mut secrets);
    }
    secrets
}

/// The credentials in a process's environment: whole values by their names, and parts such as a URL's password.
pub fn environment_secrets(variables: Json) -> Vec<String> {
    let mut secrets = Vec::new();
    for (name, value) in variables.entries().filter_map(|member| Some((member.key, member.value.as_str()?))) {
        let is_named = key_kind(name).is_some_and(|(kind, _)| kind == Kind::Credential)
            || name.ends_with("_KEY")
            || name.ends_with("_PAT");
        // `PWD` is a folder, and `USE_TOKEN=true` a switch.
        let is_setting = matches!(name, "PWD" | "OLDPWD") || matches!(value, "true" | "false" | "none" | "null");
        if is_named && !is_setting {
            secrets.push(value.to_owned());
        } else {
            let mut spans = Vec::new();
            errwarden_sensitive::find(value, value.len(), CREDENTIALS, &mut spans);
            secrets.extend(spans.into_iter().filter_map(|span| value.get(span.range)).map(str::to_owned));
        }
    }
    secrets
}
