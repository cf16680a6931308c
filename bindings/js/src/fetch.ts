import { Attempts, mergeContexts } from "./attempts.js";
import { RetryBudget } from "./http/budget.js";
import { contextOf } from "./http/context.js";
import { Exchange } from "./http/exchange.js";
import { prepare } from "./http/request.js";
import type { Context, Verdict } from "./types.js";
import type { Warden } from "./warden.js";

/** The longest delay that a timer can hold. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** Settings of {@link protectFetch}. */
export interface FetchOptions {
  /** Whose policy decides. Absent means the default policy. */
  tenant?: string;
  /** The time allowed for all attempts together, until the `Response` is handed over. Running out gives a verdict. */
  timeoutMs?: number;
  /** The upstream is known to honour `Idempotency-Key`, so a write that carries one may be resent. */
  honoursIdempotencyKey?: boolean;
  /** What the request cannot show, such as `roles`, hints in `tool`, or further `secrets`. */
  context?: Context;
  /** Sees every verdict: one for each inspected attempt, and one for each event of a stream. */
  onVerdict?: (verdict: Verdict) => void;
  /** Sends the requests. It must not retry by itself. Absent means the global `fetch`. */
  fetch?: typeof fetch;
}

/**
 * A `fetch` that obeys the policy: it resends what is safe to resend, and answers each failure, network errors included,
 * with the verdict's reply. Successes, streams and downloads pass as they come.
 *
 * It rejects for bad arguments, and with the signal's reason when the caller aborts. An abort that leaves a write in
 * doubt resolves with the verdict instead, since SDKs take a rejection as leave to send the write again.
 *
 * @throws CallError if `options.context` cannot be read.
 */
export function protectFetch(warden: Warden, options: FetchOptions = {}): typeof fetch {
  const { tenant, timeoutMs, honoursIdempotencyKey = false, context, onVerdict } = options;
  if (timeoutMs !== undefined && !(timeoutMs > 0 && timeoutMs <= LONGEST_TIMEOUT_MS)) {
    throw new RangeError(`timeoutMs must be above 0 and at most ${LONGEST_TIMEOUT_MS}, not ${timeoutMs}`);
  }
  if (context) warden.policy(tenant).plan({ context });
  // Taken now, so that the result may replace the global.
  const fetcher = options.fetch ?? globalThis.fetch;
  const budget = new RetryBudget();

  return async (input, init) => {
    const policy = warden.policy(tenant);
    const request = await prepare(input, init);
    const attempts = new Attempts(policy, mergeContexts(contextOf(request, honoursIdempotencyKey), context), onVerdict);
    return new Exchange(request, attempts, budget).run(fetcher, timeoutMs);
  };
}
