//! A verdict to take in at a glance.

use std::collections::BTreeMap;

use super::{BAD, CAUTION, FAINT, GOOD, PLAIN, Page, STRONG, clipped};
use crate::verdict::{Envelope, Retry, Verdict};

const LABELS: usize = "request id".len();

/// In characters. `--json` has the rest.
const LONGEST_VALUE: usize = 600;

impl Page {
    pub fn verdict(&mut self, verdict: &Verdict) -> &mut Self {
        match (&verdict.envelope, &verdict.retry) {
            (Some(envelope), Some(retry)) => self.failure(envelope, retry),
            _ if verdict.uninspected => self.text(CAUTION, "uninspected").line(PLAIN, "  the body is past a limit"),
            _ => self.line(GOOD, "no failure"),
        };
        if verdict.mock {
            self.field("mock", LABELS, CAUTION, "the reply came from a mock, and proves nothing");
        }
        let mut hidden = BTreeMap::<_, Vec<_>>::new();
        for redaction in &verdict.redactions {
            hidden.entry(&redaction.kind).or_default().push(redaction.at.as_str());
        }
        let hidden = hidden.iter_mut().map(|(kind, places)| {
            places.dedup();
            format!("{kind} in {}", clipped(&places.join(", "), LONGEST_VALUE))
        });
        self.optional("hidden", Some(hidden.collect::<Vec<_>>().join("\n")));
        self.optional("audit", verdict.audit.as_ref());
        let reply = verdict.response.as_ref().map(|it| format!("status {}, {} bytes", it.status, it.body.len()));
        self.field("reply", LABELS, PLAIN, reply.as_deref().unwrap_or("the original, untouched"));
        let rule = verdict.decided_by.rule.as_ref().map(|rule| format!(", rule {rule}")).unwrap_or_default();
        self.field("policy", LABELS, FAINT, format_args!("{}{rule}", verdict.decided_by.policy))
    }

    fn failure(&mut self, envelope: &Envelope, retry: &Retry) -> &mut Self {
        self.line(BAD, &envelope.code).field("message", LABELS, PLAIN, &envelope.message);
        let (style, meaning) = match envelope.outcome.as_str() {
            "failed" => (STRONG, "it had no effect"),
            "succeeded" => (CAUTION, "it took effect"),
            "partial" => (CAUTION, "part of it worked"),
            _ => (CAUTION, "it may have taken effect"),
        };
        self.field("outcome", LABELS, style, format_args!("{}: {meaning}", envelope.outcome));
        let wait = retry.after_ms.map(|wait| format!(" after {wait} ms")).unwrap_or_default();
        let (style, how) = if retry.automatic { (GOOD, ", automatically") } else { (STRONG, "") };
        self.field("action", LABELS, style, format_args!("{}{wait}{how}", retry.action));
        self.optional("why", Some(&retry.reason));
        self.optional("next", Some(envelope.next_steps.join("\n")));
        self.optional("details", envelope.details.as_ref().map(|details| clipped(details.get(), LONGEST_VALUE)));
        self.optional("upstream", envelope.upstream_code.as_ref());
        self.optional("request id", envelope.request_id.as_ref())
    }

    fn optional(&mut self, label: &str, text: Option<impl AsRef<str>>) -> &mut Self {
        match text {
            Some(text) if !text.as_ref().is_empty() => self.field(label, LABELS, PLAIN, text.as_ref()),
            _ => self,
        }
    }
}
