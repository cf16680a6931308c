package errwarden

import (
	"bytes"

	fastjson "github.com/segmentio/encoding/json"
)

// maxBody is the engine's limit. One byte more is enough for it to know that a body is too large.
const maxBody = 16 << 20

// Policy is a loaded policy. It never changes, needs no closing, and is safe for concurrent use.
type Policy struct {
	engine *Engine
	id     policyID
	origin []byte
}

type policyID struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
}

// Name is the policy's name.
func (p *Policy) Name() string { return p.id.Name }

// Digest follows the policy's meaning: comments, spacing and line ends do not change it.
func (p *Policy) Digest() string { return p.id.Digest }

// Decide judges one call. A policy that breaks is no error: it fails closed, with an internal
// envelope, no retry and none of the upstream's text.
//
// The error is for a malformed call, such as Arguments that are not JSON. Even then there is a
// verdict, a closed one, so that a caller that is past the point of refusing has something to send.
func (p *Policy) Decide(call *Call) (*Verdict, error) {
	text, err := withoutBody(call)
	if err == nil {
		text, err = p.ask(func(in *instance) export { return in.decideSplit }, text, call.Failure.Body)
	}
	var verdict *Verdict
	if err == nil {
		verdict, err = parseSplitVerdict(text)
	}
	if err != nil {
		return lastResortVerdict(), err
	}
	return verdict, nil
}

// DecideJSON is Decide on the JSON forms. A body that is not nil stands for the call's
// failure.body, and spares escaping it. With an error there is no verdict.
func (p *Policy) DecideJSON(call, body []byte) ([]byte, error) {
	return p.ask(func(in *instance) export { return in.decide }, call, body)
}

// ask gives what the function answers, or the closed verdict if it traps.
func (p *Policy) ask(function func(*instance) export, call, body []byte) ([]byte, error) {
	body = body[:min(len(body), maxBody+1)]
	verdict, err := p.engine.run(func(in *instance) ([]byte, error) {
		handle, err := in.handleOf(p)
		if err != nil {
			return nil, err
		}
		return in.pushNumber(handle).pushBytes(call).pushOption(body).invoke(function(in))
	})
	if err == nil || isRefusal(err) {
		return verdict, err
	}
	p.report(err)
	return p.closed(call, body), nil
}

// closed is the verdict after a trap. The body may hold the caller's JSON-RPC id, but it may also
// be what did not fit in memory.
func (p *Policy) closed(call, body []byte) []byte {
	for _, body := range [][]byte{body, nil} {
		verdict, err := p.engine.run(func(in *instance) ([]byte, error) {
			in.pushBytes(call).pushOption(body).pushBytes([]byte(p.id.Name)).pushBytes([]byte(p.id.Digest))
			return in.invoke(in.closed)
		})
		if err == nil {
			return verdict
		}
	}
	return bytes.Clone(bytes.TrimSpace(lastResort))
}

func (p *Policy) report(err error) {
	p.engine.logger.Error("errwarden: failing closed", "policy", p.id.Name, "digest", p.id.Digest, "error", err)
}

// Handling is what to do with a body whose status and headers have arrived.
type Handling string

// The values of [Handling].
const (
	// Forward it as it comes, with no verdict.
	HandlingPass Handling = "pass"
	// Read up to one byte more than the limit, decompressed, and ask for a verdict.
	HandlingBuffer Handling = "buffer"
	// Ask for a verdict on each server-sent event. The limit bounds one event in the same way.
	HandlingEvents Handling = "events"
)

// Plan says whether a body needs reading, and how much of it.
type Plan struct {
	Handling Handling `json:"handling"`
	Limit    int      `json:"limit"`
}

// Plan looks at a call that has no body yet. When the policy breaks, or the error says that the
// call is malformed, the plan is to buffer, so that nothing passes without a verdict.
func (p *Policy) Plan(call *Call) (Plan, error) {
	cautious := Plan{Handling: HandlingBuffer, Limit: maxBody}
	text, err := withoutBody(call)
	if err != nil {
		return cautious, err
	}
	answer, err := p.engine.run(func(in *instance) ([]byte, error) {
		handle, err := in.handleOf(p)
		if err != nil {
			return nil, err
		}
		return in.pushNumber(handle).pushBytes(text).invoke(in.plan)
	})
	var plan Plan
	if err == nil {
		err = fastjson.Unmarshal(answer, &plan)
	}
	if err == nil {
		return plan, nil
	}
	if isRefusal(err) {
		return cautious, err
	}
	p.report(err)
	return cautious, nil
}

// withoutBody gives the JSON form of a call whose body travels apart.
func withoutBody(call *Call) ([]byte, error) {
	head := *call
	head.Failure.Body = nil
	// Sorted, because the order of a map must not reach the verdict.
	text, err := fastjson.Append(make([]byte, 0, 512), &head, fastjson.SortMapKeys)
	if err != nil {
		// The encoder's own message would quote the arguments, credentials and all.
		return nil, refusal("Context.Arguments or Context.RPC.ID is not JSON")
	}
	return text, nil
}
