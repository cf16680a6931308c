//! Tells an error from data that only mentions one.

use super::keys::{Role, role};
use crate::json::{Json, Member};
use crate::names::Named;
use crate::types::{Code, Outcome};

/// Whether `object` as a whole reports a failure. A record with an `error` column does not.
pub fn is_error_envelope(object: Json) -> bool {
    let members = object.members();
    let has = |wanted: fn(Option<Role>, Json) -> bool| members.iter().any(|it| wanted(role(it.key), it.value));
    let is_record = || members.iter().any(|it| matches!(it.key, "id" | "sid" | "uuid" | "_id") && !it.value.is_null());
    let Some(signal) = members.iter().enumerate().filter_map(|(place, member)| signal(place, member)).max() else {
        return false;
    };
    let explained = has(|role, value| {
        matches!(role, Some(Role::Error | Role::Errors | Role::Code(_) | Role::Message(_) | Role::Reason))
            && value.is_something()
    });
    let is_foreign = |member: &&Member| member.value.is_something() && role(member.key).is_none();
    let mut foreign = members.iter().filter(is_foreign);
    match signal {
        Signal::Denial => (explained || members.len() == 1) && !is_record(),
        _ if !explained || is_record() || has(|role, value| role == Some(Role::Noise) && value.raw() == "true") => {
            false
        }
        _ if has(|role, value| role == Some(Role::Retryable) && value.as_bool().is_some()) => true,
        Signal::Lead => foreign.all(|member| !member.value.is_object() && !member.value.is_array()),
        Signal::Mention => foreign.next().is_none(),
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Signal {
    /// An error among other members.
    Mention,
    /// An error that comes first, which a column seldom does.
    Lead,
    /// A flag that exists to say so.
    Denial,
}

fn signal(place: usize, &Member { key, value, .. }: &Member) -> Option<Signal> {
    let is_word =
        |words: &[&str]| value.as_str().is_some_and(|it| words.iter().any(|word| it.eq_ignore_ascii_case(word)));
    let is_measure = || value.raw().starts_with(|first| matches!(first, '-' | '0'..='9'));
    if key == "result" && is_word(&["error"]) {
        return Some(Signal::Denial);
    }
    let fails = match role(key)? {
        Role::Noise if matches!(key, "ok" | "success" | "Success") => {
            return (value.raw() == "false").then_some(Signal::Denial);
        }
        Role::Noise | Role::Type => matches!(key, "object" | "type") && is_word(&["error"]),
        Role::Status => {
            is_word(&["error", "fail", "failed", "failure"]) || matches!(value.raw().parse(), Ok(400..=599_u16))
        }
        Role::Error => value.is_something() && !is_measure() && !is_word(&["none", "ok", "null", "false", "no error"]),
        Role::Errors => {
            let reports = key.starts_with(['e', 'E']) && value.is_something() && !is_measure() && value.raw() != "true";
            return reports.then_some(Signal::Mention);
        }
        Role::Code(_) if matches!(value.raw().parse(), Ok(400..=599_u16)) && key == "code" => {
            return Some(Signal::Mention);
        }
        Role::Code(_) | Role::Message(_) => {
            key.starts_with(['e', 'E']) && value.is_something() && !is_word(&["ok", "none", "success"])
        }
        _ => false,
    };
    fails.then_some(if place == 0 && role(key) != Some(Role::Status) { Signal::Lead } else { Signal::Mention })
}

/// Whether one event of a stream that is not MCP reports a failure.
pub fn is_failing_event(name: Option<&str>, data: Option<Json>) -> bool {
    let fails = |data: Json| {
        matches!(data.text("type"), Some("error" | "response.failed"))
            || is_error_envelope(data)
            || data.get("choices").is_some() && data.get("error").is_some_and(Json::is_something)
    };
    matches!(name, Some("error" | "response.failed")) || data.is_some_and(fails)
}

/// Whether a GraphQL reply brings data together with errors.
pub fn is_partial_graphql(object: Json) -> bool {
    let has_errors = object.get("errors").is_some_and(|errors| errors.is_array() && errors.is_something());
    let has_data = || object.get("data").is_some_and(|data| data.members().iter().any(|it| !it.value.is_null()));
    has_errors && is_graphql(object) && has_data()
}

pub fn is_graphql(object: Json) -> bool {
    object.members().iter().all(|member| matches!(member.key, "data" | "errors" | "extensions"))
}

/// The envelope that errwarden itself wrote into a reply, if this is one.
pub fn own_envelope(holder: Json) -> Option<Json> {
    let envelope = holder.get("error")?;
    envelope.get("retryable")?.as_bool()?;
    envelope.text("outcome").and_then(Outcome::from_name)?;
    envelope.text("code").and_then(Code::from_name).map(|_| envelope)
}
