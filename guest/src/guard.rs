//! Holds a custom component's verdict to the rules that no policy can loosen.

use errwarden_sensitive::Kinds;

use crate::decide::{self, Automatic, Facts, Proof, Schedule};
use crate::judge::{Assessment, Case};
use crate::policy::Policy;
use crate::read::{Evidence, Form, Site};
use crate::redact::{CREDENTIALS, PRIVATE, Place, Reach, Scrubber};
use crate::render::{self, is_header_name, is_header_value};
use crate::types::{Call, Code, Envelope, Outcome, Response, Retry, Verdict};
use crate::{arena, closed, json};

/// No policy resends more often than this, so that a retry loop ends.
const LOOSEST: Schedule = Schedule {
    attempts: 20,
    backoff_ms: 0,
    max_backoff_ms: 0,
    max_wait_ms: u64::MAX,
    automatic: Automatic::RefusedWrites,
};

impl Policy {
    /// Checks `verdict` against the proof that this policy's facts give, and takes credentials out of it.
    ///
    /// # Errors
    /// The [`closed`] verdict, if it breaks a rule or makes no sense.
    #[expect(clippy::result_large_err, reason = "both sides are verdicts")]
    pub fn guard(&self, call: &Call, mut verdict: Verdict, digest: &str) -> Result<Verdict, Verdict> {
        verdict.decided_by.digest = self.digest().to_owned();
        verdict.mock = call.failure.mock;
        let guarded = arena::with(|arena| {
            let case = Case::new(self, call, arena);
            let found = case.evidence();
            let has_failed = found.is_some();
            let mut assessment = case.assess(
                found.unwrap_or_else(|| Evidence::gather(&case.reply, Site { form: Form::Garbled, json: None })),
            );
            let own = if has_failed { case.failure(&mut assessment) } else { case.success() };
            if verdict == own { Some(verdict) } else { amended(&case, &assessment, own, &verdict) }
        });
        let mut verdict = guarded.ok_or_else(|| closed(call, self.name(), digest))?;
        verdict.decided_by.digest = digest.to_owned();
        Ok(verdict)
    }
}

fn amended<'a>(case: &Case<'a>, assessment: &Assessment, own: Verdict, verdict: &Verdict) -> Option<Verdict> {
    let is_sound = match (verdict.failed, &verdict.envelope, &verdict.retry, &verdict.response) {
        (true, Some(envelope), Some(retry), Some(_)) => {
            is_coherent(envelope, retry) && is_safe(assessment, envelope, retry)
        }
        (false, None, None, _) => true,
        _ => false,
    };
    (is_sound && verdict.response.as_ref().is_none_or(is_sendable)).then_some(())?;

    let (reply, mut verdict) = (&case.reply, verdict.clone());
    let mut scrubber = Scrubber::for_failure(case.policy, &reply.call.context, reply.arena);
    let mut scrub = |at, text: &mut String, hidden| {
        let reach = if hidden == Kinds::NONE { Reach::Nothing } else { Reach::All };
        *text = scrubber.document(Place::Root(at), reply.arena.alloc_str(text), reach, hidden).as_str().to_owned();
    };
    if let Some(it) = &mut verdict.envelope {
        let optional = [&mut it.request_id, &mut it.upstream_code, &mut it.details].into_iter().flatten();
        optional
            .chain([&mut it.message])
            .chain(&mut it.next_steps)
            .for_each(|text| scrub("envelope", text, CREDENTIALS));
    }
    if let Some(it) = verdict.response.as_mut().filter(|it| Some(&**it) != own.response.as_ref()) {
        let hidden = if verdict.failed || own.failed { CREDENTIALS } else { Kinds::NONE };
        it.headers
            .iter_mut()
            .flat_map(|(name, value)| [name, value])
            .chain([&mut it.body])
            .for_each(|text| scrub("response", text, hidden));
        it.headers
            .retain(|(name, _)| is_header_name(name) && (hidden == Kinds::NONE || !render::is_credential_header(name)));
    }
    let by = &mut verdict.decided_by;
    let labels = verdict.redactions.iter_mut().flat_map(|it| [&mut it.at, &mut it.kind, &mut it.rule]);
    let labels = labels.chain(verdict.extensions.iter_mut().flat_map(|(name, value)| [name, value]));
    let labels =
        labels.chain([&mut by.policy]).chain(&mut by.rule).chain(verdict.retry.as_mut().map(|it| &mut it.reason));
    labels.for_each(|text| scrub("verdict", text, CREDENTIALS));
    verdict.audit.iter_mut().for_each(|text| scrub("audit", text, PRIVATE));

    // Calling a failure a success does not let its credentials through.
    if verdict.response.is_none() {
        verdict.response =
            if own.failed { Some(render::monitored(reply, &mut scrubber, Reach::All)?) } else { own.response };
    }
    verdict.redactions.extend(scrubber.take_redactions());
    Some(verdict)
}

fn is_coherent(envelope: &Envelope, retry: &Retry) -> bool {
    envelope.action == retry.action
        && envelope.retryable == retry.action.is_resend()
        && (envelope.retryable || !retry.automatic)
        && envelope.details.as_deref().is_none_or(|details| {
            details.starts_with('{') && json::is_valid(details) && !details.contains(['\n', '\r'])
        })
}

fn is_sendable(response: &Response) -> bool {
    (200..600).contains(&response.status)
        && response.headers.iter().all(|(name, value)| is_header_name(name) && is_header_value(value))
}

/// Rules 1 to 4, by asking the one decision what the component's own claim would allow.
fn is_safe(Assessment { facts, decision, .. }: &Assessment, envelope: &Envelope, retry: &Retry) -> bool {
    let is_lowered = envelope.outcome == Outcome::Failed && decision.outcome != Outcome::Failed;
    let is_mock_success = facts.is_mock && envelope.outcome == Outcome::Succeeded;
    let stated_ms = facts.wait.map_or(0, |wait| wait.ms);
    let allowed = decide::decide(&Facts {
        is_cancelled: facts.is_cancelled || envelope.code == Code::Cancelled,
        is_transient: true,
        is_vetoed: false,
        proof: facts.proof.filter(|proof| *proof != Proof::Lasting),
        doubt: facts.doubt.or_graver(envelope.outcome),
        schedule: LOOSEST,
        ..*facts
    });
    let resends_safely = allowed.action == retry.action
        && (allowed.automatic || !retry.automatic)
        && retry.after_ms.unwrap_or(0) >= stated_ms
        && envelope.retry_after_ms.is_none_or(|wait| wait >= stated_ms);
    !is_lowered && !is_mock_success && (resends_safely || !retry.action.is_resend())
}
