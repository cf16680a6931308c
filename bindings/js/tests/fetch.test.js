// What is particular to `fetch`. The scenarios of tests/adapters cover what all HTTP adapters share.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer as createTlsServer } from "node:https";
import { test } from "node:test";
import { CallError, protectFetch, Warden } from "errwarden";
import { envelopeOf, gate, newSecret, sendJson, serve } from "./support.js";

const warden = await Warden.create();
const safeFetch = protectFetch(warden);
const post = { method: "POST", body: "{}" };
const failingOnce = (_, response, count) => sendJson(response, count === 1 ? 503 : 200, {});

test("a success keeps its address and status text", async (t) => {
  const { url } = await serve(t, (_, response) => sendJson(response, 201, { id: 7 }));
  const response = await safeFetch(new URL(`${url}/orders`), post);
  assert.deepEqual([response.url, response.statusText, await response.json()], [`${url}/orders`, "Created", { id: 7 }]);
});

test("bad arguments reject as they do in fetch", async () => {
  await assert.rejects(safeFetch("no address"), TypeError);
  await assert.rejects(safeFetch("http://127.0.0.1/", { body: "a GET has none" }), TypeError);
  assert.throws(() => protectFetch(warden, { context: { secret: [] } }), CallError);
  assert.throws(() => protectFetch(warden, { timeoutMs: Number.POSITIVE_INFINITY }), RangeError);
});

const form = new FormData();
form.set("name", "café");
for (const [kind, body] of Object.entries({
  bytes: Buffer.from("café"),
  blob: new Blob(["café"]),
  "form data": form,
  "search parameters": new URLSearchParams({ café: "" }),
})) {
  test(`a body of ${kind} is resent`, async (t) => {
    const { url, requests } = await serve(t, failingOnce);
    assert.equal((await safeFetch(url, { method: "PUT", body })).status, 200);
    assert.equal(requests.filter(({ body }) => body.includes("caf")).length, 2);
  });
}

test("the JSON body of a Request is resent", async (t) => {
  const { url, requests } = await serve(t, failingOnce);
  const headers = { "content-type": "application/json" };
  assert.equal((await safeFetch(new Request(url, { method: "PUT", headers, body: "[1.10]" }))).status, 200);
  assert.deepEqual([requests[0].body, requests[1].body], ["[1.10]", "[1.10]"]);
});

test("a Request too large to hold arrives whole, once", async (t) => {
  const { url, requests } = await serve(t, failingOnce);
  const body = JSON.stringify("x".repeat(3 << 20));
  const response = await safeFetch(new Request(url, { method: "PUT", headers: { "content-type": "text/json" }, body }));
  assert.equal((await envelopeOf(response)).action, "retry");
  assert.deepEqual([requests.length, requests[0].body === body], [1, true]);
});

test("an MCP caller gets its id back unrounded when no reply comes", async (t) => {
  const { url } = await serve(t, (_, response) => response.destroy());
  const body = '{"jsonrpc":"2.0","method":"tools/call","params":{"id":1,"name":"pay"},"id":9007199254740993}';
  const response = await safeFetch(url, { method: "POST", body });
  assert.equal(response.status, 200);
  assert.match(await response.text(), /"id":9007199254740993,.*"isError":true/);
});

for (const [kind, body] of Object.entries({
  "nested deeper than the engine reads": "[".repeat(500) + "]".repeat(500),
  "with half a surrogate pair": '{"name":"\\ud83d"}',
  "with an id that JSON-RPC forbids": '{"jsonrpc":"2.0","method":"ping","id":{}}',
  "that only starts as JSON": '{"name": 1}, "secrets": 5',
})) {
  test(`a request ${kind} still gets its success`, async (t) => {
    const { url } = await serve(t, (_, response) => sendJson(response, 200, { id: 7 }));
    assert.deepEqual(await (await safeFetch(url, { method: "POST", body })).json(), { id: 7 });
  });
}

test("a password in a form is hidden, and the rest of the form is kept", async (t) => {
  const [login, password] = ["ada@mail.example.com", newSecret()];
  const { url } = await serve(t, (_, response) => sendJson(response, 400, { message: `No ${login} with ${password}` }));
  const response = await safeFetch(url, { method: "POST", body: new URLSearchParams({ login, password }) });
  assert.equal((await envelopeOf(response)).message, `No ${login} with [credential]`);
});

test("a cursor is not taken for a credential", async (t) => {
  const cursor = newSecret();
  const { url } = await serve(t, (_, response) => sendJson(response, 200, { page: cursor }));
  assert.deepEqual(await (await safeFetch(`${url}?pageToken=${cursor}`)).json(), { page: cursor });
});

test("only codings that can be inspected are accepted", async (t) => {
  const { url, requests } = await serve(t, (_, response) => response.end());
  await safeFetch(url, { headers: { "accept-encoding": "zstd, gzip;q=0.5, *" } });
  assert.equal(requests[0].headers["accept-encoding"], "gzip;q=0.5");
});

test("a status that Response refuses gets a verdict", async (t) => {
  const { url } = await serve(t, (_, response) => response.writeHead(999).end("go away"));
  assert.equal((await envelopeOf(await safeFetch(url, post))).retryable, false);
});

test("an abort before sending sends nothing", async (t) => {
  const { url, requests } = await serve(t, (_, response) => response.end());
  await assert.rejects(safeFetch(url, { ...post, signal: AbortSignal.abort("enough") }), (why) => why === "enough");
  assert.equal(requests.length, 0);
});

test("an abort rejects a read, and answers a write with its doubt", async (t) => {
  let stop = new AbortController();
  const { url, requests } = await serve(t, () => stop.abort());
  await assert.rejects(safeFetch(url, { signal: stop.signal }), { name: "AbortError" });
  stop = new AbortController();
  const { code, outcome } = await envelopeOf(await safeFetch(url, { ...post, signal: stop.signal }));
  assert.deepEqual([code, outcome, requests.length], ["cancelled", "indeterminate", 2]);
});

test("an abort ends the wait for the next attempt", { timeout: 25_000 }, async (t) => {
  const stop = new AbortController();
  const { url, requests } = await serve(t, (_, response) => response.writeHead(429, { "retry-after": "29" }).end());
  const fetch = protectFetch(warden, { onVerdict: () => setImmediate(() => stop.abort()) });
  await assert.rejects(fetch(url, { signal: stop.signal }), { name: "AbortError" });
  assert.equal(requests.length, 1);
});

for (const [how, stopReading] of Object.entries({
  "an abort": (reader, stop) => assert.rejects(Promise.all([reader.read(), stop.abort()]), { name: "AbortError" }),
  "cancelling the body": (reader) => reader.cancel(),
})) {
  test(`${how} closes a stream's connection`, async (t) => {
    const [stop, closed] = [new AbortController(), gate()];
    const { url } = await serve(t, (_, response) => {
      response.on("close", closed.open).writeHead(200, { "content-type": "text/event-stream" }).write("data: 1\n\n");
    });
    const reader = (await safeFetch(url, { signal: stop.signal })).body.getReader();
    assert.equal(Buffer.from((await reader.read()).value).toString(), "data: 1\n\n");
    await stopReading(reader, stop);
    await closed.opened;
  });
}

test("a redirect is followed, and credentials stay with their origin", async (t) => {
  const far = await serve(t, (_, response) => sendJson(response, 200, {}));
  const near = await serve(t, ({ url }, response) =>
    response.writeHead(307, { location: url === "/" ? "/moved" : far.url }).end(),
  );
  const credentials = { authorization: "Bearer a", cookie: "b=c", "x-api-key": "d", "x-functions-key": "e" };
  const response = await safeFetch(near.url, { ...post, headers: { ...credentials, "idempotency-key": "f" } });
  assert.deepEqual([response.redirected, response.url], [true, `${far.url}/`]);
  const names = [...Object.keys(credentials), "idempotency-key"];
  const seen = ({ method, body, headers }) => [method, body, ...names.flatMap((name) => headers[name] ?? [])];
  assert.deepEqual(seen(near.requests[1]), ["POST", "{}", ...Object.values(credentials), "f"]);
  assert.deepEqual(seen(far.requests[0]), ["POST", "{}", "f"]);
  assert.equal((await safeFetch(near.url, { redirect: "manual" })).status, 307);
});

test("a refusal of the read that follows a write does not clear the write", async (t) => {
  const { url, requests } = await serve(t, ({ method }, response) =>
    response.writeHead(method === "POST" ? 303 : 429, { location: "/orders/7" }).end(),
  );
  const { outcome, retryable } = await envelopeOf(await safeFetch(url, post));
  assert.deepEqual([outcome, retryable, requests.length], ["indeterminate", false, 2]);
});

test("a bad certificate proves that nothing was sent, and is not retried", async (t) => {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout -";
  const pem = execFileSync("openssl", request.split(" "), { stdio: "pipe" });
  const server = createTlsServer({ key: pem, cert: pem });
  let connections = 0;
  server.on("connection", () => connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const { outcome, retryable } = await envelopeOf(await safeFetch(`https://127.0.0.1:${server.address().port}`, post));
  assert.deepEqual([outcome, retryable, connections], ["failed", false, 1]);
});

test("an error that only looks like a failure to connect proves nothing", async () => {
  const cause = Object.assign(new Error("connect ECONNREFUSED"), { code: "ECONNREFUSED", syscall: "connect" });
  const fetch = protectFetch(warden, { fetch: () => Promise.reject(new TypeError("fetch failed", { cause })) });
  assert.equal((await envelopeOf(await fetch("http://127.0.0.1/", post))).outcome, "indeterminate");
});

test("retries stop when the budget is spent", async (t) => {
  const { url, requests } = await serve(t, (_, response) => response.writeHead(503).end());
  const fetch = protectFetch(warden);
  await Promise.all(Array.from({ length: 40 }, () => fetch(url)));
  assert.equal(requests.length, 40 + 20);
});

test("a call under way finishes on the policy that it began with", async (t) => {
  const { url } = await serve(t, (_, response) => {
    warden.setPolicy("acme", "transparent");
    response.writeHead(404).end();
  });
  warden.setPolicy("acme", "storekit");
  const policies = [];
  const fetch = protectFetch(warden, {
    tenant: "acme",
    onVerdict: ({ decided_by }) => policies.push(decided_by.policy),
  });
  await fetch(url);
  await fetch(url);
  assert.deepEqual(policies, ["storekit", "transparent"]);
});

test("an observer that throws does not turn a write into a rejection", async (t) => {
  const logged = t.mock.method(console, "error", () => {});
  const { url } = await serve(t, (_, response) => sendJson(response, 201, {}));
  const fetch = protectFetch(warden, { onVerdict: () => assert.fail("the log is full") });
  assert.deepEqual([(await fetch(url, post)).status, logged.mock.callCount()], [201, 1]);
});

test("a failure that is mislabelled as gzip gets a verdict, also when its body comes after its headers", async (t) => {
  const body = "panic at 10.2.3.4";
  const { url } = await serve(t, (_, response) => {
    response.writeHead(500, { "content-encoding": "gzip", "content-length": body.length }).flushHeaders();
    setTimeout(() => response.end(body), 50);
  });
  const reply = await safeFetch(url, post);
  assert.equal((await envelopeOf(reply)).outcome, "indeterminate");
});
