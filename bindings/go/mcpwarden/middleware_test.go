package mcpwarden_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	errwarden "errwarden.example/go"
	"errwarden.example/go/internal/testengine"
	"errwarden.example/go/mcpwarden"
)

// No pattern could recognize it, so it is hidden only if the middleware says that it was sent.
var secret = strings.Join([]string{"plum", "orchard", "lantern", "meadow"}, "-")

type order struct {
	ID int `json:"id"`
}

func addTool(server *mcp.Server, tool *mcp.Tool, run func(order) (order, error)) {
	mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, in order) (*mcp.CallToolResult, order, error) {
		out, err := run(in)
		return nil, out, err
	})
}

func failing(err error) func(order) (order, error) {
	return func(order) (order, error) { return order{}, err }
}

func protectedServer(options *mcpwarden.Options) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "orders"}, &mcp.ServerOptions{PageSize: 2})
	server.AddReceivingMiddleware(mcpwarden.Middleware(testengine.Must(testengine.Get().Shipped("default")), options))
	timeout := errors.New("dial tcp 10.2.3.4:5432: i/o timeout")
	addTool(server, &mcp.Tool{Name: "echo"}, func(in order) (order, error) { return in, nil })
	addTool(server, &mcp.Tool{Name: "write"}, failing(timeout))
	addTool(server, &mcp.Tool{Name: "read", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, failing(timeout))
	addTool(server, &mcp.Tool{Name: "closed"}, failing(errors.New("venue 12 is closed on Sundays for "+secret)))
	addTool(server, &mcp.Tool{Name: "panic"}, func(order) (order, error) { panic("private words") })
	addTool(server, &mcp.Tool{Name: "bad-output", OutputSchema: json.RawMessage(`{"type":"object","required":["total"]}`)}, failing(nil))
	server.AddTool(&mcp.Tool{Name: "low-level", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return nil, errors.New("private words")
		})
	server.AddResource(&mcp.Resource{Name: "report", URI: "report://today"},
		func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return nil, errors.New("private words")
		})
	return server
}

type signedIn struct{}

func (signedIn) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+secret)
	return http.DefaultTransport.RoundTrip(request)
}

// connect gives the official client's session with a protected server, over HTTP.
func connect(t *testing.T, revision string, options *mcpwarden.Options) *mcp.ClientSession {
	server := protectedServer(options)
	listener := httptest.NewServer(mcp.NewStreamableHTTPHandler(
		func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: revision >= "2026"}))
	t.Cleanup(listener.Close)
	transport := &mcp.StreamableClientTransport{Endpoint: listener.URL, HTTPClient: &http.Client{Transport: signedIn{}}}
	client := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil)
	session := testengine.Must(client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision}))
	t.Cleanup(func() { session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != revision {
		t.Fatalf("negotiated %s", got)
	}
	return session
}

func eachRevision(t *testing.T, test func(*testing.T, *mcp.ClientSession)) {
	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(revision, func(t *testing.T) { test(t, connect(t, revision, nil)) })
	}
}

func call(t *testing.T, session *mcp.ClientSession, tool string, id any) *mcp.CallToolResult {
	return testengine.Must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: map[string]any{"id": id}}))
}

func textOf(result *mcp.CallToolResult) string { return result.Content[0].(*mcp.TextContent).Text }

func envelopeOf(result *mcp.CallToolResult) errwarden.Envelope {
	var document struct{ Error errwarden.Envelope }
	if err := json.Unmarshal([]byte(textOf(result)), &document); err != nil {
		panic(textOf(result))
	}
	return document.Error
}

func TestTheClientReceivesTheEnvelope(t *testing.T) {
	eachRevision(t, func(t *testing.T, session *mcp.ClientSession) {
		for _, test := range []struct {
			tool  string
			id    any
			keeps string
		}{
			{"write", 7, `"action":"verify_first"`},
			{"read", 7, `"action":"retry"`},
			{"closed", 7, "closed on Sundays"},
			{"panic", 7, `"outcome":"indeterminate"`},
			{"low-level", 7, `"outcome":"indeterminate"`},
			{"bad-output", 7, `"code":"invalid_output"`},
			{"echo", "seven", `"code":"invalid_input"`},
		} {
			result := call(t, session, test.tool, test.id)
			whole := string(testengine.Must(json.Marshal(result)))
			if !result.IsError || envelopeOf(result).Code == "" || !strings.Contains(textOf(result), test.keeps) {
				t.Errorf("%s lacks %s: %s", test.tool, test.keeps, whole)
			}
			if hasSchema := test.tool != "low-level"; hasSchema != (result.StructuredContent == nil) {
				t.Errorf("%s: structuredContent belongs only where there is no outputSchema: %s", test.tool, whole)
			}
			for _, hidden := range []string{"10.2.3.4", "private words", "goroutine", secret} {
				if strings.Contains(whole, hidden) {
					t.Errorf("%s leaks: %s", test.tool, whole)
				}
			}
		}
	})
}

func TestASuccessIsUntouched(t *testing.T) {
	eachRevision(t, func(t *testing.T, session *mcp.ClientSession) {
		if result := call(t, session, "echo", 7); result.IsError || textOf(result) != `{"id":7}` || result.StructuredContent == nil {
			t.Errorf("%+v", result)
		}
	})
}

func TestProtocolErrorsStayProtocolErrors(t *testing.T) {
	eachRevision(t, func(t *testing.T, session *mcp.ClientSession) {
		var wire *jsonrpc.Error
		_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "absent"})
		if !errors.As(err, &wire) || wire.Code != jsonrpc.CodeInvalidParams {
			t.Errorf("an unknown tool: %v", err)
		}
		_, err = session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "report://today"})
		if !errors.As(err, &wire) || strings.Contains(wire.Message+string(wire.Data), "private words") {
			t.Errorf("a resource: %v", err)
		}
	})
}

func TestATenantHasItsOwnPolicy(t *testing.T) {
	var decidedBy string
	session := connect(t, "2025-11-25", &mcpwarden.Options{
		PolicyFor: func(context.Context, mcp.Request) *errwarden.Policy {
			return testengine.Must(testengine.Get().Shipped("cademi"))
		},
		Observe: func(_ context.Context, _ mcp.Request, v *errwarden.Verdict) { decidedBy = v.DecidedBy.Policy },
	})
	if text := textOf(call(t, session, "low-level", 7)); !strings.HasPrefix(text, "INTERNAL_ERROR") || decidedBy != "cademi" {
		t.Errorf("%s by %s", text, decidedBy)
	}
}

func TestAMalformedDescriptionFailsClosed(t *testing.T) {
	session := connect(t, "2025-11-25", &mcpwarden.Options{
		Describe: func(_ context.Context, _ mcp.Request, call *errwarden.Call) { call.Failure.Source = "traget" },
	})
	if result := call(t, session, "write", 7); !result.IsError || envelopeOf(result).Code != errwarden.CodeInternal {
		t.Error(textOf(result))
	}
}
