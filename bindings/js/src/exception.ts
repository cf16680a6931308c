import type { Exception } from "./types.js";

/** Causes may form a ring. */
const MOST_CAUSES = 8;

/** Puts anything that was thrown into the engine's terms. Its causes follow it in the stack, as Node prints them. */
export function describeThrown(thrown: unknown): Exception {
  if (!(thrown instanceof Error)) return { type: typeof thrown, message: messageOf(thrown) };
  const stacks: string[] = [];
  for (let link: unknown = thrown; link instanceof Error && stacks.length < MOST_CAUSES; link = link.cause) {
    const code = "code" in link && typeof link.code === "string" ? `\n  code: '${link.code}'` : "";
    stacks.push((link.stack ?? messageOf(link)) + code);
  }
  return {
    // Subclasses often leave `name` as it is.
    type: thrown.name === "Error" ? thrown.constructor.name : String(thrown.name),
    message: messageOf(thrown),
    stack: stacks.join("\n  [cause]: "),
  };
}

function messageOf(thrown: unknown): string {
  const isObject = typeof thrown === "object" && thrown !== null;
  return isObject ? String("message" in thrown ? thrown.message : "") : String(thrown);
}
