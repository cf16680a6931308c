/** A worker that fronts one origin, and puts its replies through each tenant's policy. */
import { protectFetch, toResponse, type Verdict, Warden } from "errwarden";
import { Policies } from "./policies.js";
import { type Env, readSettings, type Settings } from "./settings.js";

const warden = await Warden.create({ onTrap: (trap) => console.error({ message: "trap", error: String(trap) }) });

let gateway: Gateway | undefined;

class Gateway {
  readonly #settings: Settings;
  readonly #policies: Policies;
  /** One for each policy, so that a tenant cannot spend another's retry budget. */
  readonly #fetchers = new WeakMap<object, typeof fetch>();

  constructor(env: Env) {
    this.#settings = readSettings(env);
    this.#policies = new Policies(warden, env.POLICIES, this.#settings.refreshMs);
  }

  /** Everything that can fail before the request is sent. */
  async route(request: Request): Promise<() => Promise<Response>> {
    const { origin, tenantHeader } = this.#settings;
    const url = new URL(request.url);
    const named = tenantHeader ? request.headers.get(tenantHeader) : url.hostname;
    const tenant = await this.#policies.resolve(named ?? undefined);
    const forwarded = new Request(origin + url.pathname + url.search, request);
    forwarded.headers.set("x-forwarded-host", url.host);
    const fetcher = this.#fetcherOf(tenant);
    return () => fetcher(forwarded);
  }

  #fetcherOf(tenant: string): typeof fetch {
    const policy = warden.policy(tenant);
    const { timeoutMs, honoursIdempotencyKey } = this.#settings;
    const onVerdict = (verdict: Verdict) => logFailure(tenant, verdict);
    const fetcher =
      this.#fetchers.get(policy) ?? protectFetch(warden, { tenant, timeoutMs, honoursIdempotencyKey, onVerdict });
    this.#fetchers.set(policy, fetcher);
    return fetcher;
  }
}

/** Logs no text of the upstream's. */
function logFailure(tenant: string, { envelope, decided_by }: Verdict): void {
  if (!envelope) return;
  const { code, outcome, action, request_id } = envelope;
  console.log({ tenant, code, outcome, action, request_id, ...decided_by });
}

/** The answer when the settings are wrong or the tenant's policy cannot be known. The origin was not asked. */
function refuse(request: Request, error: unknown): Response {
  console.error({ message: "a request was refused", error: String(error) });
  const failure = { transport: "connect", source: "gateway" } as const;
  const { response } = warden.decide({ failure, context: { method: request.method } });
  return response ? toResponse(response) : new Response(null, { status: 503 });
}

export default {
  async fetch(request, env) {
    let send: () => Promise<Response>;
    try {
      gateway ??= new Gateway(env);
      send = await gateway.route(request);
    } catch (error) {
      return refuse(request, error);
    }
    return send();
  },
} satisfies ExportedHandler<Env>;
