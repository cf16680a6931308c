#!/usr/bin/env node
// Puts `protectFetch` through the scenarios of tests/adapters. The one argument is the policy's text.
import { createInterface } from "node:readline";
import { protectFetch, Warden } from "errwarden";

const say = (message) => console.log(JSON.stringify(message));
const warden = await Warden.create({ policy: { toml: process.argv[2] } });
say({ ready: true });

for await (const line of createInterface({ input: process.stdin })) {
  const { method, url, headers, body, one_shot, honours_key, deadline_ms } = JSON.parse(line);
  const fetch = protectFetch(warden, { honoursIdempotencyKey: honours_key, timeoutMs: deadline_ms ?? undefined });
  try {
    const response = await fetch(url, { method, headers, body: one_shot ? new Blob([body]).stream() : body });
    say({ status: response.status, headers: Object.fromEntries(response.headers), decoded: true });
    for await (const piece of response.body ?? []) say({ data: Buffer.from(piece).toString("base64") });
    say({ end: true });
  } catch (error) {
    say({ error: String(error) });
  }
}
