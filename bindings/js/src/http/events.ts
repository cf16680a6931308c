/** Judges a stream of server-sent events one by one, as they come. */
import type { Failure, Transport, Verdict } from "../types.js";
import { concat } from "./body.js";

const CR = 13;
const LF = 10;
const encoder = new TextEncoder();

/** Cuts bytes into events at blank lines, and gives back what is to be sent in their place. */
class EventFilter {
  readonly #limit: number;
  readonly #replacementOf: (event: Uint8Array) => string | undefined;
  #held: Uint8Array[] = [];
  #heldLength = 0;
  /** The event under way is past the limit and has been judged. */
  #overflowing = false;
  /** The last event that was judged went out as it came, so the bytes that still belong to it do too. */
  #forwarding = true;
  #atLineStart = true;
  #afterCr = false;

  constructor(limit: number, replacementOf: (event: Uint8Array) => string | undefined) {
    this.#limit = limit;
    this.#replacementOf = replacementOf;
  }

  push(chunk: Uint8Array): Uint8Array[] {
    const out: Uint8Array[] = [];
    let start = 0;
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index];
      const endsCrLf = byte === LF && this.#afterCr;
      this.#afterCr = byte === CR;
      if (endsCrLf) {
        // Waiting for this byte would have held back a stream whose lines end in CR alone.
        if (index > start || this.#heldLength > 0 || this.#overflowing) continue;
        if (this.#forwarding) out.push(chunk.subarray(index, index + 1));
        start = index + 1;
      } else if (byte !== CR && byte !== LF) {
        this.#atLineStart = false;
      } else if (this.#atLineStart) {
        this.#add(chunk.subarray(start, index + 1), out);
        out.push(...this.finish());
        start = index + 1;
      } else {
        this.#atLineStart = true;
      }
    }
    this.#add(chunk.subarray(start), out);
    return out;
  }

  /** Ends the event under way. */
  finish(): Uint8Array[] {
    this.#overflowing = false;
    return this.#heldLength > 0 ? [this.#judgeHeld()] : [];
  }

  /** What must go out before another event can, when the one under way is given up. */
  abandon(): string {
    return this.#overflowing && this.#forwarding ? "\n\n" : "";
  }

  #add(bytes: Uint8Array, out: Uint8Array[]): void {
    if (bytes.length === 0) return;
    if (this.#overflowing) {
      if (this.#forwarding) out.push(bytes);
      return;
    }
    this.#held.push(bytes);
    this.#heldLength += bytes.length;
    this.#overflowing = this.#heldLength > this.#limit;
    if (this.#overflowing) out.push(this.#judgeHeld());
  }

  #judgeHeld(): Uint8Array {
    const event = concat(this.#held);
    this.#held = [];
    this.#heldLength = 0;
    const replacement = this.#replacementOf(event.subarray(0, this.#limit + 1));
    this.#forwarding = replacement === undefined;
    return replacement === undefined ? event : encoder.encode(replacement);
  }
}

/** `transportOf` names the error that broke the stream, or throws to pass it on. */
export function judgeEvents(
  body: ReadableStream<Uint8Array>,
  limit: number,
  judge: (failure: Failure) => Verdict,
  transportOf: (error: unknown) => Transport,
): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  const filter = new EventFilter(limit, (event) => judge({ body: event }).response?.body);

  async function advance(): Promise<{ out: Uint8Array[]; done: boolean }> {
    try {
      const { done, value } = await reader.read();
      return { out: done ? filter.finish() : filter.push(value), done };
    } catch (error) {
      const { response } = judge({ transport: transportOf(error) });
      if (!response) throw error;
      return { out: [encoder.encode(filter.abandon() + response.body)], done: true };
    }
  }

  return new ReadableStream({
    async pull(controller) {
      for (;;) {
        const { out, done } = await advance();
        if (out.length > 0) controller.enqueue(concat(out));
        if (done) controller.close();
        if (done || out.length > 0) return;
      }
    },
    cancel: (reason) => reader.cancel(reason),
  });
}
