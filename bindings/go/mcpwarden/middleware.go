// Package mcpwarden enforces an errwarden policy on a server of the official MCP SDK.
package mcpwarden

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	errwarden "errwarden.example/go"
)

// Options adjusts a [Middleware]. Each field may be nil.
type Options struct {
	// PolicyFor chooses a request's policy, as from [errwarden.Tenants]. It may return nil.
	PolicyFor func(context.Context, mcp.Request) *errwarden.Policy
	// Describe adds what only the host knows, such as roles and secrets, before each verdict.
	Describe func(context.Context, mcp.Request, *errwarden.Call)
	// Observe is shown every verdict, for logs and metrics.
	Observe func(context.Context, mcp.Request, *errwarden.Verdict)
}

// Middleware judges every tool result, and every error or panic of a handler, and sends the policy's
// reply in place of a failure. Pass it to [mcp.Server.AddReceivingMiddleware]. Options may be nil.
//
// The SDK turns the error of a typed tool handler into a result for the model to read, so that
// message is kept, scrubbed. The text of a panic, or of an error from any other handler, is not.
func Middleware(policy *errwarden.Policy, options *Options) mcp.Middleware {
	options = cmp.Or(options, &Options{})
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if !request.GetID().IsValid() {
				return next(ctx, method, request) // A notification has no reply.
			}
			result, err := recovering(ctx, next, method, request)
			if _, isTool := result.(*mcp.CallToolResult); err == nil && !isTool {
				return result, nil
			}
			call := &errwarden.Call{Failure: failureOf(request.GetID(), result, err), Context: contextOf(method, request)}
			// Hints take a listing of the tools, which a plain success is not worth.
			if tool := call.Context.Tool; tool != nil && (err != nil || isError(result)) {
				addHints(ctx, next, request, tool)
			}
			verdict := options.decide(ctx, policy, request, call)
			if verdict.Response == nil {
				return result, err
			}
			return replyOf(verdict.Response.Body, call.Context.Tool != nil)
		}
	}
}

func (o *Options) decide(
	ctx context.Context, policy *errwarden.Policy, request mcp.Request, call *errwarden.Call,
) *errwarden.Verdict {
	now := uint64(time.Now().UnixMilli())
	call.Context.NowMs = &now
	if o.PolicyFor != nil {
		policy = cmp.Or(o.PolicyFor(ctx, request), policy)
	}
	if o.Describe != nil {
		o.Describe(ctx, request, call)
	}
	verdict, err := policy.Decide(call)
	if err != nil {
		slog.ErrorContext(ctx, "mcpwarden: failing closed", "error", err)
	}
	if o.Observe != nil {
		o.Observe(ctx, request, verdict)
	}
	return verdict
}

// panicError is a handler's panic, which would otherwise end the whole server.
type panicError struct {
	value any
	stack []byte
}

func (p *panicError) Error() string { return fmt.Sprint(p.value) }

func recovering(ctx context.Context, next mcp.MethodHandler, method string, request mcp.Request) (_ mcp.Result, err error) {
	defer func() {
		if value := recover(); value != nil {
			panicked := &panicError{value, debug.Stack()}
			slog.ErrorContext(ctx, "mcpwarden: a handler panicked", "method", method, "stack", string(panicked.stack))
			err = panicked
		}
	}()
	return next(ctx, method, request)
}

func isError(result mcp.Result) bool {
	tool, _ := result.(*mcp.CallToolResult)
	return tool != nil && tool.IsError
}

// failureOf gives the reply as the SDK would have sent it, or an exception for an error that was
// not made for the wire.
func failureOf(id jsonrpc.ID, result mcp.Result, err error) errwarden.Failure {
	reply := &jsonrpc.Response{ID: id, Error: err}
	if err == nil {
		reply.Result, err = json.Marshal(result)
	} else if errors.As(err, new(*jsonrpc.Error)) {
		err = nil
	}
	var body []byte
	if err == nil {
		body, err = jsonrpc.EncodeMessage(reply)
	}
	if err == nil {
		return errwarden.Failure{Body: body}
	}
	if panicked, ok := err.(*panicError); ok {
		exception := &errwarden.Exception{Type: "panic", Message: err.Error(), Stack: string(panicked.stack)}
		return errwarden.Failure{Exception: exception}
	}
	return errwarden.Failure{Exception: &errwarden.Exception{Type: fmt.Sprintf("%T", err), Message: err.Error()}}
}

// replyOf turns the policy's JSON-RPC reply into what a handler returns. Any other body, such as the
// last resort's, travels as the text of an error.
func replyOf(body string, isTool bool) (mcp.Result, error) {
	message, _ := jsonrpc.DecodeMessage([]byte(body))
	reply, _ := message.(*jsonrpc.Response)
	if reply != nil && reply.Error != nil {
		return nil, reply.Error
	}
	if !isTool {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: body}
	}
	result := new(mcp.CallToolResult)
	if reply == nil || json.Unmarshal(reply.Result, result) != nil {
		result = &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: body}}}
	}
	return result, nil
}
