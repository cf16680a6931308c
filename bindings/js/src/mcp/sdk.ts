/** The parts of the official server SDK that errwarden touches, as they are in both 1.x and 2.x. */
import type { Tool } from "../types.js";

export type RequestId = string | number;

/** Any JSON-RPC message. */
export interface Message {
  jsonrpc: "2.0";
  id?: RequestId;
  method?: string;
  params?: { name?: unknown; arguments?: unknown; requestId?: RequestId; _meta?: Record<string, unknown> };
  result?: { protocolVersion?: string };
}

/** Who sent a request, as far as the transport knows. */
export interface Caller {
  /** What the server's own authentication found. */
  authInfo?: { token: string; clientId: string; scopes: string[]; extra?: Record<string, unknown> };
}

export interface ServerTransport {
  sessionId?: string;
  onmessage?: (message: Message, caller?: Caller) => void;
  send(message: Message, options?: unknown): Promise<void>;
}

/** The last argument of a handler: flat in 1.x, under `mcpReq` in 2.x. */
export type HandlerExtra =
  { requestId: RequestId; signal: AbortSignal } | { mcpReq: { id: RequestId; signal: AbortSignal } };

export interface RegisteredTool {
  annotations?: Tool;
  outputSchema?: unknown;
}

export interface Internals {
  server: {
    transport?: ServerTransport;
    onerror?: (error: Error) => void;
    connect(transport: ServerTransport): Promise<void>;
  };
  /** Private to the SDK, but the only place where every tool's exception is still whole. */
  executeToolHandler(tool: RegisteredTool, args: unknown, extra: HandlerExtra): Promise<{ isError?: boolean }>;
}

export function requestOf(extra: HandlerExtra): { id: RequestId; signal: AbortSignal } {
  return "mcpReq" in extra ? extra.mcpReq : { id: extra.requestId, signal: extra.signal };
}

/** The SDK's `McpError` or `ProtocolError`, some of which steer the client. Importing them would tie us to one SDK. */
export function isProtocolError(thrown: unknown): boolean {
  return thrown instanceof Error && "code" in thrown && ["McpError", "ProtocolError"].includes(thrown.name);
}
