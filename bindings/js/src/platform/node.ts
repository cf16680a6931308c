/** What differs between runtimes, for Node. `#platform` in package.json picks one file of this folder. */
import { subscribe } from "node:diagnostics_channel";
import { readFile } from "node:fs/promises";
import type { Transport } from "../types.js";

/** Compiles the engine that ships in the package. */
export async function loadModule(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await readFile(new URL("../engine.core.wasm", import.meta.url)));
}

/** Whether `redirect: "manual"` shows the redirect. */
export const showsRedirects: boolean = true;

// An error's code does not say when it arose: ETIMEDOUT and TLS errors also come after sending. Node's fetch announces
// those that arise while it connects.
const whileConnecting = new WeakSet<object>();
subscribe("undici:client:connectError", (message) => {
  const { error } = message as { error: unknown };
  if (error instanceof Object) whileConnecting.add(error);
});

/** Names the error of a `fetch`, or of reading its body. */
export function transportOf(error: unknown): Transport {
  const cause = error instanceof Error ? error.cause : undefined;
  if (!(cause instanceof Error)) return "reset";
  const { code, syscall } = cause as NodeJS.ErrnoException;
  if (!whileConnecting.has(cause)) return /TIMEOUT|TIMEDOUT/.test(String(code)) ? "timeout" : "reset";
  if (syscall === "getaddrinfo") return "dns";
  const unconnected = syscall === "connect" || cause instanceof AggregateError || code === "UND_ERR_CONNECT_TIMEOUT";
  return unconnected ? "connect" : "tls";
}
