/** Reading the start of a body without losing it. */

/** The start of a body. */
export interface Prefix {
  /** At most one byte more than the limit. */
  bytes: Uint8Array<ArrayBuffer>;
  /** Set if the body broke off. */
  broken?: { error: unknown };
  /** Whether `bytes` is all of it. */
  whole: boolean;
  /** The body from its first byte: what was read, then what was not. */
  replay(): BodyInit;
  /** Lets go of what was not read. */
  discard(): void;
}

/** Node's `fetch` neither ends nor fails a body that it cannot decompress, if that comes after its headers. */
const PATIENCE_WITH_ENCODED_MS = 5000;

/** The body of a reply. That of a compressed failure breaks when it stalls, since the caller may not be waiting for it. */
export function impatient(response: Response, body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  if (response.ok || !response.headers.has("content-encoding")) return body;
  const reader = body.getReader();
  return new ReadableStream({
    async pull(controller) {
      const timer = setTimeout(() => {
        controller.error(new TypeError("the body stalled"));
        reader.cancel().catch(() => {});
      }, PATIENCE_WITH_ENCODED_MS);
      const { done, value } = await reader.read().finally(() => clearTimeout(timer));
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: (reason) => reader.cancel(reason),
  });
}

/** Reads until the body ends, breaks, passes `limit`, or `signal` is aborted. */
export async function readPrefix(
  body: ReadableStream<Uint8Array>,
  limit: number,
  signal?: AbortSignal,
): Promise<Prefix> {
  const reader = body.getReader();
  const discard = () => void reader.cancel().catch(() => {});
  const chunks: Uint8Array[] = [];
  let length = 0;
  let whole = false;
  let broken: Prefix["broken"];
  signal?.addEventListener("abort", discard);
  try {
    while (!whole && length <= limit) {
      const { done, value } = await reader.read();
      signal?.throwIfAborted();
      whole = done;
      if (value) chunks.push(value);
      length += value?.length ?? 0;
    }
  } catch (error) {
    broken = { error };
  }
  signal?.removeEventListener("abort", discard);

  const read = concat(chunks);
  const resume = () =>
    new ReadableStream<Uint8Array>({
      start: (controller) => controller.enqueue(read),
      async pull(controller) {
        if (broken) throw broken.error;
        const { done, value } = await reader.read();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: (reason) => reader.cancel(reason),
    });
  return { bytes: read.subarray(0, limit + 1), broken, whole, replay: () => (whole ? read : resume()), discard };
}

/** Joins chunks. A single one is not copied. */
export function concat(chunks: Uint8Array[]): Uint8Array<ArrayBuffer> {
  if (chunks.length === 1) return chunks[0] as Uint8Array<ArrayBuffer>;
  const joined = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    joined.set(chunk, offset);
    offset += chunk.length;
  }
  return joined;
}
