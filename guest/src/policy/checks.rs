//! Mistakes that involve more than one key of a table. Each comes with the key to point at.

use errwarden_sensitive::Kind;

use super::file::{OwnPattern, Reply, Rule, Wording};
use super::reading::Mistake;
use crate::types::Action;

type Found = Option<(&'static str, Mistake)>;

pub fn rule(rule: &Rule) -> Found {
    let when = &rule.when;
    let reads_text =
        when.upstream_code.is_some() || when.code_words.is_some() || when.message.is_some() || when.pattern.is_some();
    let is_specific = reads_text || when.status.is_some() || !when.pointer.0.is_empty() || !when.header.0.is_empty();
    let classifies = rule.code.is_some() || rule.transient.is_some() || rule.outcome.is_some() || rule.action.is_some();
    let paces = rule.wait_ms.is_some() || rule.attempts.is_some() || rule.veto.is_some();
    if rule.action.is_some_and(Action::is_resend) {
        Some((
            "action",
            Mistake::new(
                "a rule cannot order a retry",
                "write `transient = true`, and a retry follows where it is safe",
            ),
        ))
    } else if rule.fails && !is_specific {
        Some((
            "fails",
            Mistake::new(
                "this rule would make every reply a failure",
                "say in its `when` what such a reply looks like",
            ),
        ))
    } else if !classifies && !paces && !rule.fails && rule.upstream.is_none() {
        Some(("", Mistake::new("this rule does nothing", "give it a `code`")))
    } else {
        None
    }
}

pub fn reply(reply: &Reply) -> Found {
    let shapes = [reply.body.is_some(), reply.rpc_error.is_some(), reply.tool_result.is_some(), reply.keep];
    let is_empty = reply.tool_result.as_ref().is_some_and(|it| it.text.is_none() && it.structured.is_none());
    let help = "give it `body`, `rpc_error`, `keep`, or `tool_result` with `text` or `structured`";
    (shapes.into_iter().filter(|has| *has).count() != 1 || is_empty)
        .then(|| ("", Mistake::new("a reply needs exactly one shape", help)))
}

pub fn pattern(pattern: &OwnPattern) -> Found {
    pattern.regex.is_none().then(|| ("", Mistake::new("this pattern has no `regex`", "add `regex = '…'`")))
}

pub fn wording(wording: &Wording) -> Found {
    let reveals_credentials = wording.reveal.is_some_and(|kinds| kinds.contains(Kind::Credential));
    reveals_credentials
        .then(|| ("reveal", Mistake::new("credentials cannot be revealed", "take `credential` out of the list")))
}
