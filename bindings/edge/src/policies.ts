/** Keeps a warden's policies in step with KV. */
import type { PolicyError, Warden } from "errwarden";

/** The tenant whose policy serves those that have none. */
const EVERYONE = "*";

/** A client may be free to choose the host name, so the tenants that are remembered are bounded. */
const MOST_TENANTS = 1000;
const MOST_FILES = 8;
/** KV refuses a key over 512 bytes, and a character takes up to three. */
const LONGEST_TENANT = 160;

interface Known {
  checkedAt: number;
  /** The files last seen in KV, good or not, as JSON. Absent if there were none. */
  seen?: string;
  /** The files that serve. Empty if the tenant has no policy. */
  serving: string[];
}

export class Policies {
  readonly #warden: Warden;
  readonly #store: KVNamespace;
  readonly #refreshMs: number;
  readonly #known = new Map<string, Known>();

  constructor(warden: Warden, store: KVNamespace, refreshMs: number) {
    this.#warden = warden;
    this.#store = store;
    this.#refreshMs = refreshMs;
  }

  /** The name under which the warden holds the policy for `tenant`. Rejects if KV fails before that is known. */
  async resolve(tenant: string | undefined): Promise<string> {
    const own = tenant && tenant.length <= LONGEST_TENANT ? await this.#current(tenant) : undefined;
    if (tenant && own?.serving.length) return tenant;
    await this.#current(EVERYONE);
    return EVERYONE;
  }

  async #current(tenant: string): Promise<Known> {
    const known = this.#known.get(tenant);
    if (known && Date.now() - known.checkedAt < this.#refreshMs) return known;
    // Other requests go on with what there is: a worker's request cannot wait for another's I/O.
    if (known) known.checkedAt = Date.now();
    try {
      return await this.#refresh(tenant);
    } catch (error) {
      if (!known) throw error;
      console.error({ message: "KV failed, and the last good policy serves on", tenant, error: String(error) });
      return known;
    }
  }

  async #refresh(tenant: string): Promise<Known> {
    const text = await this.#store.get(`policy:${tenant}`);
    if (text === null) {
      if (this.#known.get(tenant)?.seen) await this.#store.delete(`last-good:${tenant}`).catch(logWriteFailure);
      return this.#serve(tenant, { serving: [] });
    }
    const { files, refusal } = await this.#readChain(text, this.#known.get(tenant));
    const seen = JSON.stringify(files);
    const known = this.#known.get(tenant);
    if (known?.seen === seen) return known;

    // A new isolate has never seen the last good policy, so KV keeps a copy.
    const lastGood = await this.#store.get(`last-good:${tenant}`);
    if (refusal) {
      console.error({ message: "a policy was refused", tenant, diagnostics: refusal.message });
      const stored: string[] = JSON.parse(lastGood ?? "[]");
      return this.#serve(tenant, { seen, serving: known?.serving.length ? known.serving : stored });
    }
    if (lastGood !== seen) await this.#store.put(`last-good:${tenant}`, seen).catch(logWriteFailure);
    return this.#serve(tenant, { seen, serving: files });
  }

  /** A policy and the files that it extends, which only the engine can name. */
  async #readChain(text: string, known: Known | undefined): Promise<{ files: string[]; refusal?: PolicyError }> {
    const files = [text];
    if (known?.serving.length === 1 && known.serving[0] === text) return { files };
    for (;;) {
      const refusal = this.#warden.check({ toml: files });
      const wanted = files.length < MOST_FILES && refusal?.wantedFile;
      const parent = wanted ? await this.#store.get(`file:${wanted}`) : null;
      if (parent === null) return { files, refusal };
      files.push(parent);
    }
  }

  /** Changes the warden and what is known in one step, so that overlapping refreshes cannot part them. */
  #serve(tenant: string, state: Omit<Known, "checkedAt">): Known {
    const source = state.serving.length > 0 ? { toml: state.serving } : undefined;
    if (tenant === EVERYONE) this.#warden.setDefaultPolicy(source ?? "default");
    else if (source) this.#warden.setPolicy(tenant, source);
    else this.#warden.removePolicy(tenant);
    const known = { ...state, checkedAt: Date.now() };
    this.#known.delete(tenant);
    this.#known.set(tenant, known);
    if (this.#known.size > MOST_TENANTS) this.#forgetOldest();
    return known;
  }

  #forgetOldest(): void {
    const [oldest] = this.#known.keys();
    if (oldest === undefined) return;
    this.#known.delete(oldest);
    this.#warden.removePolicy(oldest);
  }
}

/** KV allows one write a second to a key, and several isolates may try at once. One success is enough. */
function logWriteFailure(error: unknown): void {
  console.warn({ message: "the copy of the last good policy was not updated", error: String(error) });
}
