//! A layer that enforces verdicts on an HTTP service: a hyper client, an axum router, or a gateway made of either.
//!
//! ```
//! use errwarden::tower::{Body, EnforceLayer};
//! use errwarden::{Engine, Tenants};
//! use hyper_util::{client::legacy::Client, rt::TokioExecutor};
//! use std::time::Duration;
//!
//! let tenants = Tenants::new(Engine::new()?.shipped("default")?);
//! let client = tower::ServiceBuilder::new()
//!     .layer(EnforceLayer::new(tenants).timeout(Duration::from_secs(10)))
//!     .service(Client::builder(TokioExecutor::new()).build_http::<Body>());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The layer reads three request extensions: a [`Tenant`], a [`Deadline`], and a [`Context`](crate::Context) with
//! whatever else the gateway vouches for, such as roles and tool hints. A reply that it replaces has the
//! [`Verdict`](crate::Verdict) among its extensions.

mod attempt;
mod body;
mod exchange;
mod grpc;
mod stream;
mod wire;

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::task::{self, Poll};
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{HeaderName, Request, Response};
use tower::retry::budget::{Budget, TpsBudget};
use tower::util::BoxService;
use tower::{BoxError, Layer, Service, ServiceExt};

pub use self::body::Body;
use self::exchange::Exchange;
use crate::{Tenants, types};

/// The service under the layer, with its types erased.
type Upstream = BoxService<Request<Body>, Response<Body>, BoxError>;

/// A request extension: whose policy applies. Without it the default does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tenant(pub String);

/// A request extension: when the caller stops waiting. The earlier of it and [`EnforceLayer::timeout`] applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deadline(pub Instant);

/// Makes [`Enforce`] services, which share one retry budget.
#[derive(Clone)]
pub struct EnforceLayer {
    tenants: Tenants,
    timeout: Option<Duration>,
    key_header: Option<HeaderName>,
    replay_limit: usize,
    budget: Arc<dyn Budget + Send + Sync>,
}

impl EnforceLayer {
    /// A layer that asks these tenants' policies.
    pub fn new(tenants: Tenants) -> Self {
        Self { tenants, timeout: None, key_header: None, replay_limit: 1 << 20, budget: Arc::new(TpsBudget::default()) }
    }

    /// Bounds all attempts at a request together, until its reply starts to flow to the caller. There is no default.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Declares that the upstream honours the idempotency key in this header, so that a write with one may be resent.
    pub fn honours_key(self, header: HeaderName) -> Self {
        Self { key_header: Some(header), ..self }
    }

    /// The largest request body to keep for a resend: 1 MiB by default. A larger one, or one of unknown length,
    /// streams through and is sent once.
    pub fn replay_limit(self, bytes: usize) -> Self {
        Self { replay_limit: bytes, ..self }
    }

    /// Limits resends across requests. The default allows 10 a second, and a fifth of the traffic on top.
    pub fn budget(self, budget: impl Budget + Send + Sync + 'static) -> Self {
        Self { budget: Arc::new(budget), ..self }
    }
}

impl fmt::Debug for EnforceLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EnforceLayer").field("timeout", &self.timeout).finish_non_exhaustive()
    }
}

impl<S> Layer<S> for EnforceLayer {
    type Service = Enforce<S>;

    fn layer(&self, inner: S) -> Enforce<S> {
        Enforce { inner, settings: Arc::new(self.clone()) }
    }
}

/// Sends each request to the inner service, resends it while the verdict says so, and answers as the verdict says.
///
/// It never fails, since an error of the inner service becomes a reply too. It is always ready: each attempt waits for
/// the inner service, within the deadline.
#[derive(Clone, Debug)]
pub struct Enforce<S> {
    inner: S,
    settings: Arc<EnforceLayer>,
}

impl<S, In, Out> Service<Request<In>> for Enforce<S>
where
    S: Service<Request<Body>, Response = Response<Out>, Error: Into<BoxError>, Future: Send> + Clone + Send + 'static,
    In: http_body::Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
    Out: http_body::Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, _: &mut task::Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<In>) -> Self::Future {
        let upstream = self.inner.clone().map_response(|reply: Response<Out>| reply.map(Body::new));
        let upstream = Upstream::new(upstream.map_err(Into::into));
        let (head, body) = request.map(Body::new).into_parts();
        let exchange = Exchange::new(Arc::clone(&self.settings), head);
        Box::pin(async move { Ok(exchange.run(body, upstream).await) })
    }
}
