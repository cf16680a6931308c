/** What a request tells the engine about its call. */
import { RawJson } from "../raw-json.js";
import type { Context } from "../types.js";
import { credentialsIn } from "./credentials.js";
import type { Outgoing } from "./request.js";

export function contextOf({ init: { method, headers }, url, text }: Outgoing, honoursKey: boolean): Context {
  const secrets = credentialsIn([...headers, ...url.searchParams]);
  const key = honoursKey ? headers.get("idempotency-key") : null;
  return { method, secrets, idempotency_key: key || undefined, ...bodyContext(text, headers) };
}

function bodyContext(text: string | undefined, headers: Headers): Context {
  if (text === undefined) return {};
  if (!/^\s*[[{]/.test(text)) {
    const isForm = /^application\/x-www-form-urlencoded/i.test(headers.get("content-type") ?? "");
    return isForm ? { arguments: formFields(text) } : {};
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

/** A name that repeats gets a list. */
function formFields(text: string): Record<string, string | string[]> {
  const fields = new Map<string, string | string[]>();
  for (const [name, value] of new URLSearchParams(text)) {
    const earlier = fields.get(name);
    if (Array.isArray(earlier)) earlier.push(value);
    else fields.set(name, earlier === undefined ? value : [earlier, value]);
  }
  return Object.fromEntries(fields);
}

function stringOf(json: RawJson | undefined): string | undefined {
  return json?.text.startsWith('"') ? JSON.parse(json.text) : undefined;
}
