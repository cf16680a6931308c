package httpwarden

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	errwarden "errwarden.example/go"
	"errwarden.example/go/internal/credentials"
)

// maxArguments bounds a body that the policy is shown as the caller's arguments.
const maxArguments = 64 << 10

// contextOf gives what a request says about its call. The body is nil when it was not held.
func contextOf(request *http.Request, body []byte) errwarden.Context {
	context := errwarden.Context{
		Method:  cmp.Or(request.Method, http.MethodGet),
		Secrets: append(credentials.In(request.Header), credentials.In(request.URL.Query())...),
	}
	if password, ok := request.URL.User.Password(); ok {
		context.Secrets = append(context.Secrets, password)
	}
	// A write that was answered with a redirect may have run, whatever becomes of the GET that follows.
	for earlier := request; earlier.Response != nil && earlier.Response.Request != nil; {
		earlier = earlier.Response.Request
		if method := cmp.Or(earlier.Method, http.MethodGet); method != context.Method {
			context.Method, context.EarlierOutcome = method, errwarden.OutcomeIndeterminate
		}
	}
	switch {
	case len(body) > maxArguments:
	case json.Valid(body) && utf8.Valid(body):
		context.Arguments = body
		addRPC(&context, request.Header, body)
	case strings.Contains(request.Header.Get("Content-Type"), "x-www-form-urlencoded"):
		context.Arguments = formFields(body)
	}
	return context
}

// formFields gives a form as a JSON object. A name that repeats gets a list.
func formFields(body []byte) json.RawMessage {
	form, _ := url.ParseQuery(string(body)) // It gives the fields that it could read.
	fields := make(map[string]any, len(form))
	for name, values := range form {
		if len(values) == 1 {
			fields[name] = values[0]
		} else {
			fields[name] = values
		}
	}
	object, _ := json.Marshal(fields) // Strings always encode.
	return object
}

// addRPC notes that the caller speaks MCP, if the body is a JSON-RPC request.
func addRPC(context *errwarden.Context, header http.Header, body []byte) {
	var request struct {
		JSONRPC, Method string
		ID, Params      json.RawMessage
	}
	if json.Unmarshal(body, &request) != nil || request.JSONRPC == "" || request.Method == "" || request.ID == nil {
		return
	}
	context.RPC = &errwarden.RPC{
		ID:              request.ID,
		Method:          request.Method,
		ProtocolVersion: header.Get("Mcp-Protocol-Version"),
		Session:         header.Get("Mcp-Session-Id") != "",
	}
	context.Arguments = request.Params
	var call struct {
		Name      string
		Arguments json.RawMessage
	}
	if request.Method == "tools/call" && json.Unmarshal(request.Params, &call) == nil {
		context.Tool, context.Arguments = &errwarden.Tool{Name: call.Name}, call.Arguments
	}
}
