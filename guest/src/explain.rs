//! Says how a verdict came about.

use crate::arena;
use crate::json::Writer;
use crate::judge::{Assessment, Case};
use crate::names::Named;
use crate::policy::Policy;
use crate::redact::{Clean, PRIVATE, Place, Scrubber};
use crate::types::{Call, Verdict};
use crate::wire::print_verdict;

impl Policy {
    /// The evidence found, each stage's step and the verdict, as JSON. It is for operators, like `audit`.
    pub fn explain(&self, call: &Call) -> String {
        arena::with(|arena| {
            let case = Case::new(self, call, arena);
            let mut assessment = case.evidence().map(|evidence| case.assess(evidence));
            let verdict = assessment.as_mut().map_or_else(|| case.success(), |it| case.failure(it));
            let mut scrubber = Scrubber::for_failure(self, &call.context, arena);
            let mut out = Writer::default();
            out.object(|out| {
                out.key("evidence").object(|out| {
                    for (name, text) in assessment.as_ref().map(|it| evidence(it, &mut scrubber)).unwrap_or_default() {
                        out.key(name).string(
                            scrubber.bounded_document(Place::Root(name), arena.alloc_str(&text), PRIVATE, 400).as_str(),
                        );
                    }
                });
                out.key("steps").array(steps(assessment.as_ref(), &verdict), |out, (stage, text)| {
                    out.object(|out| _ = out.key("stage").string(stage).key("text").string(&text));
                });
                out.key("verdict").raw(&print_verdict(&verdict));
            });
            out.finish()
        })
    }
}

fn evidence<'a>(
    Assessment { evidence, class, .. }: &Assessment<'a>,
    scrubber: &mut Scrubber<'a>,
) -> Vec<(&'static str, String)> {
    let joined = |texts: Vec<&str>| Some(texts.join(", ")).filter(|text| !text.is_empty());
    let wait = evidence.wait.map(|wait| wait.exact_ms().map_or("until a date".to_owned(), |ms| format!("{ms} ms")));
    [
        ("form", Some(evidence.form.name().to_owned())),
        ("dialect", class.upstream.map(str::to_owned)),
        ("status", evidence.status.map(|status| status.to_string())),
        (
            "codes",
            joined(evidence.codes.iter().filter_map(|code| scrubber.code(*code, PRIVATE)).map(Clean::as_str).collect()),
        ),
        ("message", evidence.message().map(str::to_owned)),
        ("fields", joined(evidence.fields.iter().map(|field| field.name).collect())),
        ("stated outcome", evidence.stated.outcome.map(|outcome| outcome.name().to_owned())),
        ("stated retryable", evidence.stated.retryable.map(|retryable| retryable.to_string())),
        ("stated wait", wait),
        ("request id", evidence.request_id().map(str::to_owned)),
    ]
    .into_iter()
    .filter_map(|(name, text)| Some((name, text?)))
    .collect()
}

fn steps(assessment: Option<&Assessment>, verdict: &Verdict) -> Vec<(&'static str, String)> {
    let mut steps = match assessment {
        None if verdict.failed => {
            vec![("read", "the call went well, but its result is far over the policy's limit".to_owned())]
        }
        None if verdict.uninspected => vec![("read", "the body is past a limit, and is forwarded unread".to_owned())],
        None => vec![("read", "neither the status nor the structure reports a failure".to_owned())],
        Some(Assessment { class, facts, decision, .. }) => {
            let (lasting, keyed) = (
                if facts.is_transient { "transient" } else { "not transient" },
                if facts.is_keyed { "with" } else { "without" },
            );
            let resent = if decision.automatic { "resent automatically" } else { "not resent automatically" };
            vec![
                ("classify", format!("the rule `{}` gives `{}`, {lasting}", class.rule, class.code.name())),
                ("decide", format!("the call's effect is `{}`, {keyed} an idempotency key", facts.effect.name())),
                ("decide", format!("the outcome is `{}`: {}", decision.outcome.name(), decision.why_outcome)),
                (
                    "decide",
                    format!(
                        "the advice is `{}`, and the call is {resent}: {}",
                        decision.action.name(),
                        decision.why_retry
                    ),
                ),
            ]
        }
    };
    steps.extend(
        verdict
            .redactions
            .iter()
            .map(|it| ("redact", format!("the rule `{}` hid text of the kind `{}` in {}", it.rule, it.kind, it.at))),
    );
    steps
}
