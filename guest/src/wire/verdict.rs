//! Writes a verdict in its JSON form.

use std::collections::BinaryHeap;

use crate::Handling;
use crate::json::Writer;
use crate::names::Named;
use crate::types::{Envelope, Verdict};

/// The JSON form of a verdict, on one line.
pub fn print_verdict(verdict: &Verdict) -> String {
    let body = body_of(verdict);
    print_with_body(verdict, body, body.len() * 2)
}

/// The same with an empty `response.body`, then a line feed, then that body as it is.
pub fn print_verdict_split(verdict: &Verdict) -> String {
    let body = body_of(verdict);
    print_with_body(verdict, "", body.len()) + "\n" + body
}

fn body_of(verdict: &Verdict) -> &str {
    verdict.response.as_ref().map_or("", |response| &response.body)
}

fn print_with_body(verdict: &Verdict, body: &str, room_for_body: usize) -> String {
    let mut out = Writer::with_capacity(1024 + room_for_body);
    out.object(|out| {
        out.name("failed").boolean(verdict.failed);
        if let Some(envelope) = &verdict.envelope {
            write_envelope(out.name("envelope"), envelope);
        }
        if let Some(retry) = &verdict.retry {
            out.name("retry").object(|out| {
                out.name("action").string(retry.action.name()).name("automatic").boolean(retry.automatic);
                if let Some(after_ms) = retry.after_ms {
                    out.name("after_ms").number(after_ms);
                }
                out.name("reason").string(&retry.reason);
            });
        }
        out.name("redactions").array(&verdict.redactions, |out, it| {
            out.object(|out| {
                _ = out.name("at").string(&it.at).name("kind").string(&it.kind).name("rule").string(&it.rule)
            });
        });
        if let Some(response) = &verdict.response {
            out.name("response").object(|out| {
                write_headers(out.name("status").number(response.status).name("headers"), &response.headers);
                out.name("body").string(body);
            });
        }
        out.name("decided_by").object(|out| {
            let by = &verdict.decided_by;
            out.name("policy")
                .string(&by.policy)
                .name("digest")
                .string(&by.digest)
                .optional("rule", by.rule.as_deref());
        });
        out.name("mock").boolean(verdict.mock).name("uninspected").boolean(verdict.uninspected);
        out.optional("audit", verdict.audit.as_deref());
    });
    out.finish()
}

pub fn write_envelope(out: &mut Writer, envelope: &Envelope) {
    out.object(|out| {
        out.name("code").string(envelope.code.name()).name("message").string(&envelope.message);
        out.name("outcome").string(envelope.outcome.name()).name("retryable").boolean(envelope.retryable);
        out.name("action").string(envelope.action.name()).name("source").string(envelope.source.name());
        out.optional("request_id", envelope.request_id.as_deref());
        out.optional("upstream_code", envelope.upstream_code.as_deref());
        if let Some(wait) = envelope.retry_after_ms {
            out.name("retry_after_ms").number(wait);
        }
        out.name("attempts_spent").boolean(envelope.attempts_spent).name("next_steps").strings(&envelope.next_steps);
        if let Some(details) = &envelope.details {
            out.name("details").raw(details);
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
