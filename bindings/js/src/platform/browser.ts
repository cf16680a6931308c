/** What differs between runtimes, for browsers. */
import type { Transport } from "../types.js";

export async function loadModule(): Promise<WebAssembly.Module> {
  return WebAssembly.compileStreaming(fetch(new URL("../engine.core.wasm", import.meta.url)));
}

export const showsRedirects: boolean = false;

/** All network errors look alike here, so none proves that nothing was sent. */
export function transportOf(_error: unknown): Transport {
  return "reset";
}
