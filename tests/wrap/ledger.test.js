import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import {
  assertEnvelope,
  connect,
  envelopeOf,
  errwarden,
  here,
  linesOf,
  newSecret,
  scratch,
  sdks,
  until,
} from "./support.js";

async function start(t, sdk, flags, folder = scratch(t)) {
  const [token, password, ledger] = [newSecret(), newSecret(), join(folder, "ledger")];
  const env = { LEDGER: ledger, BILLING_TOKEN: token, DATABASE_URL: `postgres://app:${password}@db/app` };
  const args = ["wrap", ...flags, "--", process.execPath, here("ledger-server.js")];
  const session = await connect(t, sdk, args, { env, cwd: folder });
  return Object.assign(session, { folder, token, password, reached: () => linesOf(ledger) });
}

const sealedAs = (code) => `version = 1
[[rule]]
name = "sealed"
when = { tool = "close-ledger" }
code = "${code}"
`;

for (const sdk of sdks) {
  describe(`a failing server and ${sdk.name}`, () => {
    test("credentials from the environment reach neither the client nor the logs", async (t) => {
      const session = await start(t, sdk, ["--audit", "audit.jsonl", "--record", "calls.jsonl"]);
      assert.equal(session.client.getNegotiatedProtocolVersion?.(), sdk.isNewest ? "2026-07-28" : undefined);
      const results = [await session.call("sign-in"), await session.call("open-database")];
      assert.match(envelopeOf(results[0]).message, /The billing API rejected .* as expired/);

      const [audit, record] = ["audit.jsonl", "calls.jsonl"].map((name) => join(session.folder, name));
      for (const text of [JSON.stringify(results), readFileSync(audit, "utf8"), readFileSync(record, "utf8")]) {
        assert.match(text, /No user has/);
        assert.ok(!text.includes(session.token) && !text.includes(session.password), text);
      }
      const [entry] = linesOf(audit).map((line) => JSON.parse(line));
      assert.deepEqual([entry.tool, entry.attempt, entry.verdict.redactions[0].kind], ["sign-in", 1, "credential"]);
      assert.equal(statSync(audit).mode & 0o777, 0o600);
      const diff = spawnSync(errwarden, ["diff", "default", "storekit", record], { encoding: "utf8" });
      assert.match(diff.stdout, /2 of \d verdicts changed/, diff.stderr);
    });

    test("with trusted hints a read is retried, and an uncertain write is sent once", async (t) => {
      const { call, reached } = await start(t, sdk, ["--trust-hints"]);
      assertEnvelope(await call("create-invoice"), { outcome: "indeterminate", action: "verify_first" });
      assert.equal((await call("list-invoices")).content[0].text, "no invoices");
      assert.deepEqual(reached(), ["create-invoice", "list-invoices", "list-invoices", "list-invoices"]);
    });

    test("hints that are not trusted authorize nothing", async (t) => {
      const { call, reached } = await start(t, sdk, []);
      assertEnvelope(await call("list-invoices"), { code: "unavailable", retryable: false });
      assert.deepEqual(reached(), ["list-invoices"]);
    });

    test("when the server dies, each open call is in doubt", async (t) => {
      const { call, reached } = await start(t, sdk, []);
      const hanging = call("hang");
      await until(() => reached().length === 1);
      for (const result of await Promise.all([hanging, call("crash")])) {
        assertEnvelope(result, { outcome: "indeterminate", action: "verify_first" });
      }
    });

    test("the policy changes while calls flow, and a broken one changes nothing", async (t) => {
      const folder = scratch(t);
      const publish = (text) => {
        writeFileSync(join(folder, "next"), text);
        renameSync(join(folder, "next"), join(folder, "acme.toml"));
      };
      publish(sealedAs("conflict"));
      const session = await start(t, sdk, ["--policy", "acme.toml"], folder);
      const codes = [];
      const ask = async () => codes[codes.push(envelopeOf(await session.call("close-ledger")).code) - 1];
      await ask();
      publish(sealedAs("declined"));
      await until(async () => (await ask()) === "declined");
      publish(sealedAs("declind"));
      await until(async () => (await ask()) && session.log.includes("keeps the last good policy"));
      await ask();
      assert.match(codes.join(" "), /^(conflict )+declined( declined)+$/);
    });
  });
}

test("the policy of the manual authorizes a retry without hints", async (t) => {
  const { call, reached } = await start(t, sdks[1], ["--policy", here("../../examples/billing.toml")]);
  assert.equal((await call("list-invoices")).content[0].text, "no invoices");
  assert.match(envelopeOf(await call("create-invoice")).next_steps.join(), /list-invoices/);
  assert.equal(reached().length, 4);
});
