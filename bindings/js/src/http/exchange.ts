/** One request from its first attempt to the caller's `Response`. */
import { transportOf } from "#platform";
import type { Attempts } from "../attempts.js";
import type { Failure, Transport, Verdict } from "../types.js";
import { impatient, readPrefix } from "./body.js";
import type { RetryBudget } from "./budget.js";
import { judgeEvents } from "./events.js";
import type { Outgoing } from "./request.js";
import { toResponse, withBody } from "./response.js";
import { type Progress, send } from "./send.js";

const NOTHING_SENT: ReadonlySet<Transport> = new Set(["dns", "connect", "tls"]);

/** The engine reads the arguments anew for each event, and a long prompt may be answered by thousands. */
const MOST_ARGUMENTS_PER_EVENT = 64 << 10;

export class Exchange {
  readonly #request: Outgoing;
  readonly #attempts: Attempts;
  readonly #budget: RetryBudget;
  /** Aborted by the caller or by the deadline. */
  #signal: AbortSignal;
  #deadline: number | undefined;

  constructor(request: Outgoing, attempts: Attempts, budget: RetryBudget) {
    this.#request = request;
    this.#attempts = attempts;
    this.#budget = budget;
    this.#signal = request.signal ?? new AbortController().signal;
  }

  /** The deadline ends when the caller has its `Response`, so it never cuts a stream or a download. */
  async run(fetcher: typeof fetch, timeoutMs: number | undefined): Promise<Response> {
    const timer = timeoutMs === undefined ? undefined : this.#startDeadline(timeoutMs);
    this.#budget.noteRequest();
    try {
      for (;;) {
        const result = await this.#attempt(fetcher);
        if (!("decided_by" in result)) return result;
        if (result.retry?.automatic) this.#budget.noteRetry();
        if (!(await this.#attempts.next(result, this.#signal))) return this.#conclude(result);
      }
    } finally {
      clearTimeout(timer);
    }
  }

  #startDeadline(timeoutMs: number): ReturnType<typeof setTimeout> {
    const expiry = new AbortController();
    this.#signal = AbortSignal.any([this.#signal, expiry.signal]);
    this.#deadline = performance.now() + timeoutMs;
    return setTimeout(() => expiry.abort(new DOMException("the deadline passed", "TimeoutError")), timeoutMs);
  }

  /** A reply to hand over, or a verdict that takes its place. */
  async #attempt(fetcher: typeof fetch): Promise<Response | Verdict> {
    const progress: Progress = { redirected: false, turnedIntoRead: false };
    let response: Response;
    try {
      response = await send(fetcher, this.#request, this.#signal, progress).finally(() => {
        if (progress.turnedIntoRead) this.#attempts.doubt();
      });
    } catch (error) {
      return this.#judge({ transport: this.#transportOf(error, progress.redirected) });
    }
    return this.#inspect(response);
  }

  async #inspect(response: Response): Promise<Response | Verdict> {
    // A browser hides all but the existence of an opaque reply.
    if (response.status === 0) return response;
    const head = { status: response.status, headers: response.headers };
    const plan = this.#attempts.plan(head);
    if ("decided_by" in plan) {
      response.body?.cancel().catch(() => {});
      return plan;
    }
    if (plan.handling === "pass") return response;
    if (response.body === null) {
      const verdict = this.#judge(head);
      return verdict.response ? verdict : response;
    }
    if (plan.handling === "events") return this.#stream(response, response.body, plan.limit);

    const prefix = await readPrefix(impatient(response, response.body), plan.limit);
    const transport = prefix.broken && this.#transportOf(prefix.broken.error, true);
    const verdict = this.#judge({ ...head, body: prefix.bytes, transport });
    if (!verdict.response) return withBody(response, prefix.replay());
    prefix.discard();
    return verdict;
  }

  #stream(response: Response, body: ReadableStream<Uint8Array>, limit: number): Response {
    const { status, headers } = response;
    const isLarge = (this.#request.text?.length ?? 0) > MOST_ARGUMENTS_PER_EVENT;
    const moment = isLarge ? { delivered: true, arguments: undefined } : { delivered: true };
    const events = judgeEvents(
      body,
      limit,
      (failure) => this.#attempts.judge({ status, headers, ...failure }, moment),
      (error) => {
        this.#request.signal?.throwIfAborted();
        return this.#transportOf(error, true);
      },
    );
    const withoutLength = new Headers(headers);
    withoutLength.delete("content-length");
    return withBody(response, events, withoutLength);
  }

  #judge(failure: Failure): Verdict {
    const mayResend = this.#request.replayable && this.#budget.allowsRetry && !this.#signal.aborted;
    return this.#attempts.judge(failure, {
      attempt: mayResend ? this.#attempts.number : undefined,
      remaining_ms: this.#deadline && Math.max(0, Math.floor(this.#deadline - performance.now())),
    });
  }

  #transportOf(error: unknown, sent: boolean): Transport {
    if (this.#signal.aborted) return this.#signal.reason?.name === "TimeoutError" ? "timeout" : "cancelled";
    const transport = transportOf(error);
    return sent && NOTHING_SENT.has(transport) ? "reset" : transport;
  }

  /** SDKs abort on their own timeouts and resend after a rejection, so an abort rejects only if nothing took effect. */
  #conclude({ envelope, response }: Verdict): Response {
    if (envelope?.outcome === "failed") this.#request.signal?.throwIfAborted();
    if (!response) throw new TypeError("fetch failed");
    return toResponse(response);
  }
}
