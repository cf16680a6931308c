//! Weighs a call's evidence and its class into the facts that the decision rests on.

use super::{Automatic, Effect, Facts, Proof, Schedule};
use crate::classify::Class;
use crate::json::Document;
use crate::policy::file::Mode;
use crate::policy::{Settings, ToolFacts};
use crate::read::{Evidence, Form, Reply, Wait};
use crate::types::{Action, Code, Context, Outcome, Source, Transport};

impl Code {
    fn is_transient(self) -> bool {
        matches!(self, Self::RateLimited | Self::Overloaded | Self::Unavailable | Self::Timeout)
    }

    fn is_refusal(self) -> bool {
        use Code::*;
        matches!(
            self,
            InvalidInput
                | Unauthenticated
                | PermissionDenied
                | NotFound
                | AmbiguousReference
                | Conflict
                | Declined
                | QuotaExhausted
                | SessionExpired
                | Unsupported
                | ProtocolError
        )
    }
}

/// What the policy declares, or else what the host's hints say, or else the method.
pub fn effect_of(context: &Context, declared: Option<Effect>) -> Effect {
    let rpc_method = context.rpc.as_ref().and_then(|rpc| rpc.method.as_deref()).unwrap_or_default();
    let is_method = |names: &[&str]| {
        context.method.as_ref().is_some_and(|it| names.iter().any(|name| it.eq_ignore_ascii_case(name)))
    };
    let hints = context.tool.as_ref().map(|tool| (tool.read_only_hint, tool.idempotent_hint, tool.destructive_hint));
    match (declared, hints.unwrap_or_default()) {
        (Some(effect), _) => effect,
        _ if is_mcp_read(rpc_method) => Effect::Read,
        (_, (Some(true), _, _)) => Effect::Read,
        (_, (_, Some(true), _)) => Effect::Idempotent,
        (_, (Some(false), _, _) | (_, Some(false), _) | (_, _, Some(true))) => Effect::Write,
        _ if is_method(&["GET", "HEAD", "OPTIONS", "TRACE", "QUERY"]) => Effect::Read,
        _ if is_method(&["PUT", "DELETE"]) => Effect::Idempotent,
        _ => Effect::Write,
    }
}

/// Only MCP's own methods: to another JSON-RPC service, `market/list` may put something up for sale.
fn is_mcp_read(method: &str) -> bool {
    let listed = method.strip_suffix("/list");
    matches!(listed, Some("tools" | "resources" | "resources/templates" | "prompts" | "roots" | "tasks"))
        || matches!(method, "resources/read" | "prompts/get" | "ping")
}

pub fn gather(
    reply: &Reply,
    evidence: &Evidence,
    class: &Class,
    effect: Effect,
    tool: ToolFacts,
    settings: &Settings,
) -> Facts {
    let (failure, context, ruling, stated) = (&reply.call.failure, &reply.call.context, class.ruling, evidence.stated);
    let says_later = evidence.wait.is_some() && matches!(class.code, Code::ToolFailed | Code::Internal);
    let is_transient =
        ruling.transient.unwrap_or(class.code.is_transient() || stated.retryable == Some(true) || says_later);
    // What a rule says that a reply proves, it says about a write.
    let declared = ruling.outcome.filter(|outcome| effect != Effect::Read || *outcome == Outcome::Partial);
    let partial = (evidence.form == Form::Partial).then_some(Outcome::Partial);
    let doubts = [declared, partial, stated.outcome, context.earlier_outcome];
    // A target's refusal says nothing of the requests that the tool made before it.
    let is_whole_call = failure.source != Source::Target || context.only_request || tool.only_request == Some(true);
    let is_lasting = !is_transient && class.code.is_refusal() && is_lasting_at_baseline(class, evidence);
    Facts {
        effect,
        is_keyed: context.idempotency_key.as_ref().is_some_and(|key| !key.is_empty()) || has_key_argument(reply, tool),
        is_transient,
        is_vetoed: ruling.veto.unwrap_or(stated.retryable == Some(false)),
        is_cancelled: failure.transport == Some(Transport::Cancelled)
            || [Some(class.code), class.baseline.code.map(|it| it.0)].contains(&Some(Code::Cancelled)),
        proof: structural_proof(reply, evidence, class)
            .filter(|_| is_whole_call)
            .or(is_lasting.then_some(Proof::Lasting)),
        doubt: doubts.into_iter().flatten().fold(Outcome::Failed, Outcome::or_graver),
        is_mock: failure.mock,
        advice: advice(reply, evidence, class),
        wait: evidence.wait.or(ruling.wait_ms.map(|ms| Wait { ms: ms.into(), is_exact: true })),
        attempt: context.attempt,
        is_spent_upstream: stated.attempts_spent,
        remaining_ms: context.remaining_ms,
        is_delivered: context.delivered,
        seed: context.seed,
        schedule: Schedule {
            attempts: settings.schedule.attempts.min(ruling.attempts.unwrap_or(u32::MAX)),
            automatic: if settings.mode == Mode::Monitor { Automatic::Never } else { settings.schedule.automatic },
            ..settings.schedule
        },
    }
}

/// Choosing another code never lowers an outcome: the root policy, or a declared fact, must agree.
fn is_lasting_at_baseline(class: &Class, evidence: &Evidence) -> bool {
    let baseline = class.baseline;
    class.is_declared_refusal
        || !baseline.transient.unwrap_or(evidence.stated.retryable == Some(true))
            && baseline.code.is_some_and(|(code, _)| code.is_refusal())
}

fn structural_proof(reply: &Reply, evidence: &Evidence, class: &Class) -> Option<Proof> {
    let failure = &reply.call.failure;
    let is_unsent = matches!(failure.transport, Some(Transport::Dns | Transport::Connect | Transport::Tls));
    let is_refused = matches!(failure.status, Some(408 | 421 | 425 | 429 | 529)) && evidence.form != Form::Exception;
    if is_unsent && evidence.form == Form::Transport && failure.status.is_none() && !reply.call.context.delivered {
        Some(Proof::NothingSent)
    } else {
        (is_refused || [class.ruling.outcome, evidence.stated.outcome].contains(&Some(Outcome::Failed)))
            .then_some(Proof::Refused)
    }
}

fn has_key_argument(reply: &Reply, tool: ToolFacts) -> bool {
    let key = || {
        Document::parse(
            reply.call.context.arguments.as_ref().filter(|_| tool.idempotency_argument.is_some())?,
            reply.arena,
        )
    };
    key().and_then(|arguments| arguments.root.get(tool.idempotency_argument?)).is_some_and(|key| key.is_something())
}

fn advice(reply: &Reply, evidence: &Evidence, class: &Class) -> Action {
    let source = reply.call.failure.source;
    let is_tools_own = source == Source::Server
        && (matches!(evidence.form, Form::ToolResult | Form::Exception)
            || evidence.form == Form::RpcError && reply.failing_status().is_none() && !evidence.first_hand);
    let stated = evidence.stated.action.filter(|_| evidence.stated.code == Some(class.code));
    let advice = class.ruling.action.or(stated).unwrap_or(match class.code {
        Code::InvalidInput | Code::NotFound | Code::AmbiguousReference | Code::ProtocolError | Code::OutputTooLarge => {
            Action::FixRequest
        }
        Code::Unauthenticated if !is_tools_own => Action::Reauthenticate,
        Code::SessionExpired => Action::Reconnect,
        _ => Action::Stop,
    });
    // The caller holds neither a target's credential nor its session.
    if source == Source::Target && matches!(advice, Action::Reauthenticate | Action::Reconnect) {
        Action::Stop
    } else {
        advice
    }
}
