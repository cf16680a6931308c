#!/usr/bin/env node
// Decides through the typed `decider.decide` of the plain component, with the bindings that jco makes from its WIT.
import { fileURLToPath } from "node:url";
import { transpile } from "@bytecodealliance/jco-transpile";
import { RawJson } from "errwarden";
import { answerLines, policy } from "./lines.mjs";

if (policy !== "default") throw new Error("the plain component holds only the default policy");

const component = fileURLToPath(new URL("../../../dist/engine.wasm", import.meta.url));
const { files } = await transpile(component, { name: "engine", instantiation: "sync" });
const { instantiate } = await import(
  `data:text/javascript;base64,${Buffer.from(files["engine.js"]).toString("base64")}`
);
const { decider } = instantiate((name) => new WebAssembly.Module(files[name]), {});

const snake = (name) => name.replaceAll("-", "_");
const big = (json) => json && BigInt(json.text);
const small = (number) => (number === undefined ? undefined : Number(number));

function typedFailure(raw) {
  const { status, headers = {}, body, body_base64, transport, exception, source, mock } = JSON.parse(raw?.text ?? "{}");
  const text = typeof body === "string" ? body : (raw?.member("body")?.text ?? "");
  return {
    status,
    headers: Object.entries(headers).flatMap(([name, values]) => [values].flat().map((value) => [name, `${value}`])),
    body: body_base64 ? Buffer.from(body_base64, "base64") : Buffer.from(text),
    transport,
    exception: exception && { type: "", message: "", stack: "", public: false, ...exception },
    source: source ?? "server",
    mock: mock ?? false,
  };
}

function typedContext(raw) {
  const it = JSON.parse(raw?.text ?? "{}");
  return {
    tool: it.tool,
    method: it.method,
    idempotencyKey: it.idempotency_key,
    onlyRequest: it.only_request ?? false,
    roles: it.roles ?? [],
    arguments: raw?.member("arguments")?.text,
    rpc: it.rpc && {
      id: raw.member("rpc").member("id")?.text,
      method: it.rpc.method,
      protocolVersion: it.rpc.protocol_version,
      session: it.rpc.session ?? false,
    },
    upstream: it.upstream,
    attempt: it.attempt,
    earlierOutcome: it.earlier_outcome,
    remainingMs: big(raw?.member("remaining_ms")),
    delivered: it.delivered ?? false,
    nowMs: big(raw?.member("now_ms")),
    seed: big(raw?.member("seed")),
    requestId: it.request_id,
    secrets: it.secrets ?? [],
    audit: it.audit ?? false,
  };
}

function plainHeaders(pairs) {
  const headers = {};
  for (const [name, value] of pairs) headers[name] = name in headers ? [headers[name], value].flat() : value;
  return headers;
}

function plainVerdict({ failed, envelope, retry, redactions, response, decidedBy, mock, uninspected, audit }) {
  return {
    failed,
    envelope: envelope && {
      code: snake(envelope.code),
      message: envelope.message,
      outcome: envelope.outcome,
      retryable: envelope.retryable,
      action: snake(envelope.action),
      source: envelope.source,
      request_id: envelope.requestId,
      upstream_code: envelope.upstreamCode,
      retry_after_ms: small(envelope.retryAfterMs),
      attempts_spent: envelope.attemptsSpent,
      next_steps: envelope.nextSteps,
      details: envelope.details && JSON.parse(envelope.details),
    },
    retry: retry && {
      action: snake(retry.action),
      automatic: retry.automatic,
      after_ms: small(retry.afterMs),
      reason: retry.reason,
    },
    redactions,
    response: response && { ...response, headers: plainHeaders(response.headers) },
    decided_by: decidedBy,
    mock,
    uninspected,
    audit,
  };
}

await answerLines((line) => {
  const call = new RawJson(line);
  const [failure, context] = [typedFailure(call.member("failure")), typedContext(call.member("context"))];
  return JSON.stringify(plainVerdict(decider.decide({ failure, context, extensions: [] })));
});
