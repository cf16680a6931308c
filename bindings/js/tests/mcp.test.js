// The official clients against real protected servers, every version with every other, over Streamable HTTP.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import * as clientTwo from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { UrlElicitationRequiredError } from "@modelcontextprotocol/sdk/types.js";
import * as serverTwo from "@modelcontextprotocol/server";
import { protectFetch, Warden } from "errwarden";
import { protectServer, TargetError, ToolError } from "errwarden/mcp";
import { z } from "zod";
import { gate, newSecret, serve } from "./support.js";

const warden = await Warden.create();
const info = { name: "shop", version: "1.0.0" };
const secret = newSecret();
const token = newSecret();
const say = (text) => ({ content: [{ type: "text", text }] });
const reset = () => Object.assign(new Error("read ECONNRESET"), { code: "ECONNRESET" });

/** Each takes a function that fills a new server, and gives a handler of web requests. */
const servers = {
  "1.x": (fill) => async (request, options) => {
    const transport = new WebStandardStreamableHTTPServerTransport();
    await fill(new McpServer(info)).connect(transport);
    return transport.handleRequest(request, options);
  },
  "2.x": (fill) => serverTwo.createMcpHandler(() => fill(new serverTwo.McpServer(info))).fetch,
};

const clients = {
  "1.x": [() => new Client(info), StreamableHTTPClientTransport],
  "2.x": [
    () => new clientTwo.Client(info, { versionNegotiation: { mode: "auto" } }),
    clientTwo.StreamableHTTPClientTransport,
  ],
};

async function connect(t, clientVersion, handle, transportOptions) {
  const { url } = await serve(t, async ({ method, url: path, headers, body }, response) => {
    const request = new Request(url + path, { method, headers, body: body || undefined });
    const reply = await handle(request, { authInfo: { token, clientId: "acme", scopes: [] } });
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
    for await (const piece of reply.body ?? []) response.write(piece);
    response.end();
  });
  const [newClient, Transport] = clients[clientVersion];
  const client = newClient();
  await client.connect(new Transport(new URL(url), transportOptions));
  t.after(() => client.close());
  // The 1.x client checks results against the schemas that it has listed.
  await client.listTools();
  return client;
}

function envelopeIn(result) {
  assert.equal(result.isError, true);
  return JSON.parse(result.content[0].text).error;
}

/** A client of a protected server with one tool, called `act`. */
async function withTool(t, [serverVersion, clientVersion], config, handler, options) {
  const runs = [];
  const fill = (server) => {
    server.registerTool("act", config, (...parameters) => handler(runs.push(parameters), ...parameters));
    return protectServer(server, warden, { context: { secrets: [secret] }, ...options });
  };
  const client = await connect(t, clientVersion, servers[serverVersion](fill));
  return { runs, client, call: (args = {}) => client.callTool({ name: "act", arguments: args }) };
}

for (const pair of Object.keys(servers).flatMap((server) => Object.keys(clients).map((client) => [server, client]))) {
  describe(`server ${pair[0]}, client ${pair[1]}`, () => {
    test("a success arrives as it was", async (t) => {
      const result = { ...say('{"total":3}'), structuredContent: { total: 3 } };
      const { call } = await withTool(t, pair, { outputSchema: z.object({ total: z.number() }) }, () => result);
      const { content, structuredContent, isError } = await call();
      assert.deepEqual({ content, structuredContent, isError }, { ...result, isError: undefined });
    });

    for (const [kind, config] of Object.entries({
      with: { outputSchema: z.object({ id: z.string() }) },
      without: {},
    })) {
      test(`an exception in a tool ${kind} an outputSchema arrives as an envelope, without its words`, async (t) => {
        const { call, runs } = await withTool(t, pair, config, () => {
          throw new TypeError(`ledger shard nine rejected ${secret}`);
        });
        const result = await call();
        assert.equal(envelopeIn(result).outcome, "indeterminate");
        assert.deepEqual(result.structuredContent?.error, kind === "with" ? undefined : envelopeIn(result));
        assert.doesNotMatch(JSON.stringify(result), new RegExp(`shard|${secret}`));
        assert.equal(runs.length, 1);
      });
    }

    test("a deliberate error keeps its message, less the credentials", async (t) => {
      const { call } = await withTool(t, pair, {}, () => {
        throw new ToolError(`The venue is closed on Sundays, ${secret} ${token}`);
      });
      const { message } = envelopeIn(await call());
      assert.equal(message, "The venue is closed on Sundays, [credential] [credential]");
    });

    test("bad arguments, which the SDK itself refuses, arrive as an envelope", async (t) => {
      const { call, runs } = await withTool(t, pair, { inputSchema: z.object({ seats: z.number() }) }, () => say("ok"));
      const { code, outcome, action } = envelopeIn(await call({ seats: "many" }));
      assert.deepEqual([code, outcome, action, runs.length], ["invalid_input", "failed", "fix_request", 0]);
    });

    test("a write whose output breaks its schema is known to have run", async (t) => {
      const config = { outputSchema: z.object({ id: z.string() }) };
      const { call } = await withTool(t, pair, config, () => ({ content: [], structuredContent: { id: 7 } }));
      const { code, outcome } = envelopeIn(await call());
      assert.deepEqual([code, outcome], ["invalid_output", "succeeded"]);
    });

    test("a read is run again after a transient failure, and a write is not", async (t) => {
      const flaky = (run) => (run < 2 ? Promise.reject(new TypeError("fetch failed", { cause: reset() })) : say("ok"));
      const read = await withTool(t, pair, { annotations: { readOnlyHint: true } }, flaky);
      assert.deepEqual([(await read.call()).content, read.runs.length], [say("ok").content, 2]);
      const write = await withTool(t, pair, {}, flaky);
      assert.deepEqual([envelopeIn(await write.call()).action, write.runs.length], ["verify_first", 1]);
    });

    test("an unprotected server's errors are caught by a protected fetch in the client", async (t) => {
      const fill = (server) => {
        server.registerTool("act", {}, () => ({ ...say("no route to 10.2.3.4:5432"), isError: true }));
        return server;
      };
      const client = await connect(t, pair[1], servers[pair[0]](fill), { fetch: protectFetch(warden) });
      assert.equal(envelopeIn(await client.callTool({ name: "act" })).message, "no route to [address]");
    });
  });
}

for (const version of Object.keys(servers)) {
  const pair = [version, version];
  describe(`server ${version}`, () => {
    test("a tool can state its own code and outcome", async (t) => {
      const { call } = await withTool(t, pair, {}, () => {
        throw new ToolError("Seat 4 is taken", { code: "conflict", outcome: "failed", details: { seat: 4 } });
      });
      const { code, outcome, message, details } = envelopeIn(await call());
      assert.deepEqual([code, outcome, message, details], ["conflict", "failed", "Seat 4 is taken", { seat: 4 }]);
    });

    test("a target's throttle proves a refusal only if it was the tool's one request", async (t) => {
      const config = { inputSchema: z.object({ onlyRequest: z.boolean() }) };
      const { call } = await withTool(t, pair, config, async (_, options) => {
        throw await TargetError.from(new Response("", { status: 429, headers: { "retry-after": "7" } }), options);
      });
      const { code, source, outcome, retry_after_ms } = envelopeIn(await call({ onlyRequest: true }));
      assert.deepEqual([code, source, outcome, retry_after_ms], ["rate_limited", "target", "failed", 7000]);
      assert.equal(envelopeIn(await call({ onlyRequest: false })).outcome, "indeterminate");
    });

    test("an error result is scrubbed, and what the caller sent stays", async (t) => {
      const config = { inputSchema: z.object({ file: z.string() }) };
      const fail = (_, { file }) => ({ ...say(`cannot copy ${file} to /srv/app/private/x.db`), isError: true });
      const { call } = await withTool(t, pair, config, fail);
      const { message } = envelopeIn(await call({ file: "/home/ada/notes.txt" }));
      assert.equal(message, "cannot copy /home/ada/notes.txt to [path]");
    });

    test("a secret is taken out of a success", async (t) => {
      const { call } = await withTool(t, pair, {}, () => say(`signed with ${secret}`));
      assert.equal((await call()).content[0].text, "signed with [credential]");
    });

    test("the tenant is chosen for each request", async (t) => {
      warden.setPolicy("acme", "storekit");
      const verdicts = [];
      const options = { tenant: ({ authInfo }) => authInfo.clientId, onVerdict: (verdict) => verdicts.push(verdict) };
      const { call } = await withTool(t, pair, {}, () => Promise.reject(reset()), options);
      await call();
      assert.deepEqual(
        verdicts.filter(({ failed }) => failed).map(({ decided_by }) => decided_by.policy),
        ["storekit"],
      );
    });

    test("a tool does not run when its context cannot be read", async (t) => {
      let context = {};
      const { call, runs } = await withTool(t, pair, {}, () => say(secret), { context: () => context });
      context = { secrtes: [secret] };
      const answer = await call().then(JSON.stringify, (error) => JSON.stringify(error.data));
      assert.match(answer, /internal/);
      assert.equal(runs.length, 0);
    });
  });
}

test("a request for URL elicitation still steers the client", async (t) => {
  const elicitation = { mode: "url", elicitationId: "e1", url: "https://shop.example/link", message: "Sign in" };
  const { call } = await withTool(t, ["1.x", "1.x"], {}, () => {
    throw new UrlElicitationRequiredError([elicitation]);
  });
  await assert.rejects(call(), { code: -32042, data: { elicitations: [elicitation] } });
});

test("a cancelled read is not run again", async () => {
  const [started, judged] = [gate(), gate()];
  const server = new serverTwo.McpServer(info);
  let runs = 0;
  protectServer(server, warden, { onVerdict: ({ retry }) => retry && judged.open(retry) });
  server.registerTool("act", { annotations: { readOnlyHint: true } }, ({ mcpReq: { signal } }) => {
    started.open(runs++);
    return new Promise((_, reject) => signal.addEventListener("abort", () => reject(reset())));
  });
  const [near, far] = serverTwo.InMemoryTransport.createLinkedPair();
  const client = new clientTwo.Client(info);
  await Promise.all([server.connect(far), client.connect(near)]);

  const stop = new AbortController();
  const calling = client.callTool({ name: "act" }, { signal: stop.signal });
  await started.opened;
  stop.abort();
  await assert.rejects(calling);
  assert.deepEqual([(await judged.opened).automatic, runs], [false, 1]);
  await client.close();
});

test("a server that cannot be protected is refused", async () => {
  assert.throws(() => protectServer({ server: {} }, warden), /needs an McpServer/);
  const server = new serverTwo.McpServer(info);
  assert.throws(() => protectServer(server, warden, { context: { role: [] } }), /did you mean `roles`/);
  await server.connect(serverTwo.InMemoryTransport.createLinkedPair()[0]);
  assert.throws(() => protectServer(server, warden), /before the server connects/);
});
