//! Stage 3: the one place that knows outcome and retry. It runs after every rule, so no policy gets around it.

mod facts;
#[cfg(test)]
mod tests;

pub use self::facts::{effect_of, gather};
use crate::names::named;
use crate::read::Wait;
use crate::types::{Action, Outcome};

/// What a call does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Read,
    /// Repeating it adds no effect.
    Idempotent,
    Write,
}
named!(Effect { Read = "read", Idempotent = "idempotent", Write = "write" });

/// Which calls a gateway resends without asking, among those that are safe to resend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Automatic {
    Never,
    Reads,
    /// All but a plain write that was sent and refused, which HTTP forbids a proxy to repeat.
    Repeatable,
    RefusedWrites,
}
named!(Automatic { Never = "never", Reads = "reads", Repeatable = "repeatable", RefusedWrites = "refused_writes" });

#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    pub attempts: u32,
    pub backoff_ms: u64,
    pub max_backoff_ms: u64,
    pub max_wait_ms: u64,
    pub automatic: Automatic,
}

/// Why a call is known to have had no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    NothingSent,
    /// A status, a code or a statement that comes before the work.
    Refused,
    /// A refusal that would be the same on any later try, which is taken at its word.
    Lasting,
}

/// All that the decision rests on.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub effect: Effect,
    pub is_keyed: bool,
    pub is_transient: bool,
    pub is_vetoed: bool,
    pub is_cancelled: bool,
    pub proof: Option<Proof>,
    /// The gravest outcome that the upstream, a rule or an earlier try gave.
    pub doubt: Outcome,
    pub is_mock: bool,
    /// The advice for a call that failed for good.
    pub advice: Action,
    pub wait: Option<Wait>,
    pub attempt: Option<u32>,
    pub is_spent_upstream: bool,
    pub remaining_ms: Option<u64>,
    pub is_delivered: bool,
    pub seed: Option<u64>,
    pub schedule: Schedule,
}

#[derive(Clone, Copy, Debug)]
pub struct Decision {
    pub outcome: Outcome,
    pub action: Action,
    pub automatic: bool,
    pub after_ms: Option<u64>,
    pub attempts_spent: bool,
    pub why_outcome: &'static str,
    pub why_retry: &'static str,
}

impl Outcome {
    /// Doubt sticks: of two outcomes, the one that says more has happened.
    #[must_use]
    pub fn or_graver(self, other: Self) -> Self {
        let gravity = |outcome| match outcome {
            Self::Failed => 0,
            Self::Indeterminate => 1,
            Self::Partial => 2,
            Self::Succeeded => 3,
        };
        if gravity(other) > gravity(self) { other } else { self }
    }
}

impl Action {
    /// Whether it advises sending the same request again.
    pub fn is_resend(self) -> bool {
        matches!(self, Self::Retry | Self::RetrySameKey)
    }
}

pub fn decide(facts: &Facts) -> Decision {
    let (outcome, why_outcome) = outcome(facts);
    let declined = Decision {
        outcome,
        action: match outcome {
            Outcome::Failed if !facts.advice.is_resend() => facts.advice,
            Outcome::Indeterminate => Action::VerifyFirst,
            _ => Action::Stop,
        },
        automatic: false,
        after_ms: None,
        attempts_spent: false,
        why_outcome,
        why_retry: "",
    };
    if let Some(why_retry) = why_no_resend(facts, outcome) {
        return Decision { why_retry, ..declined };
    }
    let attempts_spent = facts.is_spent_upstream || facts.attempt.is_some_and(|it| it >= facts.schedule.attempts);
    let objection = why_not_automatic(facts, attempts_spent);
    Decision {
        action: if facts.is_keyed { Action::RetrySameKey } else { Action::Retry },
        automatic: objection.is_none(),
        after_ms: Some(after_ms(facts)),
        attempts_spent,
        why_retry: objection.unwrap_or("the failure is transient, and the call is safe to resend"),
        ..declined
    }
}

fn outcome(facts: &Facts) -> (Outcome, &'static str) {
    match (facts.doubt, facts.proof) {
        (Outcome::Succeeded, _) if facts.is_mock => (Outcome::Indeterminate, "a mock proves nothing"),
        (Outcome::Failed, _) if facts.effect == Effect::Read => (Outcome::Failed, "a read has no effect"),
        (Outcome::Failed, Some(Proof::NothingSent)) => (Outcome::Failed, "nothing was sent"),
        (Outcome::Failed, Some(Proof::Refused)) => (Outcome::Failed, "the reply proves a refusal"),
        (Outcome::Failed, Some(Proof::Lasting)) => (Outcome::Failed, "a lasting refusal is taken at its word"),
        (Outcome::Failed, None) => (Outcome::Indeterminate, "nothing proves that the call had no effect"),
        (doubt, _) => (doubt, "the reply, a rule or an earlier try says so"),
    }
}

fn why_no_resend(facts: &Facts, outcome: Outcome) -> Option<&'static str> {
    Some(match outcome {
        Outcome::Succeeded | Outcome::Partial => "the call took effect, in whole or in part",
        Outcome::Indeterminate if facts.effect == Effect::Write && !facts.is_keyed => "the write may have landed",
        _ if facts.is_cancelled => "the call was cancelled",
        _ if !facts.is_transient => "the same call would fail again",
        _ if facts.is_vetoed => "the upstream or a rule forbids a retry",
        _ => return None,
    })
}

fn why_not_automatic(facts: &Facts, attempts_spent: bool) -> Option<&'static str> {
    let stated_ms = facts.wait.map_or(0, |wait| wait.ms);
    let is_refused_write = facts.effect == Effect::Write && !facts.is_keyed && facts.proof != Some(Proof::NothingSent);
    Some(match facts.schedule.automatic {
        Automatic::Never => "the policy leaves every retry to the caller",
        Automatic::Reads if facts.effect != Effect::Read => "the policy resends only reads",
        Automatic::Repeatable if is_refused_write => "a refused write is for the caller to repeat",
        _ if facts.attempt.is_none() => "the host does not count attempts",
        _ if attempts_spent => "the attempts are spent",
        _ if facts.is_delivered => "part of the reply has reached the caller",
        _ if facts.wait.is_some_and(|wait| !wait.is_exact) => "the wait is a date, and there is no clock",
        _ if stated_ms > facts.schedule.max_wait_ms => "the wait is too long to hold the call",
        _ if facts.remaining_ms.is_some_and(|left| stated_ms > left || left == 0) => "the deadline comes first",
        _ => return None,
    })
}

/// The stated wait, or else a backoff, and up to a quarter more as jitter.
fn after_ms(facts: &Facts) -> u64 {
    let Schedule { backoff_ms, max_backoff_ms, .. } = facts.schedule;
    let doublings = facts.attempt.unwrap_or(1).clamp(1, 24) - 1;
    let stated_ms = facts.wait.filter(|wait| wait.is_exact || wait.ms > 0).map(|wait| wait.ms);
    let base = stated_ms.unwrap_or((backoff_ms << doublings).min(max_backoff_ms));
    let mixed = |seed: u64| (seed ^ u64::from(doublings)).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
    let wanted = base + facts.seed.map_or(0, |seed| mixed(seed) % (base / 4 + 1));
    // Half of the time that is left goes to the next try, but a stated wait is never undercut.
    facts.remaining_ms.map_or(wanted, |left| wanted.min(left / 2)).max(stated_ms.unwrap_or(0))
}
