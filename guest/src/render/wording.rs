//! Chooses what a caller is told.

use errwarden_sensitive::{Kind, Kinds};

use crate::classify::Class;
use crate::decide::{Decision, Effect};
use crate::policy::Policy;
use crate::policy::file::{Caller, Show, Situation};
use crate::policy::template::{Template, Text};
use crate::policy::values::{Set, any_glob};
use crate::read::{Evidence, Form, Reply};
use crate::types::{Code, Source};

/// All that a wording or a reply can depend on.
pub struct Circumstances<'c, 'a> {
    pub reply: &'c Reply<'a>,
    pub code: Code,
    pub decision: Decision,
    pub effect: Effect,
    pub source: Source,
    pub form: Form,
    pub status: Option<u16>,
    pub rpc_code: Option<i64>,
    upstream_code: Option<&'a str>,
    rule: &'a str,
    has_code: bool,
    is_for_caller: bool,
}

impl<'c, 'a> Circumstances<'c, 'a> {
    pub fn new(
        reply: &'c Reply<'a>,
        evidence: &Evidence<'a>,
        class: &Class<'a>,
        effect: Effect,
        decision: Decision,
    ) -> Self {
        let source = reply.call.failure.source;
        Self {
            reply,
            code: class.code,
            rule: class.rule,
            decision,
            effect,
            source: evidence.stated.source.filter(|_| source == Source::Server).unwrap_or(source),
            form: evidence.form,
            status: evidence.status,
            rpc_code: evidence.rpc_code.filter(|_| source != Source::Target),
            upstream_code: evidence.upstream_code(),
            has_code: evidence.codes.first().is_some_and(|code| code.is_public()),
            is_for_caller: evidence.is_for_caller(reply),
        }
    }

    #[inline]
    pub fn fit(&self, when: &Situation) -> bool {
        Set::allows(when.code, self.code)
            && Set::allows(when.action, self.decision.action)
            && Set::allows(when.outcome, self.decision.outcome)
            && self.fit_the_rest(when)
    }

    fn fit_the_rest(&self, when: &Situation) -> bool {
        let (reply, context) = (self.reply, &self.reply.call.context);
        let has_schema = || context.tool.as_ref().and_then(|tool| tool.has_output_schema).unwrap_or(true);
        Set::allows(when.source, self.source)
            && Set::allows(when.form, self.form)
            && Set::allows(when.effect, self.effect)
            && Set::allows(when.caller, if reply.mcp.is_some() { Caller::Mcp } else { Caller::Http })
            && when.for_caller.is_none_or(|wanted| wanted == self.is_for_caller)
            && when.has_code.is_none_or(|wanted| wanted == self.has_code)
            && when.steers.is_none_or(|wanted| wanted == reply.steers(self.rpc_code))
            && when.has_output_schema.is_none_or(|wanted| wanted == has_schema())
            && when.status.as_ref().is_none_or(|statuses| statuses.iter().any(|it| it.contains(self.status)))
            && when
                .upstream_code
                .as_ref()
                .is_none_or(|codes| codes.iter().any(|it| Some(it.as_str()) == self.upstream_code))
            && when.rule.as_ref().is_none_or(|rules| rules.iter().any(|rule| rule == self.rule))
            && when.role.as_ref().is_none_or(|roles| roles.iter().any(|role| context.roles.contains(role)))
            && when.tool.as_ref().is_none_or(|names| any_glob(names, reply.tool_name()))
            && when.method.as_ref().is_none_or(|names| any_glob(names, reply.mcp.map(|mcp| mcp.method)))
            && when.protocol_version.as_ref().is_none_or(|names| any_glob(names, reply.mcp.and_then(|mcp| mcp.version)))
    }
}

/// Each part from the first wording that fits and sets it.
#[derive(Default)]
pub struct Phrasing<'p> {
    pub name: Option<&'p Text>,
    pub sentence: Option<&'p Text>,
    pub message: Option<&'p Text>,
    pub next_steps: Option<&'p [Text]>,
    pub status: Option<u16>,
    pub rpc_code: Option<i64>,
    pub show: Option<Show>,
    pub evidence: Option<&'p [String]>,
    reveal: Option<Set<Kind>>,
    pub values: Vec<(&'p str, &'p Template)>,
}

impl<'p> Phrasing<'p> {
    pub fn choose(policy: &'p Policy, circumstances: &Circumstances) -> Self {
        let mut it = Self::default();
        for wording in policy.files().flat_map(|file| &file.wording).filter(|wording| circumstances.fit(&wording.when))
        {
            it.name = it.name.or(wording.name.as_ref());
            it.sentence = it.sentence.or(wording.sentence.as_ref());
            it.message = it.message.or(wording.message.as_ref());
            it.next_steps = it.next_steps.or(wording.next_steps.as_deref());
            it.status = it.status.or_else(|| wording.status?.resolve(circumstances.reply.failing_status()));
            it.rpc_code = it.rpc_code.or(wording.rpc_code);
            it.show = it.show.or(wording.show);
            it.evidence = it.evidence.or(wording.evidence.as_deref());
            it.reveal = it.reveal.or(wording.reveal);
            it.values.extend(wording.values.0.iter().map(|(name, value)| (name.as_str(), value)));
        }
        it
    }

    /// The kinds of text that this caller does not see.
    pub fn hidden(&self) -> Kinds {
        let Some(reveal) = self.reveal else { return Kinds::ALL };
        Kind::ALL
            .into_iter()
            .filter(|kind| reveal.contains(*kind) && *kind != Kind::Credential)
            .fold(Kinds::ALL, Kinds::without)
    }
}
