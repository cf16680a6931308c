/** The JSON form of the types in `wit/`. A test holds their fields and values to the WIT. */
import type { RawJson } from "./raw-json.js";

/** Why no whole reply came. After `dns`, `connect` and `tls` nothing was sent. After the others it may have been. */
export type Transport = "dns" | "connect" | "tls" | "timeout" | "reset" | "cancelled";

/** Who failed: the `server` that the caller addressed, a `target` API behind a tool, or the `gateway` itself. */
export type Source = "server" | "target" | "gateway";

/** Whether a call took effect: no, perhaps, yes, or in part. */
export type Outcome = "failed" | "indeterminate" | "succeeded" | "partial";

/** What the caller is advised to do. */
export type Action =
  "retry" | "retry_same_key" | "verify_first" | "fix_request" | "reauthenticate" | "reconnect" | "stop";

/** What went wrong. */
export type Code =
  | "invalid_input"
  | "unauthenticated"
  | "permission_denied"
  | "not_found"
  | "ambiguous_reference"
  | "conflict"
  | "declined"
  | "rate_limited"
  | "quota_exhausted"
  | "overloaded"
  | "unavailable"
  | "timeout"
  | "cancelled"
  | "session_expired"
  | "output_too_large"
  | "invalid_output"
  | "unsupported"
  | "protocol_error"
  | "tool_failed"
  | "internal";

/** Header values by name, with a list where a name repeats. */
export type HeaderMap = Record<string, string | string[]>;

/** What the tool's own code threw. */
export interface Exception {
  /** The name of its class. */
  type?: string;
  /** Its message. */
  message?: string;
  /** Its stack trace, which is read for causes and never shown to a caller. */
  stack?: string;
  /** The message was written for the caller. */
  public?: boolean;
}

/** How one upstream call ended. It may turn out to be a success. */
export interface Failure {
  /** The HTTP status. Absent for a bare JSON-RPC message. */
  status?: number;
  /** The reply's headers, trailers included. */
  headers?: HeaderMap | Headers;
  /** The decompressed body, or one event of a stream: text, bytes, or a value that stands for its JSON. */
  body?: string | Uint8Array | ArrayBuffer | object;
  /** Set when no whole reply came. */
  transport?: Transport;
  /** Set when the tool's own code threw. */
  exception?: Exception | Error;
  /** Who failed. Absent means `server`. */
  source?: Source;
  /** The reply came from a mock. */
  mock?: boolean;
}

/** An MCP tool, with the hints that the host vouches for. An absent hint is not guessed. */
export interface Tool {
  /** The tool's name. */
  name?: string;
  /** It changes nothing. */
  readOnlyHint?: boolean;
  /** Repeating it with the same arguments adds no effect. */
  idempotentHint?: boolean;
  /** It may destroy data. */
  destructiveHint?: boolean;
  /** It declares an `outputSchema`. Absent means that it does. */
  hasOutputSchema?: boolean;
}

/** The JSON-RPC request of a caller that speaks MCP. */
export interface Rpc {
  /** The request's id, which the reply repeats. */
  id?: string | number | RawJson;
  /** The method. Absent means `tools/call`. */
  method?: string;
  /** The MCP revision in use, such as `2025-11-25`. */
  protocol_version?: string;
  /** A session id was sent. */
  session?: boolean;
}

/** What the host knows about the call. Whatever is absent takes its safest meaning. */
export interface Context {
  /** The tool that was called. */
  tool?: Tool;
  /** The HTTP method of the upstream request. The tool's hints outrank it. */
  method?: string;
  /** The request carried this key, and the upstream is known to honour it. */
  idempotency_key?: string;
  /** The tool made no other request than the one to this target. */
  only_request?: boolean;
  /** The caller's roles. */
  roles?: string[];
  /** What the caller sent: any JSON value, or a {@link RawJson}. */
  arguments?: unknown;
  /** Set when the caller speaks MCP. Implied when the body is a JSON-RPC reply. */
  rpc?: Rpc;
  /** The dialect that the upstream speaks. Recognized from the reply when absent. */
  upstream?: string;
  /** 1 for the first try. Without it nothing is resent automatically. */
  attempt?: number;
  /** The previous verdict's outcome, on later tries. */
  earlier_outcome?: Outcome;
  /** Whole milliseconds left before the caller's deadline. */
  remaining_ms?: number;
  /** Part of the reply has already reached the caller. */
  delivered?: boolean;
  /** Unix time, since a policy has no clock. Without it the `Date` header serves. */
  now_ms?: number;
  /** A whole number that chooses the jitter, since a policy has no randomness. */
  seed?: number;
  /** Used when the upstream gives none. */
  request_id?: string;
  /** Literal values to hide, also where they appear encoded. */
  secrets?: string[];
  /** Variables, such as `process.env`. Those whose names mark a credential count as `secrets`. */
  environment?: Record<string, string | undefined>;
  /** Asks for the verdict's `audit`. */
  audit?: boolean;
}

/** The question put to a policy. */
export interface Call {
  /** How the upstream call ended. */
  failure?: Failure;
  /** What the host knows about it. */
  context?: Context;
}

/** A failure in normal form, safe to show this caller. */
export interface Envelope {
  /** What went wrong. */
  code: Code;
  /** The same, as a sentence. Do not parse it. */
  message: string;
  /** Whether the call took effect. */
  outcome: Outcome;
  /** True when `action` is `retry` or `retry_same_key`. */
  retryable: boolean;
  /** The advice. */
  action: Action;
  /** Who failed. */
  source: Source;
  /** The id to quote in a report. */
  request_id?: string;
  /** The upstream's own code. */
  upstream_code?: string;
  /** The wait that the upstream stated, without jitter. */
  retry_after_ms?: number;
  /** A gateway has already retried as often as it may. */
  attempts_spent: boolean;
  /** Instructions that an agent can follow. */
  next_steps: string[];
  /** Further facts. Field errors are under `fields`. */
  details?: Record<string, unknown>;
}

/** Whether to send the call again. */
export interface Retry {
  /** The advice. */
  action: Action;
  /** What a retry loop obeys: send the same request again after `after_ms`, without asking. */
  automatic: boolean;
  /** How long to wait, jitter included. Set when `action` advises a resend, or a wait was stated. */
  after_ms?: number;
  /** Why, for people. Do not parse it. */
  reason: string;
}

/** A place where something was hidden. It never holds the value. */
export interface Redaction {
  /** Where, such as `message` or `headers/www-authenticate`. */
  at: string;
  /** What, such as `credential` or `path`. */
  kind: string;
  /** The rule that found it. */
  rule: string;
}

/** The reply to send on. */
export interface Reply {
  /** The HTTP status. */
  status: number;
  /** All of its headers but `Content-Length`, in lower case. */
  headers: HeaderMap;
  /** The body: one framed event when the context says `delivered`. */
  body: string;
}

/** What made a verdict. */
export interface DecidedBy {
  /** The policy's name. */
  policy: string;
  /** The policy's digest. */
  digest: string;
  /** The rule that chose the code. */
  rule?: string;
}

/** What every verdict has. */
export interface VerdictBase {
  /** Where something was hidden. */
  redactions: Redaction[];
  /** What made this verdict. */
  decided_by: DecidedBy;
  /** The reply came from a mock, and proves nothing. */
  mock: boolean;
  /** The body was past a limit, and is forwarded unread. */
  uninspected: boolean;
  /** For the operator's log: the upstream's own words, without credentials and personal data. */
  audit?: string;
}

/** The verdict on a real success. */
export interface SuccessVerdict extends VerdictBase {
  failed: false;
  envelope?: undefined;
  retry?: undefined;
  /** Set when the reply had to change. Absent: forward the original untouched. */
  response?: Reply;
}

/** The verdict on a failure. */
export interface FailureVerdict extends VerdictBase {
  failed: true;
  /** The failure in normal form. */
  envelope: Envelope;
  /** Whether to send the call again. */
  retry: Retry;
  /** The reply to send on. */
  response: Reply;
}

/** A policy's answer. Test `failed` to narrow it. */
export type Verdict = SuccessVerdict | FailureVerdict;

/** What to do with a body whose status and headers have come. `limit` bounds the body, or one event, in bytes. */
export type Plan = { handling: "pass" } | { handling: "buffer" | "events"; limit: number };

/** How a verdict came about. */
export interface Explanation {
  /** What was read from the reply. */
  evidence: Record<string, string>;
  /** The reasoning, in order. */
  steps: { stage: string; text: string }[];
  /** The result. */
  verdict: Verdict;
}

/** A mistake in a policy. */
export interface Diagnostic {
  /** Which of the given files, counted from 0. */
  file: number;
  /** Counted from 1. It is 0 for a mistake that has no place. */
  line: number;
  /** In characters, counted from 1. */
  column: number;
  /** How many characters are at fault. */
  width: number;
  /** What is wrong. */
  message: string;
  /** How to mend it, such as the nearest valid name. */
  help?: string;
  /** The line at fault, without credentials. */
  excerpt: string;
}

/** The name of a shipped policy, or the text of a policy file followed by the files that it extends. */
export type PolicySource = string | { toml: string | string[] };
