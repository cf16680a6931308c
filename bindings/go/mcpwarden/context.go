package mcpwarden

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	errwarden "errwarden.example/go"
	"errwarden.example/go/internal/credentials"
)

// contextOf gives what the request says about the call.
func contextOf(method string, request mcp.Request) errwarden.Context {
	id, _ := json.Marshal(request.GetID().Raw()) // A string or an int64.
	known := errwarden.Context{RPC: &errwarden.RPC{ID: id, Method: method}}
	if versioned, ok := request.(interface{ ProtocolVersion() string }); ok {
		known.RPC.ProtocolVersion = versioned.ProtocolVersion()
	}
	if extra := request.GetExtra(); extra != nil {
		known.RPC.Session = extra.Header.Get("Mcp-Session-Id") != ""
		known.Secrets = credentials.In(extra.Header)
	}
	if params, _ := request.GetParams().(*mcp.CallToolParamsRaw); params != nil {
		known.Tool, known.Arguments = &errwarden.Tool{Name: params.Name}, params.Arguments
	}
	return known
}

// addHints copies a tool's annotations, which a server can vouch for since they are its own. The
// SDK shows them only through tools/list. A tool that is not listed keeps the safest meaning.
func addHints(ctx context.Context, next mcp.MethodHandler, request mcp.Request, tool *errwarden.Tool) {
	session, _ := request.GetSession().(*mcp.ServerSession)
	params := &mcp.ListToolsParams{Meta: request.GetParams().GetMeta()}
	for {
		list := &mcp.ListToolsRequest{Session: session, Params: params, Extra: request.GetExtra()}
		result, err := recovering(ctx, next, "tools/list", list)
		page, _ := result.(*mcp.ListToolsResult)
		if err != nil || page == nil {
			return
		}
		for _, listed := range page.Tools {
			if listed.Name != tool.Name {
				continue
			}
			hasOutputSchema := listed.OutputSchema != nil
			tool.HasOutputSchema = &hasOutputSchema
			if listed.Annotations != nil {
				hints := *listed.Annotations
				tool.ReadOnlyHint, tool.IdempotentHint = &hints.ReadOnlyHint, &hints.IdempotentHint
				tool.DestructiveHint = hints.DestructiveHint
			}
			return
		}
		if params.Cursor = page.NextCursor; params.Cursor == "" {
			return
		}
	}
}
