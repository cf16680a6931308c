package mcpwarden_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"errwarden.example/go/internal/testengine"
	"errwarden.example/go/mcpwarden"
)

func ExampleMiddleware() {
	policy, _ := testengine.Get().Shipped("default")

	server := mcp.NewServer(&mcp.Implementation{Name: "orders"}, nil)
	server.AddReceivingMiddleware(mcpwarden.Middleware(policy, nil))
	mcp.AddTool(server, &mcp.Tool{Name: "pay"}, func(context.Context, *mcp.CallToolRequest, any) (*mcp.CallToolResult, any, error) {
		return nil, nil, errors.New("dial tcp 10.2.3.4:5432: i/o timeout")
	})

	ctx := context.Background()
	near, far := mcp.NewInMemoryTransports()
	testengine.Must(server.Connect(ctx, far, nil))
	session := testengine.Must(mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(ctx, near, nil))
	defer session.Close()
	envelope := envelopeOf(testengine.Must(session.CallTool(ctx, &mcp.CallToolParams{Name: "pay"})))
	fmt.Println(envelope.Code, envelope.Outcome, envelope.Action)
	// Output: timeout indeterminate verify_first
}
