//! What a policy's author should look at: rules that can never match, and the facts that it asks to be trusted on.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::diagnostic::{Diagnostic, Refusal};
use super::file::{Rule, When};
use super::load::{self, is_file_name};
use super::reading::Mistake;
use super::shipped::{SHIPPED, Shipped};
use super::source::{Source, write_meaning};
use super::values::{List, Set, Statuses, Table};
use crate::json::Writer;
use crate::names::Named;
use crate::read::Form;

const MOST_WARNINGS: usize = 30;

/// What a policy's author should look at.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Review {
    /// Rules that can never match.
    pub warnings: Vec<Diagnostic>,
    /// The facts that it declares and the resends that it allows.
    pub facts: Vec<String>,
}

/// Checks a policy file, given with the files that it extends.
pub fn review(texts: &[&str]) -> Result<Review, Refusal> {
    let policy = load::chain(texts, 0)?;
    let mut review = Review::default();
    let mut text = texts.first().copied();
    for (place, layer) in policy.layers().enumerate() {
        let Some(source) = text.and_then(|text| Source::new(text).ok()) else { break };
        let Ok(tree) = source.tree() else { break };
        let rule_span = |index: usize| {
            tree.get_ref().get("rule").and_then(|rules| rules.get_ref().get(index)).map_or(0..0, Spanned::span)
        };
        let rules = &layer.file.rule;
        let dead = (0..rules.len()).filter_map(|index| Some((index, why_dead(&rules[index], &rules[..index])?)));
        for (index, why) in dead.take(MOST_WARNINGS) {
            let warning = Mistake::new("this rule can never match", &why);
            review.warnings.push(Diagnostic { file: place as u32, ..source.place(warning, rule_span(index)) });
        }
        tree.get_ref().as_table().into_iter().for_each(|table| collect_facts(table, "", &mut review.facts));
        text = match layer.file.extend.as_deref() {
            Some(name) if is_file_name(name) => texts.get(place + 1).copied(),
            name => {
                name.and_then(|name| Shipped::named(name).ok()).map(|it| it.text).filter(|it| *it != SHIPPED[0].text)
            }
        };
    }
    Ok(review)
}

fn why_dead(rule: &Rule, earlier: &[Rule]) -> Option<String> {
    let when = &rule.when;
    let has_no_reply = when.form.is_some_and(|forms| forms == Set::of(Form::Transport));
    let has_no_transport = when.form.is_some_and(|forms| !forms.contains(Form::Transport));
    let reads_body = when.message.is_some() || when.pattern.is_some() || when.upstream_code.is_some();
    let can_fail =
        |it: &Statuses| it.contains(None) || (200..300).chain(400..1000).any(|status| it.contains(Some(status)));
    if when.transport.is_some() && has_no_transport || (has_no_reply || when.transport.is_some()) && reads_body {
        return Some("a transport failure has no body, and no other form".to_owned());
    }
    if when.status.as_ref().is_some_and(|statuses| !statuses.iter().any(can_fail)) {
        return Some("a redirect is never a failure".to_owned());
    }
    // Rules with `fails` or `upstream` are also tried on their own.
    let shadows =
        |other: &Rule| other.code.is_some() && !rule.fails && rule.upstream.is_none() && covers(&other.when, when);
    let place = earlier.iter().position(shadows)?;
    Some(format!(
        "the rule `{}` comes first, and matches all that it does",
        earlier[place].name.as_deref().unwrap_or_default()
    ))
}

/// Whether `wide` matches everything that `narrow` does.
fn covers(wide: &When, narrow: &When) -> bool {
    fn holds<T>(wide: &Option<T>, narrow: &Option<T>, includes: impl Fn(&T, &T) -> bool) -> bool {
        wide.as_ref().is_none_or(|wide| narrow.as_ref().is_some_and(|narrow| includes(wide, narrow)))
    }
    fn list<T: PartialEq>(wide: &Option<List<T>>, narrow: &Option<List<T>>) -> bool {
        holds(wide, narrow, |wide, narrow| narrow.iter().all(|item| wide.contains(item)))
    }
    fn set<T: Named>(wide: &Option<Set<T>>, narrow: &Option<Set<T>>) -> bool {
        holds(wide, narrow, |wide, narrow| wide.includes(*narrow))
    }
    fn table<K: PartialEq, V: PartialEq>(wide: &Table<K, V>, narrow: &Table<K, V>) -> bool {
        wide.0.iter().all(|entry| narrow.0.contains(entry))
    }
    let When {
        status,
        upstream_code,
        code_words,
        message,
        pattern,
        header,
        pointer,
        fields,
        transport,
        form,
        source,
        upstream,
        tool,
        effect,
        session,
    } = wide;
    list(upstream_code, &narrow.upstream_code)
        && holds(status, &narrow.status, |wide, narrow| {
            narrow.iter().all(|it| wide.iter().any(|wide| wide.includes(*it)))
        })
        && list(code_words, &narrow.code_words)
        && list(message, &narrow.message)
        && holds(pattern, &narrow.pattern, PartialEq::eq)
        && table(header, &narrow.header)
        && table(pointer, &narrow.pointer)
        && holds(fields, &narrow.fields, PartialEq::eq)
        && set(transport, &narrow.transport)
        && set(form, &narrow.form)
        && set(source, &narrow.source)
        && list(upstream, &narrow.upstream)
        && list(tool, &narrow.tool)
        && set(effect, &narrow.effect)
        && holds(session, &narrow.session, PartialEq::eq)
}

/// Quotes each table that has a key on which safety rests.
fn collect_facts(table: &DeTable, path: &str, facts: &mut Vec<String>) {
    let trusted: &[&str] = match path.split('.').next().unwrap_or_default() {
        "" => &["mode"],
        "tool" => &["effect", "idempotency_argument", "only_request"],
        "rule" if path == "rule" => &["outcome", "transient", "veto"],
        "retry" => &["automatic", "attempts"],
        "redact" => &["keep"],
        "wording" | "role" | "code" => &["reveal"],
        _ => return,
    };
    if trusted.iter().any(|key| table.contains_key(*key)) {
        let mut out = Writer::default();
        write_meaning(table, &|key| trusted.contains(&key) || key == "when", &mut out);
        facts.push(format!("{} declares {}", if path.is_empty() { "the policy" } else { path }, out.finish()));
    }
    for (key, value) in table {
        let path = if path.is_empty() { key.get_ref().to_string() } else { format!("{path}.{}", key.get_ref()) };
        let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items);
        for item in items {
            if let DeValue::Table(table) = item.get_ref() {
                collect_facts(table, &path, facts);
            }
        }
    }
}
