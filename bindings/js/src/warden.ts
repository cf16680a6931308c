import { loadModule } from "#platform";
import { type Compiled, Engine } from "./engine.js";
import { PolicyError } from "./errors.js";
import { notify } from "./notify.js";
import { Policy } from "./policy.js";
import type { Call, PolicySource, Verdict } from "./types.js";

/** Settings of a {@link Warden}. */
export interface WardenOptions {
  /** Serves every tenant that has no policy of its own. Absent means `"default"`. */
  policy?: PolicySource;
  /** The compiled `errwarden/engine.wasm`, for where the package cannot find that file by itself. */
  module?: WebAssembly.Module;
  /** Hears of each trap. The call that met it gets the closed verdict, and the next one a new instance. */
  onTrap?: (trap: unknown) => void;
}

interface Serving {
  policy: Policy;
  compiled: Compiled;
}

let packagedModule: Promise<WebAssembly.Module> | undefined;

/** The engine, with a policy for each tenant. Make one, and share it: a decision is synchronous. */
export class Warden {
  readonly #engine: Engine;
  readonly #tenants = new Map<string, Serving>();
  #fallback: Serving;

  private constructor(module: WebAssembly.Module, { policy = "default", onTrap }: WardenOptions) {
    this.#engine = new Engine(module, (trap) => notify(onTrap, trap));
    this.#fallback = this.#compile(policy);
  }

  /** Starts the engine. Rejects with a `PolicyError` if the policy is refused. */
  static async create(options: WardenOptions = {}): Promise<Warden> {
    if (options.module) return new Warden(options.module, options);
    packagedModule ??= loadModule().catch((error: unknown) => {
      packagedModule = undefined;
      throw error;
    });
    return new Warden(await packagedModule, options);
  }

  /** Judges one call by a tenant's policy. Throws a `CallError` for a call that cannot be read. */
  decide(call: Call, tenant?: string): Verdict {
    return this.policy(tenant).decide(call);
  }

  /** The policy that serves a tenant now. */
  policy(tenant?: string): Policy {
    const own = tenant === undefined ? undefined : this.#tenants.get(tenant);
    return (own ?? this.#fallback).policy;
  }

  /** Gives a tenant a policy, from its next call on. Throws a `PolicyError`, and changes nothing, if it is refused. */
  setPolicy(tenant: string, source: PolicySource): Policy {
    const serving = this.#compile(source);
    this.removePolicy(tenant);
    this.#tenants.set(tenant, serving);
    return serving.policy;
  }

  /** The same for all tenants that have no policy of their own. */
  setDefaultPolicy(source: PolicySource): Policy {
    const old = this.#fallback;
    this.#fallback = this.#compile(source);
    this.#engine.retire(old.compiled);
    return this.#fallback.policy;
  }

  /** Returns a tenant to the default policy. */
  removePolicy(tenant: string): void {
    const old = this.#tenants.get(tenant);
    this.#tenants.delete(tenant);
    if (old) this.#engine.retire(old.compiled);
  }

  /** Why a policy would be refused, if it would. Changes nothing. */
  check(source: PolicySource): PolicyError | undefined {
    try {
      this.#engine.retire(this.#engine.compile(source));
      return undefined;
    } catch (error) {
      if (error instanceof PolicyError) return error;
      throw error;
    }
  }

  #compile(source: PolicySource): Serving {
    const compiled = this.#engine.compile(source);
    return { compiled, policy: new Policy(this.#engine, compiled) };
  }
}
