import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { test as anyTest } from "node:test";
import { puppet } from "./puppet.js";
import { assertEnvelope, errwarden, newSecret } from "./support.js";

const test = (name, body) => anyTest(name, { timeout: 120_000 }, body);

const write = (id) => ({ id, method: "tools/call", params: { name: "pay", arguments: {} } });
const read = (id) => ({ id, method: "resources/read", params: { uri: "notes://today" } });
const cancel = (requestId) => ({ method: "notifications/cancelled", params: { requestId } });
const busy = (id) => ({ id, error: { code: -32603, message: "503 Service Unavailable" } });

/** Shows that nothing else is on its way, in either direction. */
async function assertQuiet({ client, server }) {
  const method = "notifications/marker";
  client.send({ method });
  assert.equal((await server.receive()).method, method);
  server.send({ method });
  assert.equal((await client.receive()).method, method);
}

test("requests, successes and the server's own messages pass byte for byte", async (t) => {
  const { client, server } = await puppet(t);
  const id = "9007199254740993";
  const request = `{"jsonrpc":"2.0", "id":${id},"method":"tools/call","params":{"name":"a","arguments":{"n":1.10}}}`;
  for (const [from, to, line] of [
    [client, server, request],
    [server, client, `{"jsonrpc":"2.0","id":${id},"method":"roots/list"}`],
    [client, server, `{"jsonrpc":"2.0","id":${id},"result":{"roots":[]}}`],
    [server, client, '{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"error","data":"x"}}'],
    [server, client, `{"result":{"content":[], "n":1e400,"s":"\\u00e9\\ud800"},"jsonrpc":"2.0","id":${id}}`],
    [client, server, "not JSON"],
  ]) {
    from.write(line);
    assert.equal(await to.line(), line);
  }
});

test("a resend has a new id, and its answer the client's", async (t) => {
  const { client, server } = await puppet(t);
  client.send(read("é"));
  const first = await server.receive();
  server.write(JSON.stringify({ jsonrpc: "2.0", ...busy("é") }).replace("é", "\\u00e9"));
  const second = await server.receive();
  assert.notEqual(second.id, first.id);
  assert.deepEqual({ ...second, id: first.id }, first);
  server.send({ id: second.id, result: { contents: [] } });
  assert.deepEqual(await client.receive(), { jsonrpc: "2.0", id: "é", result: { contents: [] } });
});

test("resends stop when the attempts are spent", async (t) => {
  const pair = await puppet(t);
  pair.client.send(read(1));
  for (const _ of [1, 2, 3]) pair.server.send(busy((await pair.server.receive()).id));
  const { id, error } = await pair.client.receive();
  assert.equal(id, 1);
  assert.match(JSON.stringify(error), /"attempts_spent":true/);
  await assertQuiet(pair);
});

test("a cancellation names the try that is running, and its late reply is dropped", async (t) => {
  const pair = await puppet(t);
  pair.client.send(read(1));
  pair.server.send(busy((await pair.server.receive()).id));
  const { id } = await pair.server.receive();
  pair.client.send(cancel(1));
  assert.equal((await pair.server.receive()).params.requestId, id);
  pair.server.send(busy(id));
  await assertQuiet(pair);
});

test("calls that wait for a resend can be cancelled, and are answered if the server dies", async (t) => {
  const pair = await puppet(t);
  const { client, server } = pair;
  for (const id of [1, 2]) {
    client.send(read(id));
    await server.receive();
    server.send({ id, error: { code: -32603, message: "429 Too Many Requests, retry in 29s" } });
  }
  await assertQuiet(pair);
  client.send(cancel(1));
  await assertQuiet(pair);
  server.end();
  assert.match(await client.line(), /"id":2,.*unavailable/);
  assert.equal(await client.line(), undefined);
});

test("a write that times out is cancelled, answered once, and not mixed up with a later call", async (t) => {
  const pair = await puppet(t, ["--timeout", "50ms"]);
  const { client, server } = pair;
  client.send({ id: "listen", method: "subscriptions/listen", params: {} });
  client.send(write(1));
  assertEnvelope((await client.receive()).result, { code: "timeout", outcome: "indeterminate", retryable: false });
  assert.deepEqual([(await server.receive()).id, (await server.receive()).id], ["listen", 1]);
  assert.equal((await server.receive()).params.requestId, 1);

  client.send({ id: 1, method: "subscriptions/listen", params: {} });
  assert.notEqual((await server.receive()).id, 1);
  server.send({ id: 1, result: { content: [] } });
  await assertQuiet(pair);
});

test("a read that times out is tried again", async (t) => {
  const { client, server } = await puppet(t, ["--timeout", "50ms"]);
  client.send(read(1));
  const heard = [await server.receive(), await server.receive(), await server.receive()];
  assert.deepEqual(
    heard.map(({ method }) => method),
    ["resources/read", "notifications/cancelled", "resources/read"],
  );
});

test("hints are forgotten when the tools change", async (t) => {
  const pair = await puppet(t, ["--trust-hints"]);
  const { client, server } = pair;
  client.send({ id: 1, method: "tools/list" });
  const tools = [{ name: "pay", annotations: { readOnlyHint: true } }];
  server.send({ id: (await server.receive()).id, result: { tools } });
  server.send({ method: "notifications/tools/list_changed" });
  await client.receive();
  await client.receive();
  client.send(write(2));
  server.send(busy((await server.receive()).id));
  assert.match(await client.line(), /verify_first/);
  await assertQuiet(pair);
});

test("each message of a batch gets its verdict", async (t) => {
  const secret = newSecret();
  const { client, server } = await puppet(t, ["--secret-env", "PHRASE"], { PHRASE: secret });
  client.write(JSON.stringify([write(1), write(2)].map((message) => ({ jsonrpc: "2.0", ...message }))));
  const ids = [(await server.receive()).id, (await server.receive()).id];
  const result = { isError: true, content: [{ type: "text", text: `no ${secret}` }] };
  server.write(JSON.stringify(ids.map((id) => ({ jsonrpc: "2.0", id, result }))));
  for (const id of [1, 2]) {
    const reply = await client.receive();
    assert.equal(reply.id, id);
    assertEnvelope(reply.result, { retryable: false });
    assert.ok(!JSON.stringify(reply).includes(secret));
  }
});

test("secrets leave whatever the server says unasked, and its stray prints go to the operator", async (t) => {
  const secret = newSecret();
  const { client, server, operator } = await puppet(t, [], { SHOP_TOKEN: secret });
  server.write(`Starting with ${secret}`);
  assert.match(await operator.line(), /^Starting with/);
  for (const message of [
    { method: "notifications/message", params: { level: "info", data: `using ${secret} now` } },
    { id: 5, method: "elicitation/create", params: { message: `using ${secret} now` } },
    { id: null, error: { code: -32700, message: `using ${secret} now` } },
  ]) {
    server.send(message);
    const line = await client.line();
    assert.equal(JSON.parse(line).method, message.method);
    assert.ok(/using .* now/.test(line) && !line.includes(secret), line);
  }
});

test("a reply past the limit is answered, and the session goes on", async (t) => {
  const pair = await puppet(t);
  pair.client.send(write(1));
  const result = { content: [{ type: "text", text: "x".repeat(17 << 20) }] };
  pair.server.send({ result, id: (await pair.server.receive()).id });
  const reply = await pair.client.receive();
  assert.equal(reply.id, 1);
  assertEnvelope(reply.result, { code: "output_too_large", retryable: false });
  await assertQuiet(pair);
});

test("a server that dies in mid-reply leaves the write in doubt, and its exit code is ours", async (t) => {
  const { client, server, exit } = await puppet(t);
  client.send(write(1));
  await server.receive();
  server.end('{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"te');
  assertEnvelope((await client.receive()).result, { outcome: "indeterminate", action: "verify_first" });
  assert.equal(await exit, 3);
});

test("after the client's last line, open calls are still answered", async (t) => {
  const { client, server } = await puppet(t);
  client.send(read(1));
  client.end();
  await server.receive();
  assert.equal(await server.line(), undefined);
  server.send(busy(1));
  assert.match(await client.line(), /"id":1,.*unavailable/);
});

test("SIGTERM reaches the server, and open calls are answered", async (t) => {
  const { client, server, wrapper, exit } = await puppet(t);
  client.send(write(1));
  await server.receive();
  wrapper.kill("SIGTERM");
  assertEnvelope((await client.receive()).result, { outcome: "indeterminate" });
  assert.equal(await exit, 128 + 15);
});

test("a server's death is noticed although its child holds the pipe", async () => {
  // `cat` lives until the wrapper closes the server's input.
  const wrapper = spawn(errwarden, ["wrap", "--", "sh", "-c", "read -r request; exec 3<&0; cat <&3 & exit 7"]);
  const exit = once(wrapper, "exit");
  wrapper.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...write(1) })}\n`);
  assertEnvelope((await json(wrapper.stdout)).result, { outcome: "indeterminate" });
  assert.equal((await exit)[0], 7);
});

test("every shipped policy answers with JSON-RPC", async (t) => {
  const listing = spawnSync(errwarden, ["policies"], { encoding: "utf8" }).stdout;
  const names = listing.match(/(?<=^ {2})\S+/gm);
  assert.ok(names.length >= 7, listing);
  for (const name of names) {
    const { client, server } = await puppet(t, ["--policy", name]);
    client.send(write("a"));
    client.send(write("b"));
    await server.receive();
    await server.receive();
    server.send({ id: "a", result: { isError: true, content: [{ type: "text", text: "401 Unauthorized" }] } });
    server.end();
    for (const id of ["a", "b"]) {
      const reply = await client.receive();
      assert.ok(reply.jsonrpc === "2.0" && reply.id === id && (reply.result ?? reply.error), name);
    }
  }
});

test("a server that cannot start is named", () => {
  const run = spawnSync(errwarden, ["wrap", "--", "./no-such-server"], { encoding: "utf8" });
  assert.match(run.stderr, /cannot start `.\/no-such-server`/);
  assert.deepEqual([run.status, run.stdout], [2, ""]);
});
