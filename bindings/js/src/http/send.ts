/** Sends a request once. Redirects are followed here, since `fetch` does not say on which hop it failed. */
import { showsRedirects } from "#platform";
import { isCredential } from "./credentials.js";
import type { Outgoing } from "./request.js";

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MOST_REDIRECTS = 20;
const BODY_HEADER = /^content-(encoding|language|length|location|type)$/;

/** How far a request got. */
export interface Progress {
  /** A server has had it, and answered with a redirect. */
  redirected: boolean;
  /** A write was answered with the address of its result, so later replies say nothing about the write. */
  turnedIntoRead: boolean;
}

/** Follows the Fetch standard's redirect steps, and keeps every credential header from other origins. */
export async function send(
  fetcher: typeof fetch,
  request: Outgoing,
  signal: AbortSignal,
  progress: Progress,
): Promise<Response> {
  let { input, url } = request;
  let init = { ...request.init, signal };
  const isRead = () => init.method === "GET" || init.method === "HEAD";

  if (init.redirect !== "follow" || !showsRedirects) {
    const response = await fetcher(input, init);
    progress.turnedIntoRead = response.redirected && !isRead();
    return response;
  }

  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const response = await fetcher(input, { ...init, redirect: "manual" });
    const { status } = response;
    const location = REDIRECTS.has(status) ? response.headers.get("location") : null;
    if (location === null) return hops > 0 ? Object.defineProperty(response, "redirected", { value: true }) : response;

    progress.redirected = true;
    await response.body?.cancel();
    const next = new URL(location, url);
    if (!/^https?:$/.test(next.protocol)) throw new TypeError("a redirect left HTTP");
    const becomesGet = status === 303 ? !isRead() : status <= 302 && init.method === "POST";
    if (!becomesGet && !request.replayable && init.body) throw new TypeError("a stream cannot follow a redirect");
    const dropped = ([name, value]: [string, string]) =>
      (becomesGet && BODY_HEADER.test(name)) ||
      (next.origin !== url.origin && (isCredential(name, value) || name === "host"));
    const headers = new Headers([...init.headers].filter((header) => !dropped(header)));
    init = becomesGet ? { ...init, headers, method: "GET", body: undefined } : { ...init, headers };
    progress.turnedIntoRead ||= becomesGet;
    input = url = next;
  }
  throw new TypeError(`more than ${MOST_REDIRECTS} redirects`);
}
