/** Reads the form as a call. */
import type { Call, Exception, Failure, Source, Transport } from "errwarden";

/** A status line and its headers, as `curl -i` prints them. */
const HEAD = /^\s*HTTP\/[\d.]+ +(\d{3})\b.*((?:\n[\w!#$%&'*+.^`|~-]+:.*)*)\n{0,2}/i;

/** The line of a stack trace that names what was thrown. */
const THROWN = /^(?:Exception in thread \S+ |Uncaught )?([\w.$]*(?:Error|Exception|Timeout)\w*)(?:: (.*))?$/gm;

export function readCall(form: HTMLFormElement): Call {
  const data = new FormData(form);
  const text = (name: string) => String(data.get(name) ?? "");
  const hint = (name: string) => data.has(name) || undefined;
  const isTool = text("method") === "tool";
  const hints = { readOnlyHint: hint("readOnly"), idempotentHint: hint("idempotent") };
  const tool = { name: text("tool") || undefined, hasOutputSchema: data.has("outputSchema"), ...hints };
  const failure = failureOf(text("ending"), text("raw").replaceAll("\r\n", "\n"));
  return {
    failure: { ...failure, source: text("source") as Source },
    context: {
      tool: isTool || tool.name || hints.readOnlyHint || hints.idempotentHint ? tool : undefined,
      rpc: isTool ? { id: idOf(failure.body) } : undefined,
      method: isTool ? undefined : text("method"),
      idempotency_key: data.has("keyed") ? "order-7" : undefined,
      attempt: text("attempt") ? Number(text("attempt")) : undefined,
      roles: text("roles").match(/[^\s,]+/g) ?? [],
      secrets: text("secret") ? [text("secret")] : [],
    },
  };
}

/** A JSON-RPC reply brings its own id. Any other failure needs one to be answered. */
function idOf(body: Failure["body"]): number | undefined {
  return typeof body === "string" && body.includes('"jsonrpc"') ? undefined : 1;
}

function failureOf(ending: string, raw: string): Failure {
  if (ending === "exception") return { exception: exceptionOf(raw) };
  return { ...replyOf(raw), transport: ending === "reply" ? undefined : (ending as Transport) };
}

/** Of several heads, as after `100 Continue` or a redirect, the last counts. */
function replyOf(raw: string): Failure {
  const reply: Omit<Failure, "body"> & { body: string } = { body: raw };
  for (let head = HEAD.exec(raw); head; head = HEAD.exec(reply.body)) {
    const headers = new Map<string, string[]>();
    for (const [, name = "", value = ""] of (head[2] ?? "").matchAll(/\n([^:]+):(.*)/g)) {
      headers.set(name, [...(headers.get(name) ?? []), value.trim()]);
    }
    reply.status = Number(head[1]);
    reply.headers = Object.fromEntries(headers);
    reply.body = reply.body.slice(head[0].length);
  }
  return reply;
}

/** Python names the exception last, and other languages first. */
function exceptionOf(stack: string): Exception {
  const [, type, message] = [...stack.matchAll(THROWN)].at(stack.includes("Traceback") ? -1 : 0) ?? [];
  return { type, message: type ? message : stack, stack };
}
