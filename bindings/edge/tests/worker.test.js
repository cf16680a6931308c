import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { envelopeOf, gate, newSecret, sendJson, serve } from "../../js/tests/support.js";
import { bundle, optionsFor, start } from "./workerd.js";

const modules = await bundle();
const post = { method: "POST", headers: { "content-type": "application/json" }, body: '{"amount":5}' };

// One workerd and one origin serve all tests. Each test scripts the origin anew.
let answer;
const origin = await serve({ after }, (...parameters) => answer(...parameters));
const logs = [];
const settings = (vars) => ({
  ...optionsFor(modules, { ORIGIN: `${origin.url}/api/`, TENANT_HEADER: "x-tenant", REFRESH_MS: 20, ...vars }),
  handleStructuredLogs: ({ message }) => void logs.push(message),
});
const workerd = await start(settings());
after(() => workerd.dispose());

const send = async (path, init) => fetch((await workerd.ready).origin + path, { redirect: "manual", ...init });
const store = () => workerd.getKVNamespace("POLICIES");

function script(handle) {
  answer = handle;
  origin.requests.length = 0;
  return origin.requests;
}

/** Gives the test a new isolate, with these variables and the same KV. */
async function restart(t, vars) {
  await workerd.setOptions(settings(vars));
  if (vars) t.after(() => workerd.setOptions(settings()));
}

async function until(condition) {
  while (!(await condition())) await sleep(10);
}

const saying = (message) => `version = 1\n[code.not_found]\nsentence = "${message}"\n`;
const scriptNotFound = () => script((_, response) => response.writeHead(404).end());
const messageFor = async (tenant) => (await envelopeOf(await send("/", { headers: { "x-tenant": tenant } }))).message;
const untilSays = (tenant, message) => until(async () => (await messageFor(tenant)) === message);

test("a success passes with its path, body and headers", async () => {
  const requests = script((_, response) => sendJson(response, 201, { id: 7 }, { "set-cookie": ["a=1", "b=2"] }));
  const response = await send("//other.example/orders?page=2", post);
  assert.deepEqual(
    [response.status, await response.text(), response.headers.getSetCookie()],
    [201, '{"id":7}', ["a=1", "b=2"]],
  );
  assert.deepEqual([requests[0].url, requests[0].body], ["/api//other.example/orders?page=2", post.body]);
  const { host, "x-forwarded-host": forwardedHost } = requests[0].headers;
  assert.deepEqual([host, forwardedHost], [new URL(origin.url).host, (await workerd.ready).host]);
});

test("a redirect is left to the client", async () => {
  script((_, response) => response.writeHead(302, { location: "/elsewhere" }).end());
  assert.equal((await send("/")).headers.get("location"), "/elsewhere");
});

test("a secret is stopped, in the reply and in the log", async () => {
  const secret = newSecret();
  script((_, response) => sendJson(response, 400, { message: `${secret} is unknown to 10.2.3.4` }));
  const { message } = await envelopeOf(await send("/", { headers: { authorization: `Bearer ${secret}` } }));
  assert.equal(message, "[credential] is unknown to [address]");
  await until(() => logs.join().includes("invalid_input"));
  assert.ok(!logs.join().includes(secret));
});

test("compressed replies are read, and a success still arrives whole", async () => {
  script(({ url }, response) =>
    response
      .writeHead(Number(url.slice(-3)), { "content-type": "application/json", "content-encoding": "gzip" })
      .end(gzipSync('{"message":"at 10.2.3.4"}')),
  );
  assert.equal(await (await send("/200")).text(), '{"message":"at 10.2.3.4"}');
  assert.equal((await envelopeOf(await send("/404"))).message, "at [address]");
});

test("a read is retried, and so is a PUT with its body", async () => {
  for (const init of [{}, { ...post, method: "PUT" }]) {
    const requests = script((_, response, count) => sendJson(response, count === 1 ? 503 : 200, {}));
    assert.equal((await send("/", init)).status, 200);
    assert.deepEqual(
      requests.map(({ body }) => body),
      Array(2).fill(init.body ?? ""),
    );
  }
});

for (const [failure, fail] of Object.entries({
  "a 503": (response) => response.writeHead(503).end(),
  "a reset": (response) => response.destroy(),
  "a cut-off reply": (response) =>
    response.writeHead(200, { "content-type": "application/json" }).write("{", () => response.destroy()),
})) {
  test(`a write that ends in ${failure} is sent exactly once, also on a reused connection`, async () => {
    const requests = script(({ method }, response) => (method === "GET" ? response.end() : fail(response)));
    await (await send("/")).text();
    const response = await send("/", { ...post, headers: { ...post.headers, "idempotency-key": "order-7" } });
    assert.equal(response.headers.get("x-should-retry"), "false");
    assert.notEqual((await envelopeOf(response)).outcome, "failed");
    assert.equal(requests.filter(({ method }) => method === "POST").length, 1);
  });
}

test("an MCP caller gets a tool error under its own id", async () => {
  script((_, response) => response.writeHead(502).end("<h1>Bad Gateway</h1>"));
  const body = '{"jsonrpc":"2.0","id":"r-7","method":"tools/call","params":{"name":"pay"}}';
  const { id, result } = await (await send("/mcp", { ...post, body })).json();
  assert.deepEqual([id, result.isError], ["r-7", true]);
});

for (const type of ["text/event-stream", "application/octet-stream"]) {
  test(`a stream of ${type} passes without waiting for its end`, async () => {
    const seen = gate();
    script(async (_, response) => {
      response.writeHead(200, { "content-type": type }).write("data: 1\n\n");
      await seen.opened;
      response.end("data: 2\n\n");
    });
    let text = "";
    for await (const piece of (await send("/")).body) {
      text += Buffer.from(piece);
      if (text === "data: 1\n\n") seen.open();
    }
    assert.equal(text, "data: 1\n\ndata: 2\n\n");
  });
}

test("an error inside a stream is scrubbed", async () => {
  const events = 'data: 1\n\nevent: error\ndata: {"error":{"message":"10.2.3.4 is down"}}\n\n';
  script((_, response) => response.writeHead(200, { "content-type": "text/event-stream" }).end(events));
  const text = await (await send("/")).text();
  assert.match(text, /^data: 1\n\n.*outcome/s);
  assert.doesNotMatch(text, /10\.2\.3\.4/);
});

test("a policy changes while traffic flows, and no request fails", async () => {
  script(({ url }, response) => (url.endsWith("ok") ? sendJson(response, 200, {}) : response.writeHead(404).end()));
  const statuses = [];
  let flowing = true;
  const traffic = Array.from({ length: 4 }, async () => {
    while (flowing) {
      const response = await send("/ok", { headers: { "x-tenant": "busy" } });
      statuses.push(`${response.status} ${await response.text()}`);
    }
  });
  for (let version = 1; version <= 5; version++) {
    await (await store()).put("policy:busy", saying(`Version ${version}.`));
    await untilSays("busy", `Version ${version}.`);
  }
  flowing = false;
  await Promise.all(traffic);
  assert.deepEqual(new Set(statuses), new Set(["200 {}"]));
});

test("a broken or empty policy leaves the last good one serving, also in a new isolate", async (t) => {
  scriptNotFound();
  await (await store()).put("policy:shaky", saying("Good."));
  await untilSays("shaky", "Good.");
  for (const broken of ["version = 1\n[cdoes]", ""]) {
    logs.length = 0;
    await (await store()).put("policy:shaky", broken);
    await until(async () => {
      assert.equal(await messageFor("shaky"), "Good.");
      return logs.join().includes("a policy was refused");
    });
  }
  await restart(t);
  assert.equal(await messageFor("shaky"), "Good.");
});

test("a tenant without a policy gets that of everyone, and then the default", async () => {
  scriptNotFound();
  const byDefault = await messageFor("plain");
  await (await store()).put("policy:*", saying("Everyone."));
  await (await store()).put("policy:plain", saying("Own."));
  await untilSays("plain", "Own.");
  await (await store()).delete("policy:plain");
  await untilSays("plain", "Everyone.");
  assert.equal(await messageFor("x".repeat(600)), "Everyone.");
  await (await store()).delete("policy:*");
  await untilSays("plain", byDefault);
});

test("a change to a file that a policy extends is picked up", async () => {
  scriptNotFound();
  await (await store()).put("policy:heir", 'version = 1\nextend = "base.toml"\n');
  for (const message of ["First.", "Second."]) {
    await (await store()).put("file:base.toml", saying(message));
    await untilSays("heir", message);
  }
});

test("by default the host name is the tenant, and no header is", async (t) => {
  scriptNotFound();
  const manual = await readFile(new URL("../../../docs/edge.md", import.meta.url), "utf8");
  const [, policy] = manual.match(/```toml\n(.*?)```/s);
  await (await store()).put("policy:api.acme.example", policy);
  await restart(t, { TENANT_HEADER: "" });
  const { message } = await envelopeOf(await workerd.dispatchFetch("http://api.acme.example/"));
  assert.ok(policy.includes(message));
  assert.notEqual(await messageFor("api.acme.example"), message);
});

test("the deadline and an honoured key are the operator's to set", async (t) => {
  await restart(t, { HONOURS_IDEMPOTENCY_KEY: "true" });
  const requests = script((_, response, count) => sendJson(response, count === 1 ? 503 : 201, {}));
  const response = await send("/", { ...post, headers: { ...post.headers, "idempotency-key": "order-7" } });
  assert.deepEqual([response.status, requests.length], [201, 2]);

  await restart(t, { TIMEOUT_MS: "200" });
  script(() => {});
  const { code, outcome } = await envelopeOf(await send("/", post));
  assert.deepEqual([code, outcome], ["timeout", "indeterminate"]);
});

test("a wrong setting is named in the log, and nothing is sent", async (t) => {
  await restart(t, { TIMEOUT_MS: "soon" });
  const requests = scriptNotFound();
  const { outcome, source } = await envelopeOf(await send("/", post));
  assert.deepEqual([outcome, source, requests.length], ["failed", "gateway", 0]);
  await until(() => logs.join().includes("TIMEOUT_MS must be"));
});

test("while KV fails a known policy serves on, and an unknown tenant is refused", async (t) => {
  await workerd.setOptions({ ...settings(), modules: await bundle("tests/failing-kv.js") });
  t.after(() => workerd.setOptions(settings()));
  scriptNotFound();
  await (await store()).put("policy:steady", saying("Steady."));
  await untilSays("steady", "Steady.");
  await (await store()).put("outage", "yes");
  await until(async () => {
    assert.equal(await messageFor("steady"), "Steady.");
    return logs.join().includes("KV failed");
  });
  const requests = scriptNotFound();
  const { code, outcome } = await envelopeOf(await send("/", { ...post, headers: { "x-tenant": "newcomer" } }));
  assert.deepEqual([code, outcome, requests.length], ["unavailable", "failed", 0]);
});
