//! What the rules that match a failure say together.

use crate::policy::file::Rule;
use crate::types::{Action, Code, Outcome};

/// Each part comes from the first rule that sets it.
#[derive(Clone, Copy, Default)]
pub struct Ruling<'p> {
    pub code: Option<(Code, &'p str)>,
    pub transient: Option<bool>,
    pub outcome: Option<Outcome>,
    pub action: Option<Action>,
    pub wait_ms: Option<u32>,
    pub attempts: Option<u32>,
    pub veto: Option<bool>,
}

impl<'p> Ruling<'p> {
    /// Takes what `rule` adds, and returns the code once there is one.
    pub(super) fn follow(&mut self, rule: &'p Rule, is_first_hand: bool) -> Option<Code> {
        *self = Self {
            code: rule.code.map(|code| (code, rule.name.as_deref().unwrap_or_default())),
            transient: self.transient.or(rule.transient),
            outcome: self.outcome.or(rule.outcome.filter(|_| is_first_hand || !rule.first_hand)),
            action: self.action.or(rule.action),
            wait_ms: self.wait_ms.or(rule.wait_ms),
            attempts: self.attempts.or(rule.attempts.map(|it| it.0)),
            veto: self.veto.or(rule.veto),
        };
        rule.code
    }

    /// What the root says about its own code does not carry over to another.
    pub(super) fn over(self, baseline: Self) -> Self {
        let agrees = self.code.is_none_or(|(code, _)| baseline.code.is_some_and(|(other, _)| code == other));
        let baseline = if agrees {
            baseline
        } else {
            Self { outcome: baseline.outcome, veto: baseline.veto.filter(|it| *it), ..Self::default() }
        };
        Self {
            code: self.code.or(baseline.code),
            transient: self.transient.or(baseline.transient),
            outcome: match (self.outcome, baseline.outcome) {
                (Some(own), Some(theirs)) if own != Outcome::Failed => Some(own.or_graver(theirs)),
                (own, theirs) => own.or(theirs),
            },
            action: self.action.or(baseline.action),
            wait_ms: self.wait_ms.or(baseline.wait_ms),
            attempts: self.attempts.or(baseline.attempts),
            veto: self.veto.or(baseline.veto),
        }
    }
}
