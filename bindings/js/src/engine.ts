/** Keeps an instance alive: loads policies into it when they are first needed, and replaces it when it is spent. */
import { CallError, PolicyError } from "./errors.js";
import { type Input, Instance, type Question } from "./instance.js";
import lastResort from "./last-resort.js";
import type { Diagnostic, PolicySource } from "./types.js";

/** WebAssembly memory never shrinks, so an instance that bodies have grown by this many bytes is dropped. */
const MOST_GROWTH = 8 << 20;

/** A policy that the engine has accepted, with what it takes to load it again. */
export interface Compiled {
  readonly origin: string;
  readonly name: string;
  readonly digest: string;
  retired: boolean;
}

type LoadResult =
  { handle: number; name: string; digest: string } | { diagnostics: Diagnostic[]; wanted_file?: string };

/** An instance and what it holds. */
class Resident {
  readonly instance: Instance;
  readonly handles = new Map<Compiled, number>();
  /** Rises with what policies take, so that only bodies count against it. */
  sizeLimit: number;

  constructor(module: WebAssembly.Module) {
    this.instance = new Instance(module);
    this.sizeLimit = this.instance.size + MOST_GROWTH;
  }

  load(origin: string): Extract<LoadResult, { handle: number }> {
    const before = this.instance.size;
    const result: LoadResult = JSON.parse(this.instance.load(origin));
    if ("diagnostics" in result) throw new PolicyError(result.diagnostics, result.wanted_file ?? undefined);
    this.sizeLimit += this.instance.size - before;
    return result;
  }

  handleOf(policy: Compiled): number {
    let handle = this.handles.get(policy);
    if (handle === undefined) {
      handle = this.load(policy.origin).handle;
      this.handles.set(policy, handle);
    }
    return handle;
  }
}

export class Engine {
  readonly #module: WebAssembly.Module;
  readonly #onTrap: (trap: unknown) => void;
  #resident: Resident | undefined;

  constructor(module: WebAssembly.Module, onTrap: (trap: unknown) => void) {
    this.#module = module;
    this.#onTrap = onTrap;
  }

  compile(source: PolicySource): Compiled {
    const origin = JSON.stringify(typeof source === "string" ? { shipped: source } : { files: [source.toml].flat() });
    return this.#use((resident) => {
      const { handle, name, digest } = resident.load(origin);
      const policy = { origin, name, digest, retired: false };
      resident.handles.set(policy, handle);
      return policy;
    });
  }

  /** Frees a policy. A call under way may load it again, so each retirement sweeps up the earlier ones too. */
  retire(policy: Compiled): void {
    policy.retired = true;
    this.#use(({ instance, handles }) => {
      for (const [loaded, handle] of handles) {
        if (!loaded.retired) continue;
        handles.delete(loaded);
        instance.unload(handle);
      }
    });
  }

  ask(question: Question, policy: Compiled, call: Input, body?: Input): string {
    return this.#use((resident) => resident.instance.ask(question, resident.handleOf(policy), call, body));
  }

  /** The verdict for a call that could not be judged. The body only lends its id, and may be what broke the engine. */
  closed(policy: Compiled, call: Input, body?: Input): string {
    try {
      return this.#use(({ instance }) => instance.closed(call, body, policy.name, policy.digest));
    } catch {
      return body === undefined ? lastResort : this.closed(policy, call);
    }
  }

  #use<T>(work: (resident: Resident) => T): T {
    try {
      this.#resident ??= new Resident(this.#module);
      return work(this.#resident);
    } catch (error) {
      if (!(error instanceof CallError || error instanceof PolicyError)) {
        this.#resident = undefined;
        this.#onTrap(error);
      }
      throw error;
    } finally {
      if (this.#resident && this.#resident.instance.size > this.#resident.sizeLimit) this.#resident = undefined;
    }
  }
}
