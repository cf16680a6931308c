// Times the npm package and OPA's Wasm build. `benches/sides.py` describes the requests and answers.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Warden } from "../../bindings/js/dist/index.js";
import { evaluate } from "./opa.js";

const warden = await Warden.create();
const sides = { errwarden: (call) => warden.decide(call), opa: evaluate };
const files = {};

function pass(decide, calls) {
  let failed = 0;
  const micros = calls.map((call) => {
    const start = performance.now();
    failed += decide(call).failed;
    return (performance.now() - start) * 1000;
  });
  return { micros, failed };
}

for await (const line of createInterface({ input: process.stdin })) {
  const { side, calls, passes } = JSON.parse(line);
  files[calls] ??= readFileSync(calls, "utf8").trim().split("\n").map(JSON.parse);
  console.log(JSON.stringify(Array.from({ length: passes }, () => pass(sides[side], files[calls])).at(-1)));
}
