/** The worker's bindings, as `wrangler.json` and the dashboard give them. */
export interface Env {
  POLICIES: KVNamespace;
  ORIGIN?: string;
  TENANT_HEADER?: string;
  HONOURS_IDEMPOTENCY_KEY?: boolean | string;
  TIMEOUT_MS?: number | string;
  REFRESH_MS?: number | string;
}

/** The variables, checked. */
export interface Settings {
  /** The address that each request's path is appended to. It has no trailing slash. */
  origin: string;
  /** The header that names the tenant. Absent: the host name does. */
  tenantHeader: string | undefined;
  honoursIdempotencyKey: boolean;
  timeoutMs: number;
  /** How long a policy serves before KV is asked again. */
  refreshMs: number;
}

/** Throws an error that names the variable at fault. */
export function readSettings(env: Env): Settings {
  const origin = URL.parse(env.ORIGIN ?? "");
  if (!origin || !/^https?:$/.test(origin.protocol) || origin.search || origin.username || origin.password) {
    throw new Error("ORIGIN must be an http or https address without a query or credentials");
  }
  const honoursKey = String(env.HONOURS_IDEMPOTENCY_KEY ?? false).toLowerCase();
  if (honoursKey !== "true" && honoursKey !== "false") throw new Error("HONOURS_IDEMPOTENCY_KEY must be true or false");
  return {
    origin: origin.origin + origin.pathname.replace(/\/$/, ""),
    tenantHeader: env.TENANT_HEADER || undefined,
    honoursIdempotencyKey: honoursKey === "true",
    timeoutMs: milliseconds("TIMEOUT_MS", env.TIMEOUT_MS ?? 120_000),
    refreshMs: milliseconds("REFRESH_MS", env.REFRESH_MS ?? 10_000),
  };
}

function milliseconds(name: string, value: number | string): number {
  const parsed = Number(value);
  if (!Number.isInteger(parsed) || parsed < 1)
    throw new Error(`${name} must be a whole number above 0, not "${value}"`);
  return parsed;
}
