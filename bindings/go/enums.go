package errwarden

// Transport is why no whole reply came.
type Transport string

// The values of [Transport].
const (
	// The name did not resolve. Nothing was sent.
	TransportDNS Transport = "dns"
	// No connection was made. Nothing was sent.
	TransportConnect Transport = "connect"
	// The TLS handshake failed. Nothing was sent.
	TransportTLS Transport = "tls"
	// Time ran out. The request may have been received.
	TransportTimeout Transport = "timeout"
	// The connection broke. The request may have been received.
	TransportReset Transport = "reset"
	// The caller gave up. The request may have been received.
	TransportCancelled Transport = "cancelled"
)

// Source is who failed.
type Source string

// The values of [Source].
const (
	// The one that the caller addressed.
	SourceServer Source = "server"
	// An API behind a tool, called with the gateway's credential.
	SourceTarget Source = "target"
	// The host itself refused.
	SourceGateway Source = "gateway"
)

// Outcome is whether a call took effect.
type Outcome string

// The values of [Outcome].
const (
	// It had no effect.
	OutcomeFailed Outcome = "failed"
	// It may have taken effect.
	OutcomeIndeterminate Outcome = "indeterminate"
	// It took effect, and reporting that failed.
	OutcomeSucceeded Outcome = "succeeded"
	// Data or effects came together with errors.
	OutcomePartial Outcome = "partial"
)

// Code is what went wrong.
type Code string

// The values of [Code].
const (
	// The input was rejected.
	CodeInvalidInput Code = "invalid_input"
	// The credential is missing, wrong or expired.
	CodeUnauthenticated Code = "unauthenticated"
	// The credential does not allow this.
	CodePermissionDenied Code = "permission_denied"
	// What the call names does not exist.
	CodeNotFound Code = "not_found"
	// What the call names matches several things.
	CodeAmbiguousReference Code = "ambiguous_reference"
	// The call clashes with the current state.
	CodeConflict Code = "conflict"
	// A business refusal, such as a declined card.
	CodeDeclined Code = "declined"
	// A short-term throttle.
	CodeRateLimited Code = "rate_limited"
	// A plan, billing or daily cap.
	CodeQuotaExhausted Code = "quota_exhausted"
	// The upstream has no capacity at the moment.
	CodeOverloaded Code = "overloaded"
	// The upstream could not be reached, or is down.
	CodeUnavailable Code = "unavailable"
	// Time ran out.
	CodeTimeout Code = "timeout"
	// The call was cancelled.
	CodeCancelled Code = "cancelled"
	// The MCP session is gone.
	CodeSessionExpired Code = "session_expired"
	// The result is too large to return.
	CodeOutputTooLarge Code = "output_too_large"
	// The result could not be encoded, or breaks its schema.
	CodeInvalidOutput Code = "invalid_output"
	// The upstream does not offer this operation.
	CodeUnsupported Code = "unsupported"
	// A message broke the protocol.
	CodeProtocolError Code = "protocol_error"
	// The tool failed, and no better class fits.
	CodeToolFailed Code = "tool_failed"
	// A fault inside the upstream or the gateway.
	CodeInternal Code = "internal"
)

// Action is what the caller is advised to do.
type Action string

// The values of [Action].
const (
	// Send the same request again.
	ActionRetry Action = "retry"
	// Send it again with the same idempotency key.
	ActionRetrySameKey Action = "retry_same_key"
	// Look whether it landed before sending it again.
	ActionVerifyFirst Action = "verify_first"
	// Change the request.
	ActionFixRequest Action = "fix_request"
	// Get a new credential.
	ActionReauthenticate Action = "reauthenticate"
	// Open a new MCP session.
	ActionReconnect Action = "reconnect"
	// Nothing that the caller can send will help.
	ActionStop Action = "stop"
)
