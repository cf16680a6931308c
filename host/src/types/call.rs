//! The question put to a policy.

use std::borrow::Cow;
use std::fmt;

use wasmtime::component::{ComponentType, Lift, Lower};

use super::BODY_LIMIT;

named_enum! {
    /// Why no whole reply came.
    Transport {
        /// The name did not resolve. Nothing was sent.
        Dns = "dns" as "dns",
        /// No connection was made. Nothing was sent.
        Connect = "connect" as "connect",
        /// The TLS handshake failed. Nothing was sent.
        Tls = "tls" as "tls",
        /// Time ran out. The request may have been received.
        Timeout = "timeout" as "timeout",
        /// The connection broke. The request may have been received.
        Reset = "reset" as "reset",
        /// The caller gave up. The request may have been received.
        Cancelled = "cancelled" as "cancelled",
    }
}

named_enum! {
    /// Who failed.
    #[derive(Default)]
    Source {
        /// The one that the caller addressed.
        #[default]
        Server = "server" as "server",
        /// An API behind a tool, called with the gateway's credential.
        Target = "target" as "target",
        /// The host itself refused.
        Gateway = "gateway" as "gateway",
    }
}

/// What the tool's own code threw.
#[derive(Clone, Debug, Default, PartialEq, Eq, ComponentType, Lift, Lower)]
#[component(record)]
pub struct Exception {
    /// The name of its class, qualified or not.
    #[component(name = "type")]
    pub type_name: String,
    /// Its message.
    pub message: String,
    /// Its stack trace, which is read for causes and never shown to a caller.
    pub stack: String,
    /// The message was written for the caller.
    pub public: bool,
}

/// How one upstream call ended. It may turn out to be a success.
#[derive(Clone, Debug, Default, PartialEq, Eq, ComponentType, Lift, Lower)]
#[component(record)]
pub struct Failure {
    /// The HTTP status. Absent for a bare JSON-RPC message, as over stdio.
    pub status: Option<u16>,
    /// The reply's headers, trailers included.
    pub headers: Vec<(String, String)>,
    /// The decompressed body, or one event of a stream. No more than 16 MiB and one byte is looked at.
    pub body: Vec<u8>,
    /// Set when no whole reply came.
    pub transport: Option<Transport>,
    /// Set when the tool's own code threw.
    pub exception: Option<Exception>,
    /// Who failed.
    pub source: Source,
    /// The reply came from a mock.
    pub mock: bool,
}

/// An MCP tool, with the hints that the host vouches for. An absent hint is not guessed.
#[derive(Clone, Debug, Default, PartialEq, Eq, ComponentType, Lift, Lower)]
#[component(record)]
pub struct Tool {
    /// The tool's name.
    pub name: Option<String>,
    /// It changes nothing.
    #[component(name = "read-only-hint")]
    pub read_only_hint: Option<bool>,
    /// Repeating it with the same arguments adds no effect.
    #[component(name = "idempotent-hint")]
    pub idempotent_hint: Option<bool>,
    /// It may destroy data.
    #[component(name = "destructive-hint")]
    pub destructive_hint: Option<bool>,
    /// It declares an `outputSchema`.
    #[component(name = "has-output-schema")]
    pub has_output_schema: Option<bool>,
}

/// The JSON-RPC request of a caller that speaks MCP.
#[derive(Clone, Debug, Default, PartialEq, Eq, ComponentType, Lift, Lower)]
#[component(record)]
pub struct Rpc {
    /// The request's id, which the reply repeats. JSON text.
    pub id: Option<String>,
    /// The method. Absent means `tools/call`.
    pub method: Option<String>,
    /// The MCP revision in use, such as `2025-11-25`.
    #[component(name = "protocol-version")]
    pub protocol_version: Option<String>,
    /// A session id was sent.
    pub session: bool,
}

named_enum! {
    /// Whether a call took effect.
    Outcome {
        /// It had no effect.
        Failed = "failed" as "failed",
        /// It may have taken effect.
        Indeterminate = "indeterminate" as "indeterminate",
        /// It took effect, and reporting that failed.
        Succeeded = "succeeded" as "succeeded",
        /// Data or effects came together with errors.
        Partial = "partial" as "partial",
    }
}

/// What the host knows about the call. Whatever is absent takes its safest meaning.
#[derive(Clone, Default, PartialEq, Eq, ComponentType, Lift, Lower)]
#[component(record)]
pub struct Context {
    /// The tool that was called.
    pub tool: Option<Tool>,
    /// The HTTP method of the upstream request. The tool's hints outrank it.
    pub method: Option<String>,
    /// The request carried this key, and the host knows that the upstream honours it.
    #[component(name = "idempotency-key")]
    pub idempotency_key: Option<String>,
    /// The tool made no other request than the one to this target.
    #[component(name = "only-request")]
    pub only_request: bool,
    /// The caller's roles.
    pub roles: Vec<String>,
    /// What the caller sent. JSON text.
    pub arguments: Option<String>,
    /// Set when the caller speaks MCP. Implied when the body is a JSON-RPC reply.
    pub rpc: Option<Rpc>,
    /// The dialect that the upstream speaks. Recognized from the reply when absent.
    pub upstream: Option<String>,
    /// 1 for the first try. Without it nothing is resent automatically.
    pub attempt: Option<u32>,
    /// The previous verdict's outcome, on later tries.
    #[component(name = "earlier-outcome")]
    pub earlier_outcome: Option<Outcome>,
    /// Time left before the caller's deadline.
    #[component(name = "remaining-ms")]
    pub remaining_ms: Option<u64>,
    /// Part of the reply has already reached the caller.
    pub delivered: bool,
    /// Unix time, since a policy has no clock. Without it the `Date` header serves.
    #[component(name = "now-ms")]
    pub now_ms: Option<u64>,
    /// Chooses the jitter, since a policy has no randomness.
    pub seed: Option<u64>,
    /// Used when the upstream gives none.
    #[component(name = "request-id")]
    pub request_id: Option<String>,
    /// Literal values to hide, also where they appear encoded.
    pub secrets: Vec<String>,
    /// Asks for the verdict's `audit`.
    pub audit: bool,
}

/// The question put to a policy.
#[derive(Clone, Debug, Default, PartialEq, Eq, ComponentType, Lift, Lower)]
#[component(record)]
pub struct Call {
    /// How the upstream call ended.
    pub failure: Failure,
    /// What the host knows about it.
    pub context: Context,
    /// None are defined yet.
    pub extensions: Vec<(String, String)>,
}

/// Leaves out `secrets` and `arguments`, which may hold passwords.
impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("tool", &self.tool)
            .field("method", &self.method)
            .field("idempotency_key", &self.idempotency_key)
            .field("only_request", &self.only_request)
            .field("roles", &self.roles)
            .field("rpc", &self.rpc)
            .field("upstream", &self.upstream)
            .field("attempt", &self.attempt)
            .field("earlier_outcome", &self.earlier_outcome)
            .field("remaining_ms", &self.remaining_ms)
            .field("delivered", &self.delivered)
            .field("now_ms", &self.now_ms)
            .field("seed", &self.seed)
            .field("request_id", &self.request_id)
            .field("audit", &self.audit)
            .finish_non_exhaustive()
    }
}

impl Call {
    /// The call without the part of its body that no policy reads.
    pub(crate) fn clipped(&self) -> Cow<'_, Self> {
        let Failure { headers, body, exception, .. } = &self.failure;
        let kept = clip(body);
        if kept.len() == body.len() {
            return Cow::Borrowed(self);
        }
        let failure =
            Failure { headers: headers.clone(), body: kept.to_vec(), exception: exception.clone(), ..self.failure };
        Cow::Owned(Self { failure, context: self.context.clone(), extensions: self.extensions.clone() })
    }

    /// Only what says who is asking, and for what: small enough for any instance.
    pub(crate) fn bare(&self) -> Self {
        let Context { tool, method, rpc, delivered, .. } = &self.context;
        let (tool, method, rpc) = (tool.clone(), method.clone(), rpc.clone());
        let context = Context { tool, method, rpc, delivered: *delivered, ..Context::default() };
        Self { context, ..Self::default() }
    }

    /// The bytes in the parts that can be large.
    pub(crate) fn size(&self) -> usize {
        let Self { failure, context, .. } = self;
        let headers: usize = failure.headers.iter().map(|(name, value)| name.len() + value.len()).sum();
        let exception = failure.exception.as_ref().map_or(0, |thrown| thrown.message.len() + thrown.stack.len());
        failure.body.len() + headers + exception + context.arguments.as_ref().map_or(0, String::len)
    }
}

/// One byte past the limit is enough for a policy to see that a body is too large.
pub(crate) fn clip(body: &[u8]) -> &[u8] {
    &body[..body.len().min(BODY_LIMIT + 1)]
}
