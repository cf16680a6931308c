package errwarden

import (
	"encoding/json"
	"fmt"

	fastjson "github.com/segmentio/encoding/json"
)

// Call is the question put to a policy. Whatever is left out takes its safest meaning.
type Call struct {
	Failure Failure `json:"failure"`
	Context Context `json:"context"`
}

// Failure is how one upstream call ended. It may turn out to be a success.
type Failure struct {
	// Status is the HTTP status, or 0 for a bare JSON-RPC message, as over stdio.
	Status int `json:"status,omitempty"`
	// Headers are the reply's headers, trailers included.
	Headers Headers `json:"headers,omitempty"`
	// Body is the decompressed body, or one event of a stream.
	Body []byte `json:"body_base64,omitempty"`
	// Transport is set when no whole reply came.
	Transport Transport `json:"transport,omitempty"`
	// Exception is set when the tool's own code failed.
	Exception *Exception `json:"exception,omitempty"`
	// Source is who failed. It defaults to [SourceServer].
	Source Source `json:"source,omitempty"`
	// Mock says that the reply came from a mock.
	Mock bool `json:"mock,omitempty"`
}

// Exception is an error or panic of the tool's own code.
type Exception struct {
	Type    string `json:"type"`
	Message string `json:"message"`
	// Stack is read for causes, and never shown to a caller.
	Stack string `json:"stack,omitempty"`
	// Public says that the message was written for the caller.
	Public bool `json:"public,omitempty"`
}

// Context is what the host knows about the call.
type Context struct {
	Tool *Tool `json:"tool,omitempty"`
	// Method is the HTTP method of the upstream request. The tool's hints outrank it.
	Method string `json:"method,omitempty"`
	// IdempotencyKey is the key that the request carried, when the upstream is known to honour it.
	IdempotencyKey string `json:"idempotency_key,omitempty"`
	// OnlyRequest says that the tool made no other request than the one to this target.
	OnlyRequest bool `json:"only_request,omitempty"`
	// Roles are the caller's roles.
	Roles []string `json:"roles,omitempty"`
	// Arguments is what the caller sent.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// RPC is set when the caller speaks MCP. It is implied when the body is a JSON-RPC reply.
	RPC *RPC `json:"rpc,omitempty"`
	// Upstream names the dialect that the upstream speaks. It is recognized from the reply when empty.
	Upstream string `json:"upstream,omitempty"`
	// Attempt is 1 for the first try. Without it nothing is resent automatically.
	Attempt uint32 `json:"attempt,omitempty"`
	// EarlierOutcome is the previous verdict's outcome, on later tries.
	EarlierOutcome Outcome `json:"earlier_outcome,omitempty"`
	// RemainingMs is the time left before the caller's deadline.
	RemainingMs *uint64 `json:"remaining_ms,omitempty"`
	// Delivered says that part of the reply has already reached the caller.
	Delivered bool `json:"delivered,omitempty"`
	// NowMs is the Unix time, since a policy has no clock. Without it the Date header serves.
	NowMs *uint64 `json:"now_ms,omitempty"`
	// Seed chooses the jitter, since a policy has no randomness.
	Seed *uint64 `json:"seed,omitempty"`
	// RequestID is used when the upstream gives none.
	RequestID string `json:"request_id,omitempty"`
	// Secrets are literal values to hide, also where they appear encoded.
	Secrets []string `json:"secrets,omitempty"`
	// Audit asks for [Verdict.Audit].
	Audit bool `json:"audit,omitempty"`
}

// Tool is an MCP tool, with the hints that the host vouches for. A nil hint is not guessed.
type Tool struct {
	Name            string `json:"name,omitempty"`
	ReadOnlyHint    *bool  `json:"readOnlyHint,omitempty"`
	IdempotentHint  *bool  `json:"idempotentHint,omitempty"`
	DestructiveHint *bool  `json:"destructiveHint,omitempty"`
	HasOutputSchema *bool  `json:"hasOutputSchema,omitempty"`
}

// RPC is the JSON-RPC request of a caller that speaks MCP.
type RPC struct {
	// ID is the request's id, which the reply repeats.
	ID json.RawMessage `json:"id,omitempty"`
	// Method defaults to tools/call.
	Method string `json:"method,omitempty"`
	// ProtocolVersion is the MCP revision in use, such as 2025-11-25.
	ProtocolVersion string `json:"protocol_version,omitempty"`
	// Session says that a session id was sent.
	Session bool `json:"session,omitempty"`
}

// Headers converts to and from [net/http.Header]. The letter case of a name means nothing in a
// call, and a verdict uses lower case.
type Headers map[string][]string

// UnmarshalJSON reads an object whose values are strings or lists of strings.
func (h *Headers) UnmarshalJSON(data []byte) error {
	*h = Headers{}
	var name string
	tokens := fastjson.NewTokenizer(data)
	for tokens.Next() {
		switch {
		case tokens.IsKey:
			name = string(tokens.String())
		case tokens.Depth > 0 && tokens.Value.String():
			(*h)[name] = append((*h)[name], string(tokens.String()))
		case tokens.Delim == 0 && !tokens.Value.Null():
			return fmt.Errorf("errwarden: header %q is not a string or a list of strings", name)
		}
	}
	return tokens.Err
}
