import type { Diagnostic } from "./types.js";

/** The engine could not read a call. The message names the place and the cause. */
export class CallError extends TypeError {
  override name = "CallError";
}

/** A policy was refused. Whichever policy served before still serves. */
export class PolicyError extends Error {
  override name = "PolicyError";

  constructor(
    /** Every mistake found. */
    readonly diagnostics: Diagnostic[],
    /** The last file extends this one. Add its text to the list, and try again. */
    readonly wantedFile?: string,
  ) {
    super(diagnostics.map(describe).join("\n"));
  }
}

function describe({ line, column, message, help }: Diagnostic): string {
  const place = line > 0 ? `line ${line}, column ${column}: ` : "";
  return help ? `${place}${message} (${help})` : place + message;
}
