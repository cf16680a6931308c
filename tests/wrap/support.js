import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const errwarden = process.env.ERRWARDEN ?? here("../../target/release/errwarden");

/** It has no shape that a scrubber could recognize, so only knowing it hides it. */
export const newSecret = () => `plum${randomBytes(4).toString("hex")}`;

export function scratch(t) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "errwarden-wrap-")));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const linesOf = (file) => (existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : []);

export async function until(condition) {
  const deadline = Date.now() + 60_000;
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, `never true: ${condition}`);
    await sleep(20);
  }
}

export function envelopeOf(result) {
  assert.equal(result.isError, true, JSON.stringify(result));
  return JSON.parse(result.content[0].text).error;
}

export function assertEnvelope(result, expected) {
  const envelope = envelopeOf(result);
  assert.deepEqual(envelope, { ...envelope, ...expected });
}

/** The 1.x client stops at revision 2025-11-25. The 2.x client tries the newest, and falls back. */
export const sdks = [
  {
    name: "client 1.x",
    isNewest: false,
    Client: OldClient,
    Transport: OldTransport,
    call: (client, params, options) => client.callTool(params, undefined, options),
  },
  {
    name: "client 2.x",
    isNewest: true,
    Client,
    Transport: StdioClientTransport,
    call: (client, params, options) => client.callTool(params, options),
  },
];

/** Starts `errwarden ARGS` as a client's configuration would, and lists the tools as clients do. */
export async function connect(t, sdk, args, { env = {}, cwd, capabilities = {}, prepare = () => {} } = {}) {
  const versionNegotiation = { mode: "auto" };
  const client = new sdk.Client({ name: "test", version: "1" }, { capabilities, versionNegotiation });
  prepare(client);
  const transport = new sdk.Transport({ command: errwarden, args, cwd, env, stderr: "pipe" });
  const session = {
    client,
    log: "",
    call: (name, input = {}, options = {}) => sdk.call(client, { name, arguments: input }, options),
  };
  transport.stderr.on("data", (text) => {
    session.log += text;
  });
  t.after(() => client.close());
  await client.connect(transport);
  await client.listTools();
  return session;
}
