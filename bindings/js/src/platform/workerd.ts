/** What differs between runtimes, for workerd, which compiles WebAssembly only when a worker is uploaded. */
// @ts-expect-error: the build puts this file here, and wrangler makes a module of it.
import engine from "../engine.core.wasm";

export { transportOf } from "./browser.js";

export async function loadModule(): Promise<WebAssembly.Module> {
  return engine;
}

export const showsRedirects: boolean = true;
