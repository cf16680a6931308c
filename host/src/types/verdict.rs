//! A policy's answer.

use wasmtime::component::{ComponentType, Lift, Lower};

use super::{Outcome, Source};

named_enum! {
    /// What went wrong.
    Code {
        /// The input was rejected.
        InvalidInput = "invalid-input" as "invalid_input",
        /// The credential is missing, wrong or expired.
        Unauthenticated = "unauthenticated" as "unauthenticated",
        /// The credential does not allow this.
        PermissionDenied = "permission-denied" as "permission_denied",
        /// What the call names does not exist.
        NotFound = "not-found" as "not_found",
        /// What the call names matches several things.
        AmbiguousReference = "ambiguous-reference" as "ambiguous_reference",
        /// The call clashes with the current state.
        Conflict = "conflict" as "conflict",
        /// A business refusal, such as a declined card.
        Declined = "declined" as "declined",
        /// A short-term throttle.
        RateLimited = "rate-limited" as "rate_limited",
        /// A plan, billing or daily cap.
        QuotaExhausted = "quota-exhausted" as "quota_exhausted",
        /// The upstream has no capacity at the moment.
        Overloaded = "overloaded" as "overloaded",
        /// The upstream could not be reached, or is down.
        Unavailable = "unavailable" as "unavailable",
        /// Time ran out.
        Timeout = "timeout" as "timeout",
        /// The call was cancelled.
        Cancelled = "cancelled" as "cancelled",
        /// The MCP session is gone.
        SessionExpired = "session-expired" as "session_expired",
        /// The result is too large to return.
        OutputTooLarge = "output-too-large" as "output_too_large",
        /// The result could not be encoded, or breaks its schema.
        InvalidOutput = "invalid-output" as "invalid_output",
        /// The upstream does not offer this operation.
        Unsupported = "unsupported" as "unsupported",
        /// A message broke the protocol.
        ProtocolError = "protocol-error" as "protocol_error",
        /// The tool failed, and no better class fits.
        ToolFailed = "tool-failed" as "tool_failed",
        /// A fault inside the upstream or the gateway.
        Internal = "internal" as "internal",
    }
}

named_enum! {
    /// What the caller is advised to do.
    Action {
        /// Send the same request again.
        Retry = "retry" as "retry",
        /// Send it again with the same idempotency key.
        RetrySameKey = "retry-same-key" as "retry_same_key",
        /// Look whether it landed before sending it again.
        VerifyFirst = "verify-first" as "verify_first",
        /// Change the request.
        FixRequest = "fix-request" as "fix_request",
        /// Get a new credential.
        Reauthenticate = "reauthenticate" as "reauthenticate",
        /// Open a new MCP session.
        Reconnect = "reconnect" as "reconnect",
        /// Nothing that the caller can send will help.
        Stop = "stop" as "stop",
    }
}

/// A failure in normal form, safe to show this caller.
#[derive(Clone, Debug, PartialEq, Eq, ComponentType, Lift, Lower)]
#[component(record)]
pub struct Envelope {
    /// What went wrong.
    pub code: Code,
    /// The same, as a sentence. Do not parse it.
    pub message: String,
    /// Whether the call took effect.
    pub outcome: Outcome,
    /// True when `action` is `retry` or `retry_same_key`.
    pub retryable: bool,
    /// The advice, so that it reaches the caller with the reply.
    pub action: Action,
    /// Who failed.
    pub source: Source,
    /// The id to quote in a report.
    #[component(name = "request-id")]
    pub request_id: Option<String>,
    /// The upstream's own code.
    #[component(name = "upstream-code")]
    pub upstream_code: Option<String>,
    /// The wait that the upstream stated, without jitter.
    #[component(name = "retry-after-ms")]
    pub retry_after_ms: Option<u64>,
    /// A gateway has already retried as often as it may.
    #[component(name = "attempts-spent")]
    pub attempts_spent: bool,
    /// Instructions that an agent can follow.
    #[component(name = "next-steps")]
    pub next_steps: Vec<String>,
    /// An object of further facts. Field errors are under `fields`. JSON text.
    pub details: Option<String>,
}

/// Whether to send the call again.
#[derive(Clone, Debug, PartialEq, Eq, ComponentType, Lift, Lower)]
#[component(record)]
pub struct Retry {
    /// The advice.
    pub action: Action,
    /// What a retry loop obeys: send the same request again after `after_ms`, without asking.
    pub automatic: bool,
    /// How long to wait, jitter included. Set when `action` advises a resend, or a wait was stated.
    #[component(name = "after-ms")]
    pub after_ms: Option<u64>,
    /// Why, for people. Do not parse it.
    pub reason: String,
}

/// A place where something was hidden. It never holds the value.
#[derive(Clone, Debug, PartialEq, Eq, ComponentType, Lift, Lower)]
#[component(record)]
pub struct Redaction {
    /// Where: `message`, `details/fields/0/message`, `headers/www-authenticate`, `body`.
    pub at: String,
    /// What: `credential`, `trace`, `path`, `address`, `host`, `account`, `sql` or `personal`.
    pub kind: String,
    /// The rule that found it.
    pub rule: String,
}

/// The reply to send on.
#[derive(Clone, Debug, PartialEq, Eq, ComponentType, Lift, Lower)]
#[component(record)]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// All of its headers but `Content-Length`, in lower case.
    pub headers: Vec<(String, String)>,
    /// The body: one framed event when the context says `delivered`.
    pub body: String,
}

/// What made a verdict.
#[derive(Clone, Debug, PartialEq, Eq, ComponentType, Lift, Lower)]
#[component(record)]
pub struct DecidedBy {
    /// The policy's name.
    pub policy: String,
    /// The policy's digest, as `sha256:` and hex digits.
    pub digest: String,
    /// The rule that chose the code.
    pub rule: Option<String>,
}

/// A policy's answer.
#[derive(Clone, Debug, PartialEq, Eq, ComponentType, Lift, Lower)]
#[component(record)]
pub struct Verdict {
    /// False for a real success, which has no `envelope` and no `retry`.
    pub failed: bool,
    /// The failure in normal form.
    pub envelope: Option<Envelope>,
    /// Whether to send the call again.
    pub retry: Option<Retry>,
    /// Where something was hidden.
    pub redactions: Vec<Redaction>,
    /// The reply to send on. Always there for a failure. Absent: forward the original untouched.
    pub response: Option<Response>,
    /// What made this verdict.
    #[component(name = "decided-by")]
    pub decided_by: DecidedBy,
    /// The reply came from a mock, and proves nothing.
    pub mock: bool,
    /// The body was past a limit, and is forwarded unread.
    pub uninspected: bool,
    /// For the operator's log: the upstream's own words, without credentials and personal data.
    pub audit: Option<String>,
    /// None are defined yet.
    pub extensions: Vec<(String, String)>,
}
