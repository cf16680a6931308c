/** Errors that a tool throws on purpose. */
import { describeThrown } from "../exception.js";
import { readPrefix } from "../http/body.js";
import type { Envelope, Failure } from "../types.js";

/** The engine reads no more of a body. */
const BODY_LIMIT = 16 << 20;

/** What a tool knows about its own failure. */
export type ToolErrorFields = Pick<Envelope, "code"> &
  Partial<Pick<Envelope, "outcome" | "retryable" | "retry_after_ms" | "next_steps" | "details">>;

/** A failure whose message was written for the caller. Any other exception gives way to a fixed sentence. */
export class ToolError extends Error {
  override name = "ToolError";

  constructor(
    message: string,
    readonly fields?: ToolErrorFields,
  ) {
    super(message);
  }
}

/** The failed reply of an API behind a tool. */
export class TargetError extends Error {
  override name = "TargetError";

  private constructor(
    /** The reply, as the engine reads it. */
    readonly failure: Failure,
    /** The tool made no other request, so that this one's refusal proves that the call had no effect. */
    readonly onlyRequest: boolean,
  ) {
    super(`the target answered with status ${failure.status}`);
  }

  /** Reads the reply: `throw await TargetError.from(response)`. */
  static async from({ status, headers, body }: Response, { onlyRequest = false } = {}): Promise<TargetError> {
    const prefix = body ? await readPrefix(body, BODY_LIMIT) : undefined;
    prefix?.discard();
    const transport = prefix?.broken && "reset";
    return new TargetError({ status, headers, body: prefix?.bytes, transport, source: "target" }, onlyRequest);
  }
}

/** What a handler threw, in the engine's terms. */
export function failureOf(thrown: unknown): Failure {
  if (thrown instanceof TargetError) return thrown.failure;
  if (!(thrown instanceof ToolError)) return { exception: describeThrown(thrown) };
  if (thrown.fields) return { body: { error: { message: thrown.message, ...thrown.fields } } };
  return { exception: { ...describeThrown(thrown), public: true } };
}
