/** One instance of the engine's core module, called through the canonical ABI as `docs/embedding.md` describes. */
import { CallError } from "./errors.js";

/** Text, or the same as UTF-8. */
export type Input = string | Uint8Array;

/** The functions that take a policy and a call. */
export type Question = "plan" | "decide" | "decide-split" | "explain";

type Export = (...values: number[]) => number;

/** A function of the `json` interface, and the one that frees its result. */
interface Entry {
  call: Export;
  free: Export;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** The most bytes that UTF-8 needs for one UTF-16 unit. */
const WIDEST_UNIT = 3;

/** Each method throws a `CallError` for input that the engine refuses. Anything else thrown is a trap. */
export class Instance {
  readonly #memory: WebAssembly.Memory;
  readonly #realloc: Export;
  readonly #unload: Export;
  readonly #entries: Record<Question | "load" | "closed", Entry>;
  #bytes = new Uint8Array();
  #words = new Uint32Array();
  /** The length of what `#write` wrote last. Returning a pair would allocate. */
  #written = 0;

  constructor(module: WebAssembly.Module) {
    const { exports } = new WebAssembly.Instance(module);
    const entry = (name: string): Entry => ({
      call: exports[`errwarden:policy/json@1.0.0#${name}`] as Export,
      free: exports[`cabi_post_errwarden:policy/json@1.0.0#${name}`] as Export,
    });
    this.#memory = exports.memory as WebAssembly.Memory;
    this.#realloc = exports.cabi_realloc as Export;
    this.#unload = exports["errwarden:policy/engine@1.0.0#unload"] as Export;
    this.#entries = {
      load: entry("load"),
      plan: entry("plan"),
      decide: entry("decide"),
      "decide-split": entry("decide-split"),
      explain: entry("explain"),
      closed: entry("closed"),
    };
  }

  /** The size of the instance's memory, in bytes. */
  get size(): number {
    return this.#view().length;
  }

  load(origin: string): string {
    const { call, free } = this.#entries.load;
    return this.#take(call(this.#write(origin), this.#written), free);
  }

  unload(policy: number): void {
    this.#unload(policy);
  }

  /** `plan` has no parameters for a body, and ignores the values given for them. */
  ask(question: Question, policy: number, json: Input, body?: Input): string {
    const { call, free } = this.#entries[question];
    const result =
      body === undefined
        ? call(policy, this.#write(json), this.#written, 0, 0, 0)
        : call(policy, this.#write(json), this.#written, 1, this.#write(body), this.#written);
    return this.#take(result, free);
  }

  closed(json: Input, body: Input | undefined, policyName: string, digest: string): string {
    const { call, free } = this.#entries.closed;
    const lower = (input: Input) => [this.#write(input), this.#written];
    const option = body === undefined ? [0, 0, 0] : [1, ...lower(body)];
    return this.#take(call(...lower(json), ...option, ...lower(policyName), ...lower(digest)), free);
  }

  /** Copies input into room that the engine will free, which it can do only if the room has exactly that length. */
  #write(input: Input): number {
    const { length } = input;
    this.#written = length;
    if (length === 0) return 1;
    const start = this.#realloc(0, 0, 1, length) >>> 0;
    if (typeof input !== "string") {
      this.#view().set(input, start);
      return start;
    }
    const { read, written } = encoder.encodeInto(input, this.#view().subarray(start, start + length));
    if (read === length) return start;

    const room = written + (length - read) * WIDEST_UNIT;
    const moved = this.#realloc(start, length, 1, room) >>> 0;
    const rest = encoder.encodeInto(input.slice(read), this.#view().subarray(moved + written, moved + room));
    this.#written = written + rest.written;
    return this.#realloc(moved, room, 1, this.#written) >>> 0;
  }

  /** Copies a `result<string, string>` out, and frees it. */
  #take(result: number, free: Export): string {
    const bytes = this.#view();
    const slot = result >>> 2;
    const refused = bytes[result >>> 0] !== 0;
    const start = this.#words[slot + 1] as number;
    const text = decoder.decode(bytes.subarray(start, start + (this.#words[slot + 2] as number)));
    free(result);
    if (refused) throw new CallError(text);
    return text;
  }

  /** Growing the memory empties every view of it. */
  #view(): Uint8Array {
    if (this.#bytes.length === 0) {
      this.#bytes = new Uint8Array(this.#memory.buffer);
      this.#words = new Uint32Array(this.#memory.buffer);
    }
    return this.#bytes;
  }
}
