// The examples, which are also the manual's, run on the packed tarball outside the repository.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cp, mkdtemp, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { serve } from "./support.js";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const cwd = await mkdtemp(join(tmpdir(), "errwarden-"));
const run = async (...[command, ...args]) => (await promisify(execFile)(command, args, { cwd })).stdout.trim();
after(() => rm(cwd, { recursive: true }));

await writeFile(join(cwd, "package.json"), '{"type": "module"}');
await cp(path("../examples"), cwd, { recursive: true });
// The other tests are using the build that `prepack` would make again.
const tarball = await run("npm", "pack", "--ignore-scripts", "--silent", path(".."));
await run("npm", "install", "--offline", `./${tarball}`);
await symlink(path("../../../node_modules/@modelcontextprotocol"), join(cwd, "node_modules/@modelcontextprotocol"));

test("decide.js", async () => {
  assert.equal(await run("node", "decide.js"), "Seat 4 is locked by [address]");
});

test("fetch.js", async (t) => {
  const { url } = await serve(t, (_, response) => response.writeHead(503).end());
  assert.equal(await run("node", "fetch.js", url), "unavailable indeterminate verify_first");
});

test("mcp-server.js", async (t) => {
  const client = new Client({ name: "guest", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: ["mcp-server.js"], cwd }));
  t.after(() => client.close());
  const { code, message, outcome } = (await client.callTool({ name: "book" })).structuredContent.error;
  assert.deepEqual([code, message, outcome], ["declined", "The venue is closed on Sundays", "failed"]);
});

test("the manual shows each example as it is", async () => {
  const manual = await readFile(path("../../../docs/javascript.md"), "utf8");
  for (const name of await readdir(path("../examples"))) {
    assert.ok(manual.includes(await readFile(path(`../examples/${name}`), "utf8")), name);
  }
});
