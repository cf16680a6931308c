//! Stage 2: maps evidence to a code, through the policy's rules in order.

mod conditions;
mod ruling;

use bumpalo::collections::Vec;

use self::ruling::Ruling;
use crate::decide::Effect;
use crate::policy::Policy;
use crate::policy::file::Rule;
use crate::policy::pointer::KeyBits;
use crate::policy::values::{Set, Statuses};
use crate::read::{Evidence, Form, Reply, Site};
use crate::types::{Code, Outcome};

#[derive(Clone, Copy)]
pub struct Class<'p> {
    pub code: Code,
    pub rule: &'p str,
    pub ruling: Ruling<'p>,
    /// What the root policy alone makes of the failure. A policy's own choice of code proves no more than this.
    pub baseline: Ruling<'p>,
    /// A rule above the root declares that such a reply proves a refusal.
    pub is_declared_refusal: bool,
    pub upstream: Option<&'p str>,
}

/// Gives the upstream of a call that does not name it. Most successes are seen to be so without it.
pub type FindUpstream<'a> = &'a dyn Fn() -> Option<&'a str>;

pub struct Classifier<'c, 'a> {
    pub policy: &'a Policy,
    pub reply: &'c Reply<'a>,
    pub effect: Effect,
    pub find_upstream: FindUpstream<'a>,
}

impl<'a> Classifier<'_, 'a> {
    /// The dialect that the host or the policy names.
    pub fn named_upstream(&self) -> Option<&'a str> {
        let by_host = self.reply.call.context.upstream.as_deref().or_else(self.find_upstream);
        by_host.or_else(|| self.policy.files().find_map(|it| it.upstream.as_deref()))
    }

    /// The failure that a rule with `fails` sees in what looks like a success.
    pub fn hidden_failure(&self) -> Option<Evidence<'a>> {
        let reply = Some(self.reply).filter(|reply| reply.may_hide_failure())?;
        let result = reply.tool_result();
        // Pointers into a tool's result may also start at its payload, which is not read yet.
        let keys = if result.is_some() { KeyBits::ALL } else { KeyBits::of(reply.json()) };
        let mut gathered = None;
        for layer in self.policy.layers() {
            // The shipped rules are for HTTP bodies. A tool's result is data unless a policy says otherwise.
            let rules = layer.index.failing(keys).filter(|_| !layer.is_root() || !reply.is_rpc);
            for (place, rule) in rules.map(|place| (place, &layer.file.rule[place])) {
                let has_status = |it: &Statuses| it.contains(reply.call.failure.status) || it.contains(None);
                let is_candidate = rule.when.status.as_ref().is_none_or(|statuses| statuses.iter().any(has_status))
                    && Set::allows(rule.when.effect, self.effect)
                    && (result.is_some()
                        || rule.when.pointer.0.iter().all(|(pointer, values)| pointer.leads(reply.json(), values)))
                    && self.fits_call(&rule.when, rule.when.upstream.as_ref().and_then(|_| self.named_upstream()));
                if !is_candidate {
                    continue;
                }
                let evidence = gathered.get_or_insert_with(|| match result {
                    Some(result) => Evidence::gather(reply, Site { form: Form::ToolResult, json: Some(result.0) }),
                    None => Evidence::gather(reply, Site { form: Form::Body, json: reply.json() }),
                });
                if self.unmet(layer, evidence)[place] == 0 && self.fits_evidence(&rule.when, evidence) {
                    if rule.outcome == Some(Outcome::Partial) {
                        evidence.form = Form::Partial;
                    }
                    return gathered;
                }
            }
        }
        None
    }

    pub fn classify(&self, evidence: &Evidence<'a>) -> Class<'a> {
        let arena = self.reply.arena;
        let layers = Vec::from_iter_in(self.policy.layers().map(|layer| (layer, self.unmet(layer, evidence))), arena);
        let matches =
            |rule: &Rule, upstream| self.fits_evidence(&rule.when, evidence) && self.fits_call(&rule.when, upstream);

        let recognized = || {
            layers.iter().find_map(|(layer, unmet)| {
                let candidates = layer.index.recognizing().iter().filter(|place| unmet[**place] == 0);
                candidates.map(|place| &layer.file.rule[*place]).find(|rule| matches(rule, None))?.upstream.as_deref()
            })
        };
        let upstream = self.reply.call.context.upstream.as_deref().or_else(recognized).or(self.named_upstream());

        let (mut ruling, mut baseline) = (Ruling::default(), Ruling::default());
        for (layer, unmet) in &layers {
            if layer.is_root() && evidence.stated.is_verdict || !layer.is_root() && ruling.code.is_some() {
                continue;
            }
            let target = if layer.is_root() { &mut baseline } else { &mut ruling };
            for rule in memchr::memchr_iter(0, unmet).map(|place| &layer.file.rule[place]) {
                if matches(rule, upstream) && target.follow(rule, evidence.first_hand).is_some() {
                    break;
                }
            }
        }
        if let Some(stated) =
            evidence.stated.code.filter(|stated| baseline.code.is_none_or(|(code, _)| code != *stated))
        {
            let doubt = baseline.outcome.filter(|outcome| *outcome != Outcome::Failed);
            baseline = Ruling { code: Some((stated, "stated-code")), outcome: doubt, ..Ruling::default() };
        }
        let is_declared_refusal = ruling.outcome == Some(Outcome::Failed);
        let ruling = ruling.over(baseline);
        let (code, rule) = ruling.code.unwrap_or((Code::ToolFailed, "no-rule"));
        Class { code, rule, ruling, baseline, is_declared_refusal, upstream }
    }
}
