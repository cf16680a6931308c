//! From the texts of policy files to a policy that is ready to decide.

use std::fmt::Write;

use sha2::{Digest, Sha256};

use super::Policy;
use super::diagnostic::{Diagnostic, Refusal};
use super::file::{File, Rule, Sensitive, Wording};
use super::shipped::Shipped;
use super::source::{Source, write_meaning};
use super::values::items;
use crate::json::Writer;
use crate::types::Action;

const LONGEST_CHAIN: usize = 8;

/// Loads `texts[place]`, which may extend the text after it.
pub fn chain(texts: &[&str], place: usize) -> Result<Policy, Refusal> {
    let refuse = |diagnostics| Refusal::of(place, diagnostics);
    let source = Source::new(texts.get(place).copied().unwrap_or_default()).map_err(refuse)?;
    let (file, meaning) = read(&source).map_err(refuse)?;
    let at_extend = |diagnostic| refuse(vec![source.place(diagnostic, &["extend"])]);

    let parent = match file.extend.as_deref().unwrap_or("default") {
        name if !is_file_name(name) => Shipped::named(name).map_err(at_extend)?.policy()?,
        _ if place + 1 >= LONGEST_CHAIN => {
            return Err(at_extend(Diagnostic::new("too many policies extend one another")));
        }
        _ if place + 1 < texts.len() => chain(texts, place + 1)?,
        name => {
            let missing = Diagnostic::new(&format!("the file `{name}` is not available here"));
            let refusal = at_extend(missing.help("extend a shipped policy, or load the two files together"));
            return Err(Refusal { wanted_file: Some(name.to_owned()), ..refusal });
        }
    };
    let digest = digest(&meaning, parent.digest());
    Ok(Policy::new(file, digest, Some(parent)))
}

/// Loads the policy that extends no other.
pub fn root(text: &str) -> Result<Policy, Refusal> {
    let (file, meaning) = Source::new(text).and_then(|source| read(&source)).map_err(|it| Refusal::of(0, it))?;
    Ok(Policy::new(file, digest(&meaning, ""), None))
}

pub fn is_file_name(extended: &str) -> bool {
    extended.to_ascii_lowercase().ends_with(".toml")
}

fn read(source: &Source) -> Result<(File, String), Vec<Diagnostic>> {
    let mut tree = source.tree()?;
    tree.get_mut().remove("test");
    let mut meaning = Writer::default();
    write_meaning(tree.get_ref(), &mut meaning);
    let file = source.read(tree)?;

    let mut mistakes = Vec::new();
    check(&file, &mut |message, help, path| mistakes.push(source.place(Diagnostic::new(message).help(help), path)));
    if mistakes.is_empty() { Ok((file, meaning.finish())) } else { Err(mistakes) }
}

fn digest(meaning: &str, parent: &str) -> String {
    let hash = Sha256::new().chain_update(meaning).chain_update(parent).finalize();
    hash.iter().fold("sha256:".to_owned(), |mut text, byte| {
        _ = write!(text, "{byte:02x}");
        text
    })
}

/// Takes a mistake's message, its help and the path to it.
type Report<'r> = dyn FnMut(&str, &str, &[&str]) + 'r;

/// Finds the mistakes that involve more than one key.
fn check(file: &File, report: &mut Report) {
    if file.version.is_none() {
        report("the policy has no `version`", "start it with `version = 1`", &[]);
    }
    // Finding a mistake's place reads the file again, so a file that is wrong throughout is not listed in full.
    let mut budget = 30_u32;
    let report: &mut Report = &mut |message, help, path| {
        if let Some(left) = budget.checked_sub(1) {
            budget = left;
            report(message, help, path);
        }
    };
    for (place, rule) in file.rule.iter().enumerate() {
        if let Some((message, help, key)) = rule_mistake(rule) {
            report(message, help, &["rule", &place.to_string(), key]);
        }
    }
    for (place, reply) in file.reply.iter().enumerate() {
        let shapes = [reply.body.is_some(), reply.rpc_error.is_some(), reply.tool_result.is_some(), reply.keep];
        let is_empty = reply.tool_result.as_ref().is_some_and(|it| it.text.is_none() && it.structured.is_none());
        if shapes.into_iter().filter(|has| *has).count() != 1 || is_empty {
            let help = "give it `body`, `rpc_error`, `keep`, or `tool_result` with `text` or `structured`";
            report("a reply needs exactly one shape", help, &["reply", &place.to_string()]);
        }
    }
    for (place, _) in file.redact.pattern.iter().enumerate().filter(|(_, pattern)| pattern.regex.is_none()) {
        report("a pattern has no `regex`", "add `regex = '…'`", &["redact", "pattern", &place.to_string()]);
    }
    let mut check_wording = |table, key: &str, wording: &Wording| {
        if wording.reveal.is_some_and(|kinds| kinds.contains(Sensitive::Credential)) {
            report("credentials cannot be revealed", "take `credential` out of the list", &[table, key, "reveal"]);
        }
    };
    file.wording.iter().enumerate().for_each(|(place, it)| check_wording("wording", &place.to_string(), it));
    file.role.0.iter().for_each(|(role, it)| check_wording("role", role, it));
    file.code.0.iter().for_each(|(code, it)| check_wording("code", crate::names::Named::name(*code), it));
}

fn rule_mistake(rule: &Rule) -> Option<(&'static str, &'static str, &'static str)> {
    let when = &rule.when;
    let reads_body = when.upstream_code.is_some() || when.code_words.is_some() || when.message.is_some();
    let is_specific = reads_body || when.pattern.is_some() || !when.pointer.0.is_empty() || !when.header.0.is_empty();
    let has_effect = rule.code.is_some() || rule.transient.is_some() || rule.outcome.is_some() || rule.action.is_some();
    let has_effect = has_effect || rule.wait_ms.is_some() || rule.attempts.is_some() || rule.veto.is_some();
    if matches!(rule.action, Some(Action::Retry | Action::RetrySameKey)) {
        Some((
            "a rule cannot order a retry",
            "write `transient = true`, and a retry follows where it is safe",
            "action",
        ))
    } else if rule.fails && !is_specific && items(&when.status).is_empty() {
        Some(("this rule would make every reply a failure", "add to its `when` what such a reply looks like", "fails"))
    } else if !has_effect && !rule.fails && rule.upstream.is_none() {
        Some(("this rule does nothing", "give it a `code`", ""))
    } else {
        None
    }
}
