// The protocol of the conformance run: `[--policy NAME]`, a call per line in, a verdict per line out.
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";

export const { policy } = parseArgs({ options: { policy: { type: "string", default: "default" } } }).values;

/** Prints the JSON text that `decide` gives for each line of stdin. */
export async function answerLines(decide) {
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    if (line.trim() === "") continue;
    try {
      console.log(await decide(line));
    } catch (error) {
      console.log(JSON.stringify({ error: error.message }));
    }
  }
}
