/** errwarden for servers on the official MCP SDK, 1.x and 2.x. */
import { Connection, type ServerOptions } from "./mcp/connection.js";
import { type Internals, requestOf } from "./mcp/sdk.js";
import type { Warden } from "./warden.js";

export type { ServerOptions } from "./mcp/connection.js";
export { TargetError, ToolError, type ToolErrorFields } from "./mcp/errors.js";
export type { Caller } from "./mcp/sdk.js";

/**
 * Wraps every tool handler of an `McpServer`, registered now or later, and puts each reply through the policy: those
 * of the handlers, and those that the SDK makes itself for bad arguments, bad output and unknown tools.
 *
 * A tool's annotations count as hints that you vouch for. One marked read-only or idempotent is run again after a
 * transient failure. Call this before `connect`.
 */
export function protectServer<Server extends { server: object; registerTool: unknown }>(
  mcpServer: Server,
  warden: Warden,
  options: ServerOptions = {},
): Server {
  const internals = mcpServer as unknown as Internals;
  const { server, executeToolHandler } = internals;
  if (typeof executeToolHandler !== "function") {
    throw new TypeError("protectServer needs an McpServer of the official SDK, from 1.24 on");
  }
  if (server.transport) throw new Error("call protectServer before the server connects");
  if (typeof options.context === "object") warden.policy().plan({ context: options.context });
  const connection = new Connection(warden, options);

  internals.executeToolHandler = (tool, args, extra) =>
    connection.runTool(requestOf(extra), tool, () => executeToolHandler.call(mcpServer, tool, args, extra));

  const connect = server.connect.bind(server);
  server.connect = (transport) => {
    const { onmessage, send } = transport;
    // The SDK calls a listener that it finds here before its own.
    transport.onmessage = (message, caller) => {
      onmessage?.(message, caller);
      try {
        connection.receive(message, caller ?? {}, transport.sessionId !== undefined);
      } catch (cause) {
        server.onerror?.(new Error("errwarden refused a request whose tenant or context failed", { cause }));
      }
    };
    transport.send = async (message, sendOptions) => send.call(transport, connection.reply(message), sendOptions);
    return connect(transport);
  };
  return mcpServer;
}
