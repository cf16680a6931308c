/** Turns the arguments of `fetch` into a request that can be sent more than once. */
import { readPrefix } from "./body.js";

/** The most bytes of a request's body that are held in order to resend it, or read for its arguments. */
const MOST_HELD = 1 << 20;

/** Codings that every runtime undoes. A reply in another could not be inspected. */
const READABLE_CODING = /^\s*(gzip|br|identity)\s*(;|$)/i;

/** What `fetch` would call a body of `URLSearchParams`. */
const FORM_TYPE = "application/x-www-form-urlencoded;charset=UTF-8";

export interface Outgoing {
  /** With `init`, the arguments for `fetch`. */
  input: RequestInfo | URL;
  init: RequestInit & { method: string; headers: Headers; redirect: RequestRedirect };
  url: URL;
  /** The caller's signal. */
  signal: AbortSignal | undefined;
  replayable: boolean;
  /** The body, if it is small and at hand. */
  text: string | undefined;
}

/** Throws what `fetch` would for bad arguments, so that they are not taken for a network failure. */
export async function prepare(input: RequestInfo | URL, init: RequestInit = {}): Promise<Outgoing> {
  const given = typeof input === "object" && "method" in input ? input : undefined;
  const { url, method, redirect } = new Request(given?.url ?? input, {
    method: init.method ?? given?.method,
    redirect: init.redirect ?? given?.redirect,
    body: (init.body ?? given?.body) == null ? null : "",
  });
  const headers = new Headers(init.headers ?? given?.headers);
  const signal = (init.signal === undefined ? given?.signal : init.signal) ?? undefined;
  signal?.throwIfAborted();
  acceptReadableCodings(headers);

  const body = init.body ?? (given?.body ? await hold(given.body, headers, signal) : undefined);
  if (body instanceof URLSearchParams && !headers.has("content-type")) headers.set("content-type", FORM_TYPE);
  const replayable = !(typeof body === "object" && ("getReader" in body || Symbol.asyncIterator in body));
  return {
    input,
    init: { ...init, method, headers, redirect, body, ...(replayable ? {} : { duplex: "half" }) },
    url: new URL(url),
    signal,
    replayable,
    text: textOf(body),
  };
}

/** A `Request` shows every body as a stream. Those that may be endless, or are known to be large, stay one. */
async function hold(body: ReadableStream<Uint8Array>, headers: Headers, signal?: AbortSignal): Promise<BodyInit> {
  const length = headers.get("content-length");
  const worthHolding =
    length === null ? /[/+]json\s*(;|$)/i.test(headers.get("content-type") ?? "") : Number(length) <= MOST_HELD;
  if (!worthHolding) return body;
  const prefix = await readPrefix(body, MOST_HELD, signal);
  if (prefix.broken) throw prefix.broken.error;
  return prefix.replay();
}

function textOf(body: BodyInit | undefined): string | undefined {
  if (body instanceof URLSearchParams) return textOf(String(body));
  if (typeof body === "string") return body.length <= MOST_HELD ? body : undefined;
  const isBytes = ArrayBuffer.isView(body) || body instanceof ArrayBuffer;
  return isBytes && body.byteLength <= MOST_HELD ? new TextDecoder().decode(body) : undefined;
}

function acceptReadableCodings(headers: Headers): void {
  const readable = headers
    .get("accept-encoding")
    ?.split(",")
    .filter((coding) => READABLE_CODING.test(coding));
  if (readable) headers.set("accept-encoding", readable.join(",") || "identity");
}
