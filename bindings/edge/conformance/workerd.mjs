#!/usr/bin/env node
// Decides through the package inside workerd.
import { answerLines, policy } from "../../js/conformance/lines.mjs";
import { bundle, optionsFor, start } from "../tests/workerd.js";

const workerd = await start(optionsFor(await bundle("conformance/worker.js")));
const url = new URL(policy, await workerd.ready);
try {
  await answerLines(async (body) => (await fetch(url, { method: "POST", body })).text());
} finally {
  await workerd.dispose();
}
