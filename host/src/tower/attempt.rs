//! Sends a request once, and reads as much of the reply as the policy's plan asks for.

use std::error::Error;
use std::{io, iter};

use http::{HeaderMap, HeaderName, Request, Response};
use http_body::Frame;
use http_body_util::BodyExt;
use hyper_util::client::legacy::{self, connect};
use tokio::time::{Instant, timeout_at};
use tower::{BoxError, Service, ServiceExt};

use super::wire::{self, Held};
use super::{Body, Upstream};
use crate::{Call, Failure, Handling, Policy, Transport};

/// How far an attempt got. The call's `failure` describes it, but for the body.
pub(super) enum Ending {
    Unanswered,
    Pass(Response<Body>),
    Grpc(Response<Body>),
    Events(Response<Body>, u32),
    /// The reply has whatever is still unread.
    Held(Held, Response<Body>),
}

pub(super) async fn make(
    upstream: &mut Upstream,
    mut request: Request<Body>,
    policy: &Policy,
    call: &mut Call,
    deadline: Option<Instant>,
) -> Ending {
    let connection = connect::capture_connection(&mut request);
    let sent = within(deadline, async { upstream.ready().await?.call(request).await }).await;
    let reply = match sent {
        Some(Ok(reply)) => reply,
        failed => {
            // A layer below may have followed a redirect, and failed to connect only then.
            let never_connected = connection.connection_metadata().is_none();
            let how = failed.and_then(Result::err).map(|error| transport(&error, never_connected));
            call.failure = Failure { transport: how.or(Some(Transport::Timeout)), ..Failure::default() };
            return Ending::Unanswered;
        }
    };
    let (status, headers) = (Some(reply.status().into()), to_text(reply.headers()));
    call.failure = Failure { status, headers, ..Failure::default() };
    if wire::grpc::is_reply(status, &call.failure.headers) {
        return Ending::Grpc(reply);
    }
    match policy.plan(call) {
        Handling::Pass => Ending::Pass(reply),
        Handling::Events(limit) => Ending::Events(reply, limit),
        Handling::Buffer(limit) => hold(reply, limit, &mut call.failure, deadline).await,
    }
}

async fn hold(mut reply: Response<Body>, limit: u32, failure: &mut Failure, deadline: Option<Instant>) -> Ending {
    let mut held = Held::new(&failure.headers, limit);
    let body = reply.body_mut();
    let reading = async {
        while !held.is_full() {
            match body.frame().await.transpose()?.map(Frame::into_data) {
                Some(Ok(data)) => held.push(data),
                last => {
                    let trailers = last.and_then(|frame| frame.err()?.into_trailers().ok());
                    failure.headers.extend(trailers.iter().flat_map(to_text));
                    *body = Body::whole("", trailers);
                    break;
                }
            }
        }
        Ok(())
    };
    failure.transport = match within(deadline, reading).await {
        Some(read) => read.err().map(|error| transport(&error, false)),
        None => Some(Transport::Timeout),
    };
    Ending::Held(held, reply)
}

/// What an error proves. Only hyper's connect error proves that nothing was sent.
pub(super) fn transport(error: &BoxError, never_connected: bool) -> Transport {
    let causes = || iter::successors(Some(&**error as &(dyn Error + 'static)), |&cause| cause_of(cause));
    let has_kind = |kind| causes().filter_map(<dyn Error>::downcast_ref::<io::Error>).any(|io| io.kind() == kind);
    if never_connected && causes().filter_map(<dyn Error>::downcast_ref).any(legacy::Error::is_connect) {
        // rustls reports a failed handshake so.
        if has_kind(io::ErrorKind::InvalidData) { Transport::Tls } else { Transport::Connect }
    } else if has_kind(io::ErrorKind::TimedOut) || causes().any(<dyn Error>::is::<tower::timeout::error::Elapsed>) {
        Transport::Timeout
    } else {
        Transport::Reset
    }
}

/// `io::Error::source` skips the error that it wraps.
fn cause_of<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    error.downcast_ref::<io::Error>().map_or_else(|| error.source(), |io| Some(io.get_ref()?))
}

/// `None` if the deadline comes first.
pub(super) async fn within<T>(deadline: Option<Instant>, work: impl Future<Output = T>) -> Option<T> {
    match deadline {
        Some(at) => timeout_at(at, work).await.ok(),
        None => Some(work.await),
    }
}

pub(super) fn to_text(headers: &HeaderMap) -> Vec<(String, String)> {
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    headers.iter().map(|(name, value)| (name.as_str().to_owned(), text(value.as_bytes()))).collect()
}

pub(super) fn from_text(headers: Vec<(String, String)>) -> HeaderMap {
    headers.into_iter().filter_map(|(name, value)| HeaderName::try_from(name).ok().zip(value.try_into().ok())).collect()
}
