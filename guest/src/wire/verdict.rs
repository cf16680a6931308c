//! Writes a verdict in its JSON form.

use std::collections::BinaryHeap;

use crate::Handling;
use crate::json::Writer;
use crate::names::Named;
use crate::types::{Envelope, Verdict};

/// The JSON form of a verdict, on one line.
pub fn print_verdict(verdict: &Verdict) -> String {
    let body_length = verdict.response.as_ref().map_or(0, |response| response.body.len());
    let mut out = Writer::with_capacity(1024 + body_length * 2);
    out.object(|out| {
        out.key("failed").boolean(verdict.failed);
        if let Some(envelope) = &verdict.envelope {
            write_envelope(out.key("envelope"), envelope);
        }
        if let Some(retry) = &verdict.retry {
            out.key("retry").object(|out| {
                out.key("action").string(retry.action.name()).key("automatic").boolean(retry.automatic);
                if let Some(after_ms) = retry.after_ms {
                    out.key("after_ms").number(after_ms);
                }
                out.key("reason").string(&retry.reason);
            });
        }
        out.key("redactions").array(&verdict.redactions, |out, it| {
            out.object(|out| {
                _ = out.key("at").string(&it.at).key("kind").string(&it.kind).key("rule").string(&it.rule)
            });
        });
        if let Some(response) = &verdict.response {
            out.key("response").object(|out| {
                write_headers(out.key("status").number(response.status).key("headers"), &response.headers);
                out.key("body").string(&response.body);
            });
        }
        out.key("decided_by").object(|out| {
            let by = &verdict.decided_by;
            out.key("policy").string(&by.policy).key("digest").string(&by.digest).optional("rule", by.rule.as_deref());
        });
        out.key("mock").boolean(verdict.mock).key("uninspected").boolean(verdict.uninspected);
        out.optional("audit", verdict.audit.as_deref());
    });
    out.finish()
}

pub fn write_envelope(out: &mut Writer, envelope: &Envelope) {
    out.object(|out| {
        out.key("code").string(envelope.code.name()).key("message").string(&envelope.message);
        out.key("outcome").string(envelope.outcome.name()).key("retryable").boolean(envelope.retryable);
        out.key("action").string(envelope.action.name()).key("source").string(envelope.source.name());
        out.optional("request_id", envelope.request_id.as_deref());
        out.optional("upstream_code", envelope.upstream_code.as_deref());
        if let Some(wait) = envelope.retry_after_ms {
            out.key("retry_after_ms").number(wait);
        }
        out.key("attempts_spent").boolean(envelope.attempts_spent).key("next_steps").strings(&envelope.next_steps);
        if let Some(details) = &envelope.details {
            out.key("details").raw(details);
        }
    });
}

/// A name that repeats gets a list, since `Set-Cookie` values cannot be joined.
fn write_headers(out: &mut Writer, headers: &[(String, String)]) {
    let numbered = headers.iter().enumerate().map(|(place, (name, value))| (name, place, value));
    let sorted = numbered.collect::<BinaryHeap<_>>().into_sorted_vec();
    out.object(|out| {
        for same_name in sorted.chunk_by(|one, other| one.0 == other.0) {
            match same_name {
                [(name, _, value)] => out.key(name).string(value),
                _ => out.key(same_name[0].0).strings(same_name.iter().map(|(_, _, value)| value)),
            };
        }
    });
}

/// The JSON form of a plan.
pub fn print_handling(handling: Handling) -> String {
    match handling {
        Handling::Pass => r#"{"handling":"pass"}"#.to_owned(),
        Handling::Buffer(limit) => format!(r#"{{"handling":"buffer","limit":{limit}}}"#),
        Handling::Events(limit) => format!(r#"{{"handling":"events","limit":{limit}}}"#),
    }
}
