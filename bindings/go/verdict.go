package errwarden

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"

	fastjson "github.com/segmentio/encoding/json"
)

// Verdict is a policy's answer.
type Verdict struct {
	// Failed is false for a real success, which has no Envelope and no Retry.
	Failed     bool        `json:"failed"`
	Envelope   *Envelope   `json:"envelope,omitempty"`
	Retry      *Retry      `json:"retry,omitempty"`
	Redactions []Redaction `json:"redactions"`
	// Response is always there for a failure. When it is nil, forward the original untouched.
	Response  *Response `json:"response,omitempty"`
	DecidedBy DecidedBy `json:"decided_by"`
	// Mock says that the reply came from a mock, and proves nothing.
	Mock bool `json:"mock"`
	// Uninspected says that the body was past a limit, and is forwarded unread.
	Uninspected bool `json:"uninspected"`
	// Audit is for the operator's log: the upstream's words, without credentials and personal data.
	Audit string `json:"audit,omitempty"`
}

// Envelope is a failure in normal form, safe to show this caller.
type Envelope struct {
	Code Code `json:"code"`
	// Message is for people and models. Do not parse it.
	Message string  `json:"message"`
	Outcome Outcome `json:"outcome"`
	// Retryable is true for [ActionRetry] and [ActionRetrySameKey].
	Retryable bool   `json:"retryable"`
	Action    Action `json:"action"`
	Source    Source `json:"source"`
	// RequestID is the id to quote in a report.
	RequestID string `json:"request_id,omitempty"`
	// UpstreamCode is the upstream's own code.
	UpstreamCode string `json:"upstream_code,omitempty"`
	// RetryAfterMs is the wait that the upstream stated, without jitter.
	RetryAfterMs *uint64 `json:"retry_after_ms,omitempty"`
	// AttemptsSpent says that a gateway has already retried as often as it may.
	AttemptsSpent bool `json:"attempts_spent"`
	// NextSteps are instructions that an agent can follow.
	NextSteps []string `json:"next_steps"`
	// Details is an object of further facts. Field errors are under "fields".
	Details json.RawMessage `json:"details,omitempty"`
}

// Retry says whether to send the call again.
type Retry struct {
	Action Action `json:"action"`
	// Automatic is what a retry loop obeys: send the same request again after AfterMs, without asking.
	Automatic bool `json:"automatic"`
	// AfterMs is how long to wait, jitter included.
	AfterMs uint64 `json:"after_ms,omitempty"`
	// Reason is for people. Do not parse it.
	Reason string `json:"reason"`
}

// Redaction is a place where something was hidden. It never holds the value.
type Redaction struct {
	// At is the place, such as "message" or "headers/www-authenticate".
	At string `json:"at"`
	// Kind is what was there, such as "credential" or "path".
	Kind string `json:"kind"`
	// Rule is the rule that found it.
	Rule string `json:"rule"`
}

// Response is the reply to send on.
type Response struct {
	Status int `json:"status"`
	// Headers is the complete set, but for Content-Length.
	Headers Headers `json:"headers"`
	// Body is one framed event when the call says Delivered.
	Body string `json:"body"`
}

// DecidedBy is what made a verdict.
type DecidedBy struct {
	Policy string `json:"policy"`
	Digest string `json:"digest"`
	// Rule is the rule that chose the code.
	Rule string `json:"rule,omitempty"`
}

// lastResort is the verdict for when the engine cannot even say that it failed.
//
//go:embed last-resort.json
var lastResort []byte

func lastResortVerdict() *Verdict {
	verdict, err := parseVerdict(lastResort)
	if err != nil {
		panic(err) // The file is part of this package.
	}
	return verdict
}

// parseVerdict keeps text, which must not change afterwards: the verdict's strings point into it.
func parseVerdict(text []byte) (*Verdict, error) {
	verdict := new(Verdict)
	if _, err := fastjson.Parse(text, verdict, fastjson.DontCopyString|fastjson.DontCopyNumber); err != nil {
		return nil, fmt.Errorf("errwarden: reading a verdict: %w", err)
	}
	return verdict, nil
}

// parseSplitVerdict reads a line of JSON, and the reply's body if that follows on the next.
func parseSplitVerdict(text []byte) (*Verdict, error) {
	line, body, isSplit := bytes.Cut(text, []byte("\n"))
	verdict, err := parseVerdict(line)
	if err == nil && isSplit && verdict.Response != nil {
		verdict.Response.Body = string(body)
	}
	return verdict, err
}
