//! Chooses what a caller is told.

use errwarden_sensitive::{Kind, Kinds};

use crate::classify::Class;
use crate::decide::{Decision, Effect};
use crate::policy::Policy;
use crate::policy::file::{Caller, Show, Situation};
use crate::policy::template::{Template, Text};
use crate::policy::traits::{Actual, Traits};
use crate::policy::values::{Set, any_glob};
use crate::read::{Evidence, Reply};
use crate::types::{Code, Source};

/// All that a wording or a reply can depend on.
pub struct Circumstances<'c, 'a> {
    pub reply: &'c Reply<'a>,
    pub code: Code,
    pub decision: Decision,
    pub source: Source,
    pub status: Option<u16>,
    pub rpc_code: Option<i64>,
    pub traits: Traits,
    upstream_code: Option<&'a str>,
    rule: &'a str,
}

impl<'c, 'a> Circumstances<'c, 'a> {
    pub fn new(
        reply: &'c Reply<'a>,
        evidence: &Evidence<'a>,
        class: &Class<'a>,
        effect: Effect,
        decision: Decision,
    ) -> Self {
        let (told, tool) = (reply.call.failure.source, reply.call.context.tool.as_ref());
        let source = evidence.stated.source.filter(|_| told == Source::Server).unwrap_or(told);
        // The newest revision forbids the old code for a missing resource.
        let is_retired = |code: i64| code == -32002 && reply.mcp.is_some_and(|mcp| mcp.is_stateless());
        let rpc_code = evidence.rpc_code.filter(|code| told != Source::Target && !is_retired(*code));
        let traits = Traits::of(&Actual {
            code: class.code,
            outcome: decision.outcome,
            action: decision.action,
            source,
            form: evidence.form,
            effect,
            caller: if reply.mcp.is_some() { Caller::Mcp } else { Caller::Http },
            for_caller: evidence.is_for_caller(reply),
            has_code: evidence.codes.first().is_some_and(|code| code.is_public()),
            steers: reply.steers(rpc_code),
            has_output_schema: tool.and_then(|tool| tool.has_output_schema).unwrap_or(true),
        });
        let (status, upstream_code) = (evidence.status, evidence.upstream_code());
        Self { reply, code: class.code, decision, source, status, rpc_code, traits, upstream_code, rule: class.rule }
    }

    /// The conditions beyond [`Traits`].
    #[inline(always)]
    pub fn fit(&self, when: &Situation) -> bool {
        let (reply, context) = (self.reply, &self.reply.call.context);
        when.status.as_ref().is_none_or(|statuses| statuses.iter().any(|it| it.contains(self.status)))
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
        // A `for` would leave and re-enter the nested iterators for each wording, at three times the cost.
        policy.wordings_for(circumstances.traits).filter(|wording| circumstances.fit(&wording.when)).for_each(
            |wording| {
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
            },
        );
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
