//! One request, from its arrival through every attempt to the caller's reply.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use http::header::ACCEPT_ENCODING;
use http::request::Parts;
use http::{HeaderName, HeaderValue, Request, Response, StatusCode};
use http_body::Body as _;
use http_body_util::BodyExt;
use tokio::time::Instant;

use super::attempt::{self, Ending, from_text, to_text, within};
use super::{Body, Deadline, EnforceLayer, Tenant, Upstream, grpc, stream, wire};
use crate::{Call, Context, Failure, Policy, Source, Verdict};

pub(super) struct Exchange {
    settings: Arc<EnforceLayer>,
    /// Kept for the whole request, so that a swap does not fall between its plan and its verdict.
    policy: Policy,
    head: Parts,
    call: Call,
    deadline: Option<Instant>,
}

impl Exchange {
    pub(super) fn new(settings: Arc<EnforceLayer>, mut head: Parts) -> Self {
        let policy = match head.extensions.get() {
            Some(Tenant(tenant)) => settings.tenants.get(tenant),
            None => settings.tenants.default_policy(),
        };
        let asked = head.extensions.get().map(|&Deadline(at)| Instant::from_std(at));
        let allowed = settings.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let mut context = head.extensions.get::<Context>().cloned().unwrap_or_default();
        context.method.get_or_insert_with(|| head.method.to_string());
        if let Some(accepted) = head.headers.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok())
            && let Some(Ok(readable)) = wire::readable_codings(accepted).map(HeaderValue::try_from)
        {
            head.headers.insert(ACCEPT_ENCODING, readable);
        }
        let deadline = asked.into_iter().chain(allowed).min();
        Self { settings, policy, head, call: Call { context, ..Call::default() }, deadline }
    }

    pub(super) async fn run(mut self, body: Body, mut upstream: Upstream) -> Response<Body> {
        let mut body = match self.read_request(body).await {
            Ok(body) => body,
            Err(status) => {
                self.call.failure =
                    Failure { status: Some(status.into()), source: Source::Gateway, ..Failure::default() };
                return reply(self.policy.decide(&self.call), bare(status));
            }
        };
        self.settings.budget.deposit();
        let mut number = 1;
        loop {
            let spare = body.replay();
            self.call.context.attempt = spare.is_some().then_some(number);
            let request = Request::from_parts(self.head.clone(), body);
            let ending = attempt::make(&mut upstream, request, &self.policy, &mut self.call, self.deadline).await;
            let decide = |call: &mut Call| decide(&self.policy, &self.settings, self.deadline, call);
            let (verdict, original) = match ending {
                Ending::Pass(reply) => return reply,
                Ending::Grpc(reply) => return grpc::inspect(reply, self.policy, self.call),
                Ending::Events(reply, limit) => return stream::inspect(reply, self.policy, self.call, limit),
                Ending::Unanswered => (decide(&mut self.call), bare(StatusCode::BAD_GATEWAY)),
                Ending::Held(mut held, original) => {
                    (held.judge(&mut self.call, decide), original.map(|unread| unread.after(held.into_raw())))
                }
            };
            let (Some(wait), Some(spare)) = (resend_after(&verdict), spare) else { return reply(verdict, original) };
            drop(original);
            tokio::time::sleep(wait).await;
            self.call.context.earlier_outcome = verdict.envelope.map(|envelope| envelope.outcome);
            (body, number) = (spare, number + 1);
        }
    }

    /// Keeps a body that is small enough to resend, and tells the policy about the request.
    async fn read_request(&mut self, body: Body) -> Result<Body, StatusCode> {
        let (context, headers) = (&mut self.call.context, to_text(&self.head.headers));
        wire::request::describe_credentials(context, &headers, self.head.uri.query().unwrap_or_default());
        wire::request::describe_key(context, &headers, self.settings.key_header.as_ref().map(HeaderName::as_str));
        let marked = self.head.headers.values().zip(&headers).filter(|(value, _)| value.is_sensitive());
        context.secrets.extend(marked.map(|(_, (name, value))| wire::credentials::as_secret(name, value)));
        let length = if body.is_end_stream() { Some(0) } else { body.size_hint().upper() };
        if length.is_none_or(|length| length > self.settings.replay_limit as u64) {
            return Ok(body);
        }
        let whole = within(self.deadline, body.collect()).await.ok_or(StatusCode::REQUEST_TIMEOUT)?;
        let whole = whole.map_err(|_| StatusCode::BAD_REQUEST)?;
        let (trailers, bytes) = (whole.trailers().cloned(), whole.to_bytes());
        wire::request::describe_body(context, &headers, &bytes);
        Ok(Body::whole(bytes, trailers))
    }
}

/// A verdict that asks for a resend has been paid for from the budget.
fn decide(policy: &Policy, settings: &EnforceLayer, deadline: Option<Instant>, call: &mut Call) -> Verdict {
    let millis = |time: Duration| time.as_millis().try_into().unwrap_or(u64::MAX);
    call.context.now_ms = SystemTime::UNIX_EPOCH.elapsed().ok().map(millis);
    call.context.remaining_ms = deadline.map(|at| millis(at - Instant::now()));
    call.context.seed = Some(fastrand::u64(..));
    let verdict = policy.decide(call);
    if resend_after(&verdict).is_none() || settings.budget.withdraw() {
        return verdict;
    }
    call.context.attempt = None;
    policy.decide(call)
}

fn resend_after(verdict: &Verdict) -> Option<Duration> {
    let retry = verdict.retry.as_ref().filter(|retry| retry.automatic)?;
    Some(Duration::from_millis(retry.after_ms.unwrap_or_default()))
}

/// The verdict's reply, or else the original.
fn reply(mut verdict: Verdict, original: Response<Body>) -> Response<Body> {
    let Some(crate::Response { status, headers, body }) = verdict.response.take() else { return original };
    let mut reply = bare(StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR));
    *reply.body_mut() = Body::whole(body, None);
    *reply.headers_mut() = from_text(headers);
    reply.extensions_mut().insert(verdict);
    reply
}

fn bare(status: StatusCode) -> Response<Body> {
    let mut reply = Response::default();
    *reply.status_mut() = status;
    reply
}
