// `peer.rego` as OPA's Wasm build, under OPA's own SDK.
import { readFileSync } from "node:fs";
import { loadPolicy } from "@open-policy-agent/opa-wasm";

const patterns = new Map();

/** The Wasm build leaves this one to its host. */
function replace(text, pattern, replacement) {
  if (!patterns.has(pattern)) patterns.set(pattern, new RegExp(pattern, "g"));
  return text.replace(patterns.get(pattern), replacement);
}

const policy = await loadPolicy(readFileSync("policy.wasm"), undefined, { "regex.replace": replace });

/** The verdict on a call, which is an object or an `ArrayBuffer` of JSON. */
export const evaluate = (call) => policy.evaluate(call)[0].result;
