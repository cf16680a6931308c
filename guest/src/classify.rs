//! Stage 2: maps evidence to a code, through the policy's rules in order.

use bumpalo::collections::Vec;

use crate::decide::Effect;
use crate::policy::file::{Rule, When};
use crate::policy::index::Terms;
use crate::policy::values::{Glob, HeaderName, List, Set, Statuses, any_glob};
use crate::policy::{Layer, Policy};
use crate::read::{Evidence, Form, Reply, Site};
use crate::types::{Action, Code, Outcome};
use crate::words;

/// How much of a message a rule's pattern sees.
const PATTERN_BYTES: usize = 4096;

/// What the matching rules say. Each part comes from the first rule that sets it.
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

pub struct Classifier<'c, 'a> {
    pub policy: &'a Policy,
    pub reply: &'c Reply<'a>,
    pub effect: Effect,
}

impl<'a> Classifier<'_, 'a> {
    /// The dialect that the host or the policy names.
    pub fn named_upstream(&self) -> Option<&'a str> {
        self.reply
            .call
            .context
            .upstream
            .as_deref()
            .or_else(|| self.policy.files().find_map(|it| it.upstream.as_deref()))
    }

    /// The failure that a rule with `fails` sees in what looks like a success.
    pub fn hidden_failure(&self) -> Option<Evidence<'a>> {
        let (reply, upstream) = (self.reply, self.named_upstream());
        let result = reply.tool_result();
        let mut gathered = None;
        for layer in self.policy.layers() {
            // The shipped rules are for HTTP bodies. A tool's result is data unless a policy says otherwise.
            let rules = layer.index.failing().iter().filter(|_| !layer.is_root() || !reply.is_rpc);
            for (place, rule) in rules.map(|place| (*place, &layer.file.rule[*place])) {
                let has_status = |it: &Statuses| it.contains(reply.call.failure.status) || it.contains(None);
                let is_candidate = rule.when.status.as_ref().is_none_or(|statuses| statuses.iter().any(has_status))
                    && self.fits_call(&rule.when, upstream)
                    && (result.is_some()
                        || rule.when.pointer.0.iter().all(|(pointer, values)| pointer.leads(reply.json(), values)));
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
            baseline = Ruling { code: Some((stated, "stated-code")), ..Ruling::default() };
        }
        let is_declared_refusal = ruling.outcome == Some(Outcome::Failed);
        let ruling = ruling.over(baseline);
        let (code, rule) = ruling.code.unwrap_or((Code::ToolFailed, "no-rule"));
        Class { code, rule, ruling, baseline, is_declared_refusal, upstream }
    }

    fn unmet(&self, layer: &Layer, evidence: &Evidence<'a>) -> &'a [u8] {
        let arena = self.reply.arena;
        let (mut codes, mut code_words) =
            (Vec::with_capacity_in(evidence.codes.len(), arena), Vec::with_capacity_in(16, arena));
        for code in evidence.codes.iter().filter(|_| !layer.file.rule.is_empty()) {
            codes.push(words::code_hash(code.text));
            words::split_code(code.text, &mut code_words);
        }
        let status_around = self.reply.call.failure.status.filter(|_| evidence.status.is_none());
        let terms = Terms {
            form: evidence.form,
            status: evidence.status,
            status_around,
            codes: &codes,
            code_words: &code_words,
            message: &evidence.words,
        };
        layer.index.unmet(&layer.file.rule, &terms, arena)
    }

    /// The conditions that need no look at the body.
    fn fits_call(&self, when: &When, upstream: Option<&str>) -> bool {
        let reply = self.reply;
        let has_header = |(HeaderName(name), values): &(HeaderName, List<Glob>)| {
            let mut sent = reply.headers.iter().filter(|header| header.0 == name);
            sent.any(|(_, value)| any_glob(values, Some(&value.to_ascii_lowercase())))
        };
        Set::allows(when.source, reply.call.failure.source)
            && Set::allows(when.effect, self.effect)
            && when.session.is_none_or(|wanted| wanted == reply.mcp.is_some_and(|mcp| mcp.has_session))
            && when
                .upstream
                .as_ref()
                .is_none_or(|names| names.iter().any(|it| upstream.is_some_and(|name| it.eq_ignore_ascii_case(name))))
            && when.tool.as_ref().is_none_or(|names| any_glob(names, reply.tool_name()))
            && when.header.0.iter().all(has_header)
    }

    fn fits_evidence(&self, when: &When, evidence: &Evidence<'a>) -> bool {
        let failure = &self.reply.call.failure;
        let transport = failure.transport.filter(|_| evidence.form == Form::Transport);
        let head = |text: &'a str| &text[..text.floor_char_boundary(PATTERN_BYTES)];
        // A 2xx around a failure says nothing about it, so it counts as `none` too.
        let has_status = |statuses: &List<Statuses>| {
            statuses
                .iter()
                .any(|it| it.contains(evidence.status) || evidence.status.is_none() && it.contains(failure.status))
        };
        Set::allows(when.form, evidence.form)
            && when.transport.is_none_or(|kinds| transport.is_some_and(|kind| kinds.contains(kind)))
            && when.status.as_ref().is_none_or(has_status)
            && when.fields.is_none_or(|wanted| wanted != evidence.fields.is_empty())
            && when.pointer.0.iter().all(|(pointer, values)| {
                pointer.leads(evidence.payload, values) || pointer.leads(self.reply.json(), values)
            })
            && when
                .pattern
                .as_ref()
                .is_none_or(|it| evidence.messages.iter().any(|message| it.0.is_match(head(message.text))))
    }
}

impl<'p> Ruling<'p> {
    /// Takes what `rule` adds, and returns the code once there is one.
    fn follow(&mut self, rule: &'p Rule, is_first_hand: bool) -> Option<Code> {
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
    fn over(self, baseline: Self) -> Self {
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
