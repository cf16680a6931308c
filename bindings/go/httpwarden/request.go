package httpwarden

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	errwarden "errwarden.example/go"
)

// maxHeld bounds a body that is held in memory only so that it can be sent again.
const maxHeld = 1 << 20

// outgoing is the request as it is sent. The caller's own must not be changed.
type outgoing struct{ *http.Request }

func (o outgoing) bodiless() bool { return o.Body == nil || o.Body == http.NoBody }

func (o outgoing) replayable() bool { return o.bodiless() || o.GetBody != nil }

// rewind reports whether the body is ready to be sent again.
func (o outgoing) rewind() bool {
	if o.GetBody == nil {
		return o.bodiless()
	}
	var err error
	o.Body, err = o.GetBody()
	return err == nil
}

// prepare gives the request to send, and what it says about the call.
func prepare(request *http.Request, honoursKey bool) (outgoing, errwarden.Context, error) {
	out := outgoing{request.Clone(request.Context())}
	body, err := out.hold()
	context := contextOf(request, body)
	if honoursKey {
		context.IdempotencyKey = request.Header.Get("Idempotency-Key")
	}
	respellKeys(out.Header)
	acceptReadable(out.Header)
	return out, context, err
}

// respellKeys keeps net/http from resending a write by itself, as it does when a pooled connection
// breaks and it finds one of these headers. It looks only for the canonical spelling, and the
// upstream takes any.
func respellKeys(header http.Header) {
	for _, name := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, ok := header[name]; ok {
			delete(header, name)
			header[strings.ToLower(name)] = values
		}
	}
}

// hold reads a small body of known length, which makes it replayable. Any other is left to stream.
func (o outgoing) hold() ([]byte, error) {
	limit := int64(maxHeld)
	if o.GetBody != nil {
		limit = maxArguments
	}
	if o.bodiless() || o.ContentLength <= 0 || o.ContentLength > limit {
		return nil, nil
	}
	// The byte past the stated length is for Base to find and refuse.
	body, err := io.ReadAll(io.LimitReader(o.Body, o.ContentLength+1))
	if err != nil {
		return nil, err
	}
	o.Body.Close()
	o.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	o.rewind()
	return body, nil
}
