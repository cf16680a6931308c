/** What a request tells the engine about its call. */
import { RawJson } from "../raw-json.js";
import type { Context } from "../types.js";
import type { Outgoing } from "./request.js";

// A cursor is no credential, and taking it out of a reply would break the caller's paging.
const CREDENTIAL_NAME =
  /(authorization|cookie|password|secret|signature|(api|access|subscription)[-_]?key|(?<!(page|next|sync|continuation|pagination|idempotency|[cx]srf)[-_]?)token)$/i;

/** Whether a header or a query parameter of this name carries a credential. */
export function isCredential(name: string): boolean {
  return CREDENTIAL_NAME.test(name);
}

export function contextOf({ init: { method, headers }, url, text }: Outgoing, honoursKey: boolean): Context {
  const secrets = [...headers, ...url.searchParams].filter(([name]) => isCredential(name)).map(([, value]) => value);
  const key = honoursKey ? headers.get("idempotency-key") : null;
  return { method, secrets, idempotency_key: key || undefined, ...bodyContext(text, headers) };
}

function bodyContext(text: string | undefined, headers: Headers): Context {
  if (text === undefined) return {};
  if (!/^\s*[[{]/.test(text)) {
    const isForm = /^application\/x-www-form-urlencoded/i.test(headers.get("content-type") ?? "");
    return isForm ? { arguments: Object.fromEntries(new URLSearchParams(text)) } : {};
  }
  let body: RawJson;
  try {
    body = new RawJson(text);
  } catch {
    return {};
  }
  const method = text.includes('"jsonrpc"') && body.member("jsonrpc") && stringOf(body.member("method"));
  if (!method) return { arguments: body };

  const params = body.member("params");
  const id = body.member("id");
  const rpc = {
    id: id && /^["\d-]/.test(id.text) ? id : undefined,
    method,
    protocol_version: headers.get("mcp-protocol-version") ?? undefined,
    session: headers.has("mcp-session-id"),
  };
  if (method !== "tools/call") return { rpc, arguments: params };
  return { rpc, tool: { name: stringOf(params?.member("name")) }, arguments: params?.member("arguments") };
}

function stringOf(json: RawJson | undefined): string | undefined {
  return json?.text.startsWith('"') ? JSON.parse(json.text) : undefined;
}
