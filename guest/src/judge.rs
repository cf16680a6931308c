//! The way through the engine: read, classify, decide, redact, render.

use crate::arena;
use crate::classify::{Class, Classifier, FindUpstream};
use crate::decide::{self, Decision, Effect, Facts};
use crate::policy::file::{Mode, Show};
use crate::policy::{Policy, ToolFacts};
use crate::read::{self, Evidence, Form, Message, Reply, Site, Wait};
use crate::redact::{Reach, Scrubber};
use crate::render::{self, Circumstances, Phrasing, Renderer, Slots};
use crate::types::{Call, Code, DecidedBy, Retry, Verdict};

/// The first three stages' view of a failure.
pub struct Assessment<'a> {
    pub evidence: Evidence<'a>,
    pub class: Class<'a>,
    pub facts: Facts,
    pub decision: Decision,
}

/// One call before one policy.
pub struct Case<'a> {
    pub policy: &'a Policy,
    pub reply: Reply<'a>,
    pub effect: Effect,
    tool: ToolFacts<'a>,
    find_upstream: FindUpstream<'a>,
}

impl Policy {
    /// Judges one call.
    pub fn decide(&self, call: &Call) -> Verdict {
        arena::with(|arena| {
            let case = Case::new(self, call, arena);
            match case.evidence() {
                Some(evidence) => case.failure(&mut case.assess(evidence)),
                None => case.success(),
            }
        })
    }

    /// Whether this message is plainly a success that goes on untouched. If not, [`Self::decide`] has the verdict.
    ///
    /// A host that asks this first need not copy the message into the call, nor gather `roles`, `now_ms`, `request_id`
    /// and `idempotency_key`. It is asked for the `upstream` only where that matters.
    pub fn passes<'u>(&self, call: &Call, message: Message, upstream: impl Fn() -> Option<&'u str>) -> bool {
        call.failure.status.is_none_or(|status| status < 400)
            && arena::with(|arena| {
                let find_upstream = || upstream();
                let case = Case::about(self, call, message, &find_upstream, arena);
                case.site().is_none() && case.classifier().hidden_failure().is_none() && case.changes().is_none()
            })
    }
}

impl<'a> Case<'a> {
    pub fn new(policy: &'a Policy, call: &'a Call, arena: &'a bumpalo::Bump) -> Self {
        Self::about(policy, call, Message::of(call, arena), &|| None, arena)
    }

    fn about(
        policy: &'a Policy,
        call: &'a Call,
        message: Message<'a>,
        find_upstream: FindUpstream<'a>,
        arena: &'a bumpalo::Bump,
    ) -> Self {
        let reply = Reply::new(call, message, policy.body_limit(call), arena);
        let tool = policy.tool_facts(reply.tool_name());
        Self { policy, effect: decide::effect_of(&call.context, tool.effect), tool, reply, find_upstream }
    }

    fn classifier(&self) -> Classifier<'_, 'a> {
        Classifier { policy: self.policy, reply: &self.reply, effect: self.effect, find_upstream: self.find_upstream }
    }

    fn site(&self) -> Option<Site<'a>> {
        let is_listed = |name: &str| self.policy.all(|file| &file.unflagged).any(|it| it.eq_ignore_ascii_case(name));
        read::locate(&self.reply, &|| self.classifier().named_upstream().is_some_and(is_listed))
    }

    /// `None` for a success.
    pub fn evidence(&self) -> Option<Evidence<'a>> {
        match self.site() {
            Some(site) => Some(Evidence::gather(&self.reply, site)),
            None => self.classifier().hidden_failure(),
        }
    }

    pub fn assess(&self, evidence: Evidence<'a>) -> Assessment<'a> {
        let class = self.classifier().classify(&evidence);
        let facts = decide::gather(&self.reply, &evidence, &class, self.effect, self.tool, self.policy.settings());
        Assessment { decision: decide::decide(&facts), evidence, class, facts }
    }

    pub fn failure(&self, Assessment { evidence, class, facts, decision }: &mut Assessment<'a>) -> Verdict {
        let (policy, reply, context) = (self.policy, &self.reply, &self.reply.call.context);
        let circumstances = Circumstances::new(reply, evidence, class, facts.effect, *decision);
        let phrasing = Phrasing::choose(policy, &circumstances);
        let (show, hidden) = (phrasing.show.unwrap_or(Show::Nothing), phrasing.hidden());

        let mut scrubber = Scrubber::for_failure(policy, context, reply.arena);
        scrubber.distrust_pieces(reply, evidence);
        let shown = scrubber.show(reply, evidence, show, phrasing.evidence.unwrap_or_default(), hidden);

        // A rate limit's reset comes with refusals that waiting will not cure, too.
        let wait_ms =
            facts.wait.filter(|_| facts.is_transient || class.code == Code::QuotaExhausted).and_then(Wait::exact_ms);
        let slots = Slots::new(&circumstances, &phrasing, shown, wait_ms, self.tool.verify_with);
        let reach = if evidence.form == Form::Partial { Reach::Errors } else { Reach::All };
        let monitored =
            (policy.settings().mode == Mode::Monitor).then(|| render::monitored(reply, &mut scrubber, reach));
        let response = monitored.flatten().or_else(|| {
            Renderer { policy, circumstances: &circumstances, slots: &slots, scrubber: &mut scrubber, hidden, reach }
                .response()
        });
        Verdict {
            failed: true,
            envelope: Some(slots.envelope),
            retry: Some(Retry {
                action: decision.action,
                automatic: decision.automatic,
                after_ms: decision.after_ms.or(wait_ms),
                reason: decision.why_retry.to_owned(),
            }),
            response,
            audit: context.audit.then(|| scrubber.audit(reply)),
            redactions: scrubber.take_redactions(),
            ..self.verdict(Some(class.rule))
        }
    }

    /// A verdict that has nothing to report.
    pub fn verdict(&self, rule: Option<&str>) -> Verdict {
        Verdict {
            failed: false,
            envelope: None,
            retry: None,
            redactions: Vec::new(),
            response: None,
            decided_by: DecidedBy {
                policy: self.policy.name().to_owned(),
                digest: self.policy.digest().to_owned(),
                rule: rule.map(str::to_owned),
            },
            mock: self.reply.call.failure.mock,
            uninspected: false,
            audit: None,
            extensions: Vec::new(),
        }
    }
}
