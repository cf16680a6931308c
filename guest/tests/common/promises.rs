//! What holds for every verdict, whatever the call.

use errwarden_engine::types::{Action, Call, Code, Envelope, Outcome, Verdict};
use errwarden_engine::{Message, Policy, print_verdict};

pub fn is_json(text: &[u8]) -> bool {
    str::from_utf8(text).is_ok_and(|text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok())
}

/// The verdict is whole, its reply can be sent, and JSON stays JSON.
pub fn well_formed(call: &Call, verdict: &Verdict, keeps_shape: bool) -> Result<(), &'static str> {
    let printed = print_verdict(verdict);
    ensure(is_json(printed.as_bytes()) && !printed.contains(['\n', '\r']), "the verdict is not one line of JSON")?;
    let parts = [verdict.envelope.is_some(), verdict.retry.is_some()];
    ensure(parts == [verdict.failed; 2], "only a failure has an envelope and a retry")?;
    let Some(response) = &verdict.response else { return ensure(!verdict.failed, "a failure has no reply") };

    let is_text = |text: &str| text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\t'));
    let is_sendable = |(name, value): &(String, String)| !name.contains([' ', ':']) && is_text(name) && is_text(value);
    ensure(response.headers.iter().all(is_sendable), "a header cannot be sent")?;

    // A partial reply keeps its shape under every policy.
    let may_be_partial = |it: &Envelope| matches!(it.outcome, Outcome::Partial | Outcome::Succeeded) || verdict.mock;
    let is_kept = keeps_shape || verdict.envelope.as_ref().is_none_or(may_be_partial);
    let must_be_json = !call.context.delivered && (!is_kept || is_json(&call.failure.body));
    ensure(!must_be_json || is_json(response.body.as_bytes()), "the reply is not JSON")
}

/// Rules 1, 3 and 4, as far as they can be told without reading the reply.
pub fn no_duplicate(call: &Call, verdict: &Verdict) -> Result<(), &'static str> {
    let (Some(envelope), Some(retry)) = (&verdict.envelope, &verdict.retry) else { return Ok(()) };
    let context = &call.context;
    let is_keyed = context.idempotency_key.as_ref().is_some_and(|key| !key.is_empty());
    let is_resent = matches!(retry.action, Action::Retry | Action::RetrySameKey);

    ensure(envelope.action == retry.action && envelope.retryable == is_resent, "envelope and retry disagree")?;
    ensure(is_resent || !retry.automatic, "it is resent against the advice")?;
    let is_doubted = context.earlier_outcome.is_some_and(|earlier| earlier != Outcome::Failed);
    ensure(!is_doubted || envelope.outcome != Outcome::Failed, "an earlier doubt is forgotten")?;
    if !is_resent {
        return Ok(());
    }
    ensure(matches!(envelope.outcome, Outcome::Failed | Outcome::Indeterminate), "what took effect is resent")?;
    ensure(envelope.code != Code::Cancelled, "a cancelled call is resent")?;
    ensure(retry.after_ms >= envelope.retry_after_ms, "the stated wait is undercut")?;
    match retry.action {
        // A policy may declare that an argument is the key.
        Action::RetrySameKey => ensure(is_keyed || context.arguments.is_some(), "there is no key to resend it with"),
        _ if is_keyed => Err("a keyed call is resent without its key"),
        _ => ensure(envelope.outcome == Outcome::Failed || may_be_repeatable(call), "a write may land twice"),
    }
}

/// A reply passes on less context only if its verdict leaves it untouched, and lent headers give the same plan.
pub fn lending_agrees(policy: &Policy, call: &Call, verdict: &Verdict) -> Result<(), &'static str> {
    let headers: Vec<_> = call.failure.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    let mut bare = call.clone();
    bare.failure.body.clear();
    let plan = policy.plan(&bare);
    bare.failure.headers.clear();
    let context = &mut bare.context;
    (context.upstream, context.now_ms, context.request_id, context.idempotency_key) = (None, None, None, None);
    context.roles.clear();
    ensure(policy.plan_for(&bare, &headers) == plan, "lent headers give another plan")?;
    let passes = policy
        .passes(&bare, Message { headers: &headers, body: &call.failure.body }, || call.context.upstream.as_deref());
    let is_untouched = !verdict.failed && verdict.response.is_none();
    ensure(is_untouched || !passes, "it passes against its verdict")?;
    // A policy's changes are foreseen from the text, and may then come to nothing.
    let may_be_spared = call.failure.status >= Some(400) || matches!(policy.name(), "cademi" | "tight");
    ensure(passes || !is_untouched || may_be_spared, "an untouched success does not pass")
}

fn may_be_repeatable(Call { context, .. }: &Call) -> bool {
    context.tool.as_ref().is_some_and(|it| it.read_only_hint == Some(true) || it.idempotent_hint == Some(true))
        || context.method.as_ref().is_some_and(|it| !["POST", "PATCH"].contains(&it.to_ascii_uppercase().as_str()))
        || context.rpc.as_ref().and_then(|rpc| rpc.method.as_ref()).is_some_and(|method| method != "tools/call")
}

pub fn ensure(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    holds.then_some(()).ok_or(otherwise)
}
