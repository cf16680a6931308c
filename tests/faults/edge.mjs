// Drives the edge worker as a plain proxy, with one workerd for each origin and setting.
import { createInterface } from "node:readline";
import { bundle, optionsFor, start } from "../../bindings/edge/tests/workerd.js";

const modules = await bundle();
const workers = new Map();
const say = (line) => console.log(JSON.stringify(line));

async function addressFor(vars) {
  const key = JSON.stringify(vars);
  if (!workers.has(key)) {
    const worker = await start({ ...optionsFor(modules, vars), handleStructuredLogs() {} });
    await (await worker.getKVNamespace("POLICIES")).put("policy:*", process.argv[2]);
    workers.set(key, worker);
  }
  return (await workers.get(key).ready).origin;
}

say({ ready: true });
for await (const line of createInterface({ input: process.stdin })) {
  const { url, method, headers, body, honours_key, deadline_ms } = JSON.parse(line);
  const { origin, pathname } = new URL(url);
  const address = await addressFor({ ORIGIN: origin, HONOURS_IDEMPOTENCY_KEY: honours_key, TIMEOUT_MS: deadline_ms });
  const reply = await fetch(address + pathname, { method, headers, body });
  say({ status: reply.status, headers: Object.fromEntries(reply.headers), decoded: true });
  say({ data: Buffer.from(await reply.arrayBuffer()).toString("base64") });
  say({ end: true });
}
await Promise.all([...workers.values()].map((worker) => worker.dispose()));
