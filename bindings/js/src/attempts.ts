/** What the fetch and MCP adapters share: the questions put to one policy over the attempts of one call. */
import { notify } from "./notify.js";
import type { Policy } from "./policy.js";
import type { Context, Failure, Outcome, Plan, Verdict } from "./types.js";

/** What an adapter knows of a call, with what the application adds on top. Secrets and a tool's facts add up. */
export function mergeContexts(found: Context, given: Context = {}): Context {
  return {
    ...found,
    ...given,
    tool: (found.tool || given.tool) && { ...found.tool, ...given.tool },
    secrets: [...(found.secrets ?? []), ...(given.secrets ?? [])],
  };
}

/** Once a call has been sent nothing here throws, since many callers answer an exception by sending it again. */
export class Attempts {
  readonly #policy: Policy;
  readonly #context: Context;
  readonly #onVerdict: ((verdict: Verdict) => void) | undefined;
  #number = 1;
  #earlierOutcome: Outcome | undefined;

  constructor(policy: Policy, context: Context, onVerdict?: (verdict: Verdict) => void) {
    this.#policy = policy;
    this.#context = context;
    this.#onVerdict = onVerdict;
    this.#earlierOutcome = context.earlier_outcome;
  }

  /** Which attempt this is, from 1. */
  get number(): number {
    return this.#number;
  }

  /** Notes that part of this attempt may have taken effect, whatever comes of the rest. */
  doubt(): void {
    if ((this.#earlierOutcome ?? "failed") === "failed") this.#earlierOutcome = "indeterminate";
  }

  /** The plan for a reply's body, or the closed verdict if there can be none. */
  plan(failure: Failure): Plan | Verdict {
    try {
      return this.#policy.plan({ failure, context: this.#context });
    } catch {
      return this.#report(this.#policy.closed({ context: this.#context }));
    }
  }

  /** The verdict on this attempt. It asks for a resend only if `moment` has the `attempt`. */
  judge(failure: Failure, moment?: Context): Verdict {
    const context = {
      now_ms: Date.now(),
      seed: Math.floor(Math.random() * 2 ** 32),
      ...this.#context,
      attempt: undefined,
      earlier_outcome: this.#earlierOutcome,
      ...moment,
    };
    try {
      return this.#report(this.#policy.decide({ failure, context }));
    } catch {
      return this.#report(this.#policy.closed({ context }));
    }
  }

  /** Waits for the next attempt if the verdict asks for one. False if it does not, or if `signal` ends the wait. */
  async next(verdict: Verdict, signal: AbortSignal): Promise<boolean> {
    if (!verdict.retry?.automatic) return false;
    this.#earlierOutcome = verdict.envelope.outcome;
    await sleep(verdict.retry.after_ms ?? 0, signal);
    if (signal.aborted) return false;
    this.#number++;
    return true;
  }

  #report(verdict: Verdict): Verdict {
    notify(this.#onVerdict, verdict);
    return verdict;
  }
}

function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) return resolve();
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      resolve();
    };
    // Timers may fire a millisecond early, and a stated wait is never undercut.
    const timer = setTimeout(wake, ms + 1);
    signal.addEventListener("abort", wake);
  });
}
