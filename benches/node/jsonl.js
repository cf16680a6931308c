// What `errwarden decide --jsonl FILE` does, with OPA. A line goes to the policy as bytes, without being parsed here.
import { readFileSync, writeFileSync } from "node:fs";
import { evaluate } from "./opa.js";

const file = readFileSync(process.argv[2]);
const verdicts = [];
for (let start = 0, end = file.indexOf(10); end >= 0; start = end + 1, end = file.indexOf(10, start)) {
  verdicts.push(JSON.stringify(evaluate(file.buffer.slice(file.byteOffset + start, file.byteOffset + end))));
}
writeFileSync(1, `${verdicts.join("\n")}\n`);
