import { encodeBody, encodeCall } from "./encode.js";
import type { Compiled, Engine } from "./engine.js";
import { CallError } from "./errors.js";
import type { Input } from "./instance.js";
import type { Call, Explanation, Plan, Verdict } from "./types.js";

/**
 * One version of one policy. It never changes, so whoever holds it finishes on it after a swap.
 * Its methods throw a {@link CallError} for a call that cannot be read, such as one with a misspelt key.
 */
export class Policy {
  /** The policy's name. */
  readonly name: string;
  /** Follows the policy's meaning: comments, spacing and line ends do not change it. */
  readonly digest: string;
  readonly #engine: Engine;
  readonly #compiled: Compiled;

  /** Policies come from a `Warden`. */
  constructor(engine: Engine, compiled: Compiled) {
    this.name = compiled.name;
    this.digest = compiled.digest;
    this.#engine = engine;
    this.#compiled = compiled;
  }

  /** Judges one call. If the engine traps, the verdict is the closed one. */
  decide(call: Call): Verdict {
    const json = encodeCall(call);
    const body = encodeBody(call);
    try {
      return parseSplit(this.#engine.ask("decide-split", this.#compiled, json, body));
    } catch (error) {
      return JSON.parse(this.#closedAfter(error, json, body));
    }
  }

  /** `decide` from JSON text to JSON text, byte for byte as in every runtime. `body` stands for `failure.body`. */
  decideJson(call: string | Uint8Array, body?: string | Uint8Array): string {
    try {
      return this.#engine.ask("decide", this.#compiled, call, body);
    } catch (error) {
      return this.#closedAfter(error, call, body);
    }
  }

  /** Says whether a body needs reading, from a call that does not have it yet. Throws if the engine traps. */
  plan(call: Call): Plan {
    return JSON.parse(this.#engine.ask("plan", this.#compiled, encodeCall(call)));
  }

  /** The verdict together with its reasons. Throws if the engine traps. */
  explain(call: Call): Explanation {
    return JSON.parse(this.#engine.ask("explain", this.#compiled, encodeCall(call), encodeBody(call)));
  }

  /** The verdict for a call that could not be judged: `internal`, no retry, none of its text. Never throws. */
  closed(call: Call): Verdict {
    return JSON.parse(this.#engine.closed(this.#compiled, encodeCall({ context: call.context })));
  }

  #closedAfter(error: unknown, call: Input, body: Input | undefined): string {
    if (error instanceof CallError) throw error;
    return this.#engine.closed(this.#compiled, call, body);
  }
}

/** Reads a line of JSON, and the reply's body after it. */
function parseSplit(text: string): Verdict {
  const end = text.indexOf("\n");
  const verdict: Verdict = JSON.parse(text.slice(0, end));
  if (verdict.response) verdict.response.body = text.slice(end + 1);
  return verdict;
}
