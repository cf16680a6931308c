//! Brings the many ways to report an invalid field into one form.

use bumpalo::collections::Vec;

use super::evidence::{Evidence, MOST};
use super::keys::{Role, folded, role};
use crate::json::{Json, Member};

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub name: &'a str,
    pub message: Option<&'a str>,
    /// What else was said about it, such as a code or a bound.
    pub others: &'a [Member<'a>],
}

/// Reads one item of a list of errors. False if it names no field.
pub fn gather_item<'a>(item: Json<'a>, found: &mut Evidence<'a>) -> bool {
    let Some((locator, name)) = locate(item, found) else { return false };
    let mut message = None;
    let mut others = Vec::new_in(found.arena);
    for member in item.members().iter().filter(|member| member.key != locator && !member.value.is_null()) {
        let is_message = matches!(role(member.key), Some(Role::Message(_))) || member.key == "defaultMessage";
        match member.value.as_str().filter(|text| is_message || member.key == "reason" && text.contains(' ')) {
            Some(text) if message.is_none() || member.key == "detail" => message = Some(text),
            _ if is_clutter(member.key) => {}
            _ => others.push(*member),
        }
    }
    push(Field { name, message, others: others.into_bump_slice() }, found);
    true
}

/// The key that names the field, and the name.
fn locate<'a>(item: Json<'a>, found: &Evidence<'a>) -> Option<(&'a str, &'a str)> {
    // In GraphQL, `path` says which resolver failed.
    let is_graphql = item.get("locations").or(item.get("extensions")).is_some();
    let names_a_field = |key: &[u8]| match key {
        b"field" | b"fieldname" | b"fields" | b"loc" | b"pointer" | b"param" | b"parameter" | b"property"
        | b"propertyname" | b"propertypath" | b"instancepath" | b"attribute" | b"target" | b"source" => Some(0),
        b"path" if !is_graphql => Some(1),
        b"name" if item.get("reason").is_some() => Some(2),
        _ => None,
    };
    let locators = item.members().iter().filter(|member| member.value.is_something());
    let (_, member) = locators.filter_map(|it| Some((folded(it.key, names_a_field)?, it))).min_by_key(|it| it.0)?;
    let name = match member.value {
        source if source.is_object() => source.text("pointer").or(source.text("parameter")).or(source.text("header"))?,
        parts if parts.is_array() => {
            let separator = if member.key == "fields" { ", " } else { "." };
            let parts: std::vec::Vec<_> = parts.items().filter_map(Json::as_text).take(16).collect();
            found.arena.alloc_str(&parts.join(separator))
        }
        name => name.as_str().filter(|_| member.key != "source")?,
    };
    Some((member.key, name))
}

/// The caller knows what it sent, and an echo may be a password.
fn is_clutter(key: &str) -> bool {
    let is_clutter = |key: &[u8]| match key {
        b"input" | b"value" | b"rejectedvalue" | b"invalidvalue" | b"attemptedvalue" | b"data" | b"url" | b"codes"
        | b"arguments" | b"bindingfailure" | b"status" | b"title" | b"field" | b"message" => Some(()),
        _ => None,
    };
    folded(key, is_clutter).is_some()
}

/// Reads `{"name": ["message"]}`, nested or not.
pub fn gather_map<'a>(errors: Json<'a>, found: &mut Evidence<'a>) {
    descend("", errors, 8, found);
}

fn descend<'a>(name: &'a str, errors: Json<'a>, depth_left: u8, found: &mut Evidence<'a>) {
    if depth_left == 0 || found.fields.len() >= MOST {
        return;
    }
    if let Some(message) = errors.as_str().or_else(|| errors.get("message")?.as_str().filter(|_| !name.is_empty())) {
        return push(Field { name, message: Some(message), others: &[] }, found);
    }
    for item in errors.items().opened(MOST) {
        descend(name, item, depth_left - 1, found);
    }
    for &Member { key, value, .. } in errors.members() {
        let name = match (name, key) {
            (_, "_errors") => name,
            ("", _) => key,
            _ if name.len() + key.len() > 256 => continue,
            _ => found.arena.alloc_str(&[name, key].join(".")),
        };
        descend(name, value, depth_left - 1, found);
    }
}

/// Some frameworks answer with nothing but such a map.
pub fn gather_bare_map(found: &mut Evidence) {
    let is_complaints = |member: &Member| {
        member.value.is_array()
            && member.value.items().take(MOST).all(|it| it.as_str().is_some_and(|it| it.contains(' ')))
    };
    if found.messages.is_empty() && found.codes.is_empty() && found.details.iter().all(is_complaints) {
        while !found.details.is_empty() {
            let Member { key, value, .. } = found.details.remove(0);
            descend(key, value, 2, found);
        }
    }
}

fn push<'a>(field: Field<'a>, found: &mut Evidence<'a>) {
    if found.fields.len() < MOST {
        found.fields.push(field);
    }
}
