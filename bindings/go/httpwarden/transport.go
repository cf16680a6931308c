// Package httpwarden enforces an errwarden policy on an [http.Client] or an
// [net/http/httputil.ReverseProxy].
package httpwarden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"

	errwarden "errwarden.example/go"
)

// Transport is an [http.RoundTripper] that replaces each failure with the policy's reply, and
// resends a request when the verdict says so. Successful streams and downloads flow as they come.
//
// A network error or a passed deadline becomes a reply too. RoundTrip returns an error only when the
// request was cancelled or could not be sent as given. A Transport must not be copied after first use.
type Transport struct {
	// Policy decides every request for which PolicyFor has no answer.
	Policy *errwarden.Policy
	// PolicyFor chooses a request's policy, as from [errwarden.Tenants]. It may be nil, or return nil.
	PolicyFor func(*http.Request) *errwarden.Policy
	// Base sends the requests. It defaults to [http.DefaultTransport].
	Base http.RoundTripper
	// HonoursIdempotencyKey says that the upstream applies a request only once for each Idempotency-Key.
	HonoursIdempotencyKey bool
	// Describe adds what only the host knows, such as roles, tool hints or the failure's Source. It
	// runs once for each request, before it is sent.
	Describe func(*http.Request, *errwarden.Call)
	// Observe is shown every verdict, for logs and metrics.
	Observe func(*http.Request, *errwarden.Verdict)

	budget budget
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	x, err := t.begin(request)
	if err != nil {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, err
	}
	t.budget.earn()
	for attempt := uint32(1); ; attempt++ {
		x.call.Context.Attempt = 0
		if x.outgoing.replayable() && t.budget.allows() {
			x.call.Context.Attempt = attempt
		}
		original, verdict := x.try()
		if original != nil {
			original.Request = request
			return original, nil
		}
		resend := verdict.Retry != nil && verdict.Retry.Automatic &&
			sleep(request.Context(), verdict.Retry.AfterMs) && x.outgoing.rewind()
		if cancelled(request.Context()) {
			if resend && x.outgoing.Body != nil {
				x.outgoing.Body.Close()
			}
			return nil, context.Cause(request.Context())
		}
		if !resend {
			return replacement(request, verdict.Response), nil
		}
		t.budget.spend()
		x.call.Context.EarlierOutcome = verdict.Envelope.Outcome
	}
}

// CloseIdleConnections lets [http.Client.CloseIdleConnections] reach Base.
func (t *Transport) CloseIdleConnections() {
	(&http.Client{Transport: t.Base}).CloseIdleConnections()
}

// exchange is one request, through all of its attempts.
type exchange struct {
	transport *Transport
	policy    *errwarden.Policy
	request   *http.Request
	outgoing  outgoing
	// call holds what every verdict on this request shares.
	call errwarden.Call
}

func (t *Transport) begin(request *http.Request) (x *exchange, err error) {
	x = &exchange{transport: t, policy: t.Policy, request: request}
	if t.PolicyFor != nil {
		x.policy = cmp.Or(t.PolicyFor(request), t.Policy)
	}
	if x.policy == nil {
		return nil, errors.New("httpwarden: the Transport has no policy for this request")
	}
	if x.outgoing, x.call.Context, err = prepare(request, t.HonoursIdempotencyKey); err != nil {
		return nil, fmt.Errorf("httpwarden: reading the request's body: %w", err)
	}
	if t.Describe != nil {
		t.Describe(request, &x.call)
		// A malformed call is best found while nothing has been sent.
		if _, err := x.policy.Plan(&x.call); err != nil {
			return nil, err
		}
	}
	return x, nil
}

// try sends the request once. It gives either the reply to forward or a verdict that has a Response.
func (x *exchange) try() (*http.Response, *errwarden.Verdict) {
	call := x.call
	progress := new(progress)
	base := cmp.Or(x.transport.Base, http.DefaultTransport)
	response, err := base.RoundTrip(x.outgoing.WithContext(progress.watch(x.request.Context())))
	if err != nil {
		call.Failure.Transport = progress.failure(x.request, err)
		return nil, x.decide(&call)
	}

	call.Failure.Status, call.Failure.Headers = response.StatusCode, errwarden.Headers(response.Header.Clone())
	plan, _ := x.policy.Plan(&call) // With an error the plan is to buffer, and the verdict is closed.
	switch plan.Handling {
	case errwarden.HandlingPass:
		return response, nil
	case errwarden.HandlingEvents:
		x.filterEvents(response, call, plan.Limit)
		return response, nil
	}

	if call.Failure.Body, err = peek(response, plan.Limit); err != nil {
		call.Failure.Transport = interruption(x.request.Context(), err)
	}
	for name, values := range response.Trailer {
		if len(values) > 0 {
			call.Failure.Headers[name] = append(call.Failure.Headers[name], values...)
		}
	}
	verdict := x.decide(&call)
	if verdict.Response == nil {
		return response, nil
	}
	response.Body.Close()
	return nil, verdict
}

// decide adds what a policy cannot find out for itself: the time, and chance.
func (x *exchange) decide(call *errwarden.Call) *errwarden.Verdict {
	now, seed := uint64(time.Now().UnixMilli()), rand.Uint64()
	call.Context.NowMs, call.Context.Seed = &now, &seed
	if deadline, ok := x.request.Context().Deadline(); ok {
		remaining := uint64(max(0, time.Until(deadline).Milliseconds()))
		call.Context.RemainingMs = &remaining
	}
	verdict, _ := x.policy.Decide(call) // With an error the verdict is closed.
	if x.transport.Observe != nil {
		x.transport.Observe(x.request, verdict)
	}
	return verdict
}

func replacement(request *http.Request, reply *errwarden.Response) *http.Response {
	response := &http.Response{
		Status:        strconv.Itoa(reply.Status) + " " + http.StatusText(reply.Status),
		StatusCode:    reply.Status,
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Header:        http.Header{"Content-Length": {strconv.Itoa(len(reply.Body))}},
		ContentLength: int64(len(reply.Body)),
		Body:          io.NopCloser(strings.NewReader(reply.Body)),
		Request:       request,
	}
	for name, values := range reply.Headers {
		response.Header[http.CanonicalHeaderKey(name)] = values
	}
	if request.Method == http.MethodHead {
		response.Body = http.NoBody
	}
	return response
}

// sleep reports whether the whole time passed before the context ended.
func sleep(ctx context.Context, milliseconds uint64) bool {
	select {
	case <-time.After(time.Duration(milliseconds) * time.Millisecond):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

func cancelled(ctx context.Context) bool { return errors.Is(ctx.Err(), context.Canceled) }
