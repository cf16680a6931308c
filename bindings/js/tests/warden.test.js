import assert from "node:assert/strict";
import { test } from "node:test";
import { CallError, PolicyError, protectFetch, RawJson, Warden } from "errwarden";
import { envelopeOf, newSecret, sendJson, serve } from "./support.js";

const warden = await Warden.create();
const notFound = { failure: { status: 404, body: { message: "No such order" } }, context: { method: "GET" } };
const named = (name) => ({ toml: `version = 1\nname = "${name}"\n` });

/** Keeps the real instances that a test makes. Their entry points trap for real while `broken` names them. */
function watchInstances(t) {
  const watch = { instances: [], broken: [] };
  const { Instance } = WebAssembly;
  WebAssembly.Instance = class {
    constructor(module) {
      const { exports } = new Instance(module);
      watch.instances.push(exports);
      const isBroken = (name) => watch.broken.some((entry) => name.startsWith(`errwarden:policy/json@1.0.0#${entry}`));
      const outOfBounds = Array(9).fill(2 ** 31 - 9);
      const guarded =
        (name) =>
        (...values) =>
          exports[name](...(isBroken(name) ? outOfBounds : values));
      this.exports = Object.fromEntries(
        Object.entries(exports).map(([name, value]) => [name, typeof value === "function" ? guarded(name) : value]),
      );
    }
  };
  t.after(() => Object.assign(WebAssembly, { Instance }));
  return watch;
}

test("a verdict is the same as an object and as JSON, whatever the reply's body holds", () => {
  const policy = warden.setPolicy("kept", "transparent");
  for (const body of ["", "\n", "one\r\ntwo\n\n", "\ufeff\ufeff注文 😀", '"\\\u0000']) {
    for (const status of [200, 404]) {
      const call = { failure: { status, body } };
      assert.deepEqual(policy.decide(call), JSON.parse(policy.decideJson(JSON.stringify(call))));
    }
  }
});

test("a body is the same as text, bytes, a value or part of the call's JSON", () => {
  for (const message of ["No such order", "é".repeat(999), "No 注文 😀 here", "ends in 😀", ""]) {
    const text = JSON.stringify({ message });
    const expected = JSON.parse(warden.policy().decideJson(JSON.stringify({ failure: { status: 404, body: text } })));
    assert.ok(expected.envelope.message.startsWith(message.slice(0, 20)));
    const bytes = new TextEncoder().encode(text);
    for (const body of [text, bytes, bytes.buffer, Buffer.from(text), { message }, new RawJson(text)]) {
      assert.deepEqual(warden.decide({ failure: { status: 404, body } }), expected);
    }
  }
});

test("a body that is empty, or no Unicode, gets a verdict", () => {
  for (const body of ["", new Uint8Array(), Uint8Array.of(0xff, 0xfe, 0), "half \ud83d"]) {
    assert.equal(warden.decide({ failure: { status: 404, body } }).envelope.code, "not_found");
  }
  const exception = { message: "half \ud83d", public: true };
  assert.match(warden.decide({ failure: { exception } }).envelope.message, /^half/);
});

test("Headers and Error are read, not taken for empty objects", () => {
  const headers = new Headers({ "retry-after": "7" });
  assert.equal(warden.decide({ failure: { status: 429, headers } }).envelope.retry_after_ms, 7000);
  const exception = new DOMException("The operation was aborted due to timeout", "TimeoutError");
  assert.equal(warden.decide({ failure: { exception } }).envelope.code, "timeout");
});

test("an error that is its own cause gets a verdict", () => {
  const exception = new Error("round");
  exception.cause = exception;
  assert.equal(warden.decide({ failure: { exception } }).failed, true);
});

test("raw JSON keeps an id and arguments unrounded", () => {
  const failure = { status: 400, body: { message: "number 90071992547409931 is wrong" } };
  const rpc = { id: new RawJson("18446744073709551615") };
  const decide = (sent) => warden.decide({ failure, context: { rpc, arguments: sent } }).response.body;
  assert.match(decide(undefined), /"id":18446744073709551615\b/);
  assert.match(decide(undefined), /number 90071992547409931/);
  assert.match(decide(new RawJson('{"password":90071992547409931}')), /number \[credential\]/);
});

test("raw JSON is one value, and finds its own members only", () => {
  assert.throws(() => new RawJson('1,"secrets":[]'), SyntaxError);
  const json = new RawJson(String.raw`{"a":{"id":1},"b":"\",\"id\":2\\", "id":3, "\u0069d" : [4.10, {"x":"}"}] }`);
  assert.equal(json.member("id").text, '[4.10, {"x":"}"}]');
  assert.equal(json.member("x"), undefined);
  assert.equal(new RawJson('["id",{"id":1}]').member("id"), undefined);
});

test("a misspelt key is refused with the nearest name", () => {
  for (const extra of [{}, { arguments: new RawJson("1") }]) {
    const decide = () => warden.decide({ context: { secrtes: [newSecret()], ...extra } });
    assert.throws(decide, (error) => error instanceof CallError && error.message.includes("`secrets`"));
  }
  assert.throws(() => warden.decide({ failures: {} }), /`failure`/);
});

test("each tenant has its policy, and the others have the default", async () => {
  const warden = await Warden.create({ policy: named("house") });
  const decidedBy = (tenant) => warden.decide(notFound, tenant).decided_by.policy;
  warden.setPolicy("acme", "storekit");
  assert.deepEqual(["acme", "other", undefined].map(decidedBy), ["storekit", "house", "house"]);
  warden.setDefaultPolicy(named("newer"));
  warden.removePolicy("acme");
  assert.equal(decidedBy("acme"), "newer");
});

test("a refused policy says where it is wrong, and the last good one serves on", () => {
  const { digest } = warden.setPolicy("acme", named("good"));
  assert.throws(
    () => warden.setPolicy("acme", { toml: 'version = 1\nnmae = "bad"' }),
    (error) => error instanceof PolicyError && error.diagnostics[0].line === 2 && /line 2.*`name`/.test(error.message),
  );
  assert.throws(() => warden.setPolicy("acme", "defualt"), /default/);
  assert.equal(warden.decide(notFound, "acme").decided_by.digest, digest);
});

test("a policy names the file that it extends, and loads with it", () => {
  const child = 'version = 1\nextend = "base.toml"\n';
  assert.equal(warden.check({ toml: child }).wantedFile, "base.toml");
  assert.equal(warden.check({ toml: [child, "version = 1\n"] }), undefined);
});

test("a policy saved with a byte order mark and CRLF is the same policy", () => {
  const saved = { toml: `\uFEFF${named("same").toml.replaceAll("\n", "\r\n")}` };
  assert.equal(warden.setPolicy("a", saved).digest, warden.setPolicy("b", named("same")).digest);
});

test("memory stays flat over swaps and calls, also on replaced policies", async (t) => {
  const { instances } = watchInstances(t);
  const warden = await Warden.create();
  const churn = () => {
    for (let round = 0; round < 2000; round++) {
      const old = warden.policy("acme");
      warden.setPolicy("acme", named(`v${round}`));
      assert.equal(old.decide({ failure: { status: 400, body: "é".repeat(300) } }).decided_by.digest, old.digest);
    }
    return instances.at(-1).memory.buffer.byteLength;
  };
  assert.equal(churn(), churn());
  assert.equal(instances.length, 1);
});

test("an instance that a large body has grown is replaced, and its tenants carry on", async (t) => {
  const { instances } = watchInstances(t);
  const warden = await Warden.create();
  warden.setPolicy("acme", named("kept"));
  assert.equal(warden.decide({ failure: { status: 200, body: new Uint8Array((16 << 20) + 1) } }).uninspected, true);
  assert.equal(warden.decide(notFound, "acme").decided_by.policy, "kept");
  assert.equal(instances.length, 2);
});

test("a trap gives the closed verdict, and the next call a real one", async (t) => {
  const watch = watchInstances(t);
  const traps = [];
  const warden = await Warden.create({ onTrap: (trap) => traps.push(trap) });
  const call = { ...notFound, context: { rpc: { id: "r-7" }, attempt: 1 } };

  watch.broken = ["decide"];
  const { envelope, retry, response } = warden.decide(call);
  assert.deepEqual([envelope.code, envelope.outcome, retry.automatic], ["internal", "indeterminate", false]);
  assert.equal(JSON.parse(response.body).id, "r-7");
  assert.doesNotMatch(response.body, /No such order/);
  assert.ok(traps[0] instanceof WebAssembly.RuntimeError);

  watch.broken = ["decide", "closed"];
  assert.equal(warden.decide(call).envelope.code, "internal");

  watch.broken = [];
  assert.equal(warden.decide(call).envelope.code, "not_found");
});

for (const entry of ["plan", "decide"]) {
  test(`a trap in ${entry} lets nothing of a reply through fetch`, async (t) => {
    const watch = watchInstances(t);
    const fetch = protectFetch(await Warden.create());
    const { url, requests } = await serve(t, (_, response) => sendJson(response, 503, { message: "unread" }));
    watch.broken = [entry];
    const { code, message } = await envelopeOf(await fetch(url));
    assert.deepEqual([code, message.includes("unread"), requests.length], ["internal", false, 1]);
  });
}
