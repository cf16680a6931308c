/** Builds the `Response` that the caller gets. */
import type { Reply } from "../types.js";

const WITHOUT_BODY = new Set([204, 205, 304]);

/** A verdict's `response` as a `Response`. */
export function toResponse({ status, headers, body }: Reply): Response {
  const pairs = Object.entries(headers).flatMap(([name, values]) =>
    [values].flat().map((value): [string, string] => [name, value]),
  );
  // Text would gain a Content-Type that the verdict did not give.
  const bytes = WITHOUT_BODY.has(status) ? null : new TextEncoder().encode(body);
  return new Response(bytes, { status: constructible(status), headers: pairs });
}

/** `original` with a body that stands in for the one that was read. */
export function withBody(original: Response, body: BodyInit, headers = original.headers): Response {
  const { status, statusText, url, redirected } = original;
  const response = new Response(body, { status: constructible(status), statusText, headers });
  return Object.defineProperties(response, { url: { value: url }, redirected: { value: redirected } });
}

/** Servers send statuses up to 999, which `fetch` reports but `Response` refuses. */
function constructible(status: number): number {
  return status <= 599 ? status : 502;
}
