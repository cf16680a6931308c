// Bundles a worker as `wrangler deploy` does, from the shipped configuration, and runs it in workerd.
import { execFile } from "node:child_process";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Miniflare } from "miniflare";

const cwd = fileURLToPath(new URL("..", import.meta.url));
const config = JSON.parse(await readFile(join(cwd, "wrangler.json"), "utf8"));

/** The modules of a worker, its entry first. */
export async function bundle(main = config.main) {
  const out = await mkdtemp(join(tmpdir(), "errwarden-"));
  // The banner looks for a newer wrangler.
  const env = { ...process.env, WRANGLER_SEND_METRICS: "false", WRANGLER_HIDE_BANNER: "true", WRANGLER_LOG_PATH: out };
  try {
    await promisify(execFile)("npx", ["--no", "--", "wrangler", "deploy", main, "--dry-run", "--outdir", out], {
      cwd,
      env,
    });
    const names = await readdir(out);
    const read = async (type, ending) => {
      const name = names.find((name) => name.endsWith(ending));
      return { type, path: `/${name}`, contents: await readFile(join(out, name)) };
    };
    return [await read("ESModule", ".js"), await read("CompiledWasm", ".wasm")];
  } finally {
    await rm(out, { recursive: true });
  }
}

/** Miniflare's options for a worker with the shipped configuration and further variables. */
export function optionsFor(modules, vars = {}) {
  return {
    modules,
    modulesRoot: "/",
    compatibilityDate: config.compatibility_date,
    compatibilityFlags: config.compatibility_flags,
    kvNamespaces: config.kv_namespaces.map(({ binding }) => binding),
    bindings: { ...config.vars, ...vars },
    // Otherwise Miniflare downloads sample request metadata.
    cf: false,
  };
}

export async function start(options) {
  const workerd = new Miniflare(options);
  await workerd.ready;
  return workerd;
}
