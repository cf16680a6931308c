#!/usr/bin/env node
// Decides through the package inside workerd.
import { buffer } from "node:stream/consumers";
import { policy } from "../../js/conformance/lines.mjs";
import { bundle, optionsFor, start } from "../tests/workerd.js";

const workerd = await start(optionsFor(await bundle("conformance/worker.js")));
try {
  const body = await buffer(process.stdin);
  const response = await fetch(new URL(policy, await workerd.ready), { method: "POST", body });
  process.stdout.write(await response.text());
} finally {
  await workerd.dispose();
}
