import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { CreateMessageRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { assertEnvelope, connect, envelopeOf, here, newSecret, scratch, sdks } from "./support.js";

const everything = ["wrap", "--", here("node_modules/.bin/mcp-server-everything")];

/** The arguments in the manual's client configuration, with the server that is installed here. */
function fromTheManual(folder) {
  const [, json] = readFileSync(here("../../docs/wrap.md"), "utf8").match(/```json\n(.*?)```/s);
  const { command, args } = JSON.parse(json).mcpServers.notes;
  assert.equal(command, "errwarden");
  return [...args.slice(0, args.indexOf("--") + 1), here("node_modules/.bin/mcp-server-filesystem"), folder];
}

for (const sdk of sdks) {
  describe(`real servers and ${sdk.name}`, () => {
    test("server-filesystem", async (t) => {
      const folder = scratch(t);
      const { call } = await connect(t, sdk, fromTheManual(folder));
      const [path, missing] = [join(folder, "log.txt"), join(folder, "missing.txt")];
      const content = '{"error": {"code": "not_found"}}\nError: at /srv/app/main.py, 10.0.0.7';
      await call("write_file", { path, content });
      assert.equal((await call("read_text_file", { path })).content[0].text, content);

      const result = await call("read_text_file", { path: missing });
      assertEnvelope(result, { code: "not_found", outcome: "failed", retryable: false });
      assert.ok(envelopeOf(result).message.includes(missing), "the caller's own path stays");

      const outside = envelopeOf(await call("read_text_file", { path: join(scratch(t), "other.txt") }));
      assert.equal(outside.code, "permission_denied");
      assert.ok(!JSON.stringify(outside).includes(folder), "the server's path goes");
      assertEnvelope(await call("write_file", { path }), { code: "invalid_input", action: "fix_request" });
    });

    test("server-everything: a secret in a success, progress, and calls side by side", async (t) => {
      const secret = newSecret();
      const { client, call } = await connect(t, sdk, everything, { env: { SHOP_API_KEY: secret, SHOP: "north" } });
      const variables = JSON.parse((await call("get-env")).content[0].text);
      assert.equal(variables.SHOP, "north");
      assert.ok(variables.SHOP_API_KEY && !JSON.stringify(variables).includes(secret));

      // It would take an hour, so progress and other answers can only come while it is open.
      const stop = new AbortController();
      let long;
      await new Promise((onprogress) => {
        const options = { onprogress, signal: stop.signal };
        long = call("trigger-long-running-operation", { duration: 3600, steps: 36_000 }, options);
      });
      const messages = Array.from({ length: 50 }, (_, index) => `call ${index}`);
      const echoes = await Promise.all(messages.map((message) => call("echo", { message })));
      assert.deepEqual(
        echoes.map((echo) => echo.content[0].text),
        messages.map((message) => `Echo: ${message}`),
      );
      stop.abort();
      await assert.rejects(long);
      await assert.rejects(client.getPrompt({ name: "no-such-prompt" }), { code: -32602 });
    });

    test("server-everything: the server asks the client", async (t) => {
      const method = sdk.isNewest ? "sampling/createMessage" : CreateMessageRequestSchema;
      const answer = { model: "none", role: "assistant", content: { type: "text", text: "forty-two" } };
      const prepare = (client) => client.setRequestHandler(method, () => answer);
      const { call } = await connect(t, sdk, everything, { capabilities: { sampling: {} }, prepare });
      assert.match((await call("trigger-sampling-request", { prompt: "?" })).content[0].text, /forty-two/);
    });

    test("mcp-server-git", async (t) => {
      const repo_path = scratch(t);
      const git = (...args) => execFileSync("git", ["-C", repo_path, ...args], { encoding: "utf8" });
      git("init", "--quiet", "--initial-branch=main");
      writeFileSync(join(repo_path, "a.txt"), "a");
      const { client, call } = await connect(t, sdk, ["wrap", "--trust-hints", "--", "mcp-server-git"]);
      assert.equal(client.getNegotiatedProtocolVersion?.(), sdk.isNewest ? "2026-07-28" : undefined);

      await call("git_add", { repo_path, files: ["a.txt"] });
      await call("git_commit", { repo_path, message: "Error: a message is data" });
      assert.equal(git("rev-list", "--count", "HEAD").trim(), "1");
      assert.match((await call("git_log", { repo_path })).content[0].text, /Error: a message is data/);
      const envelope = envelopeOf(await call("git_show", { repo_path, revision: "no-such-branch" }));
      assert.deepEqual([envelope.outcome, envelope.retryable], ["failed", false]);
      assert.match(envelope.message, /no-such-branch/);
    });
  });
}
