/** Turns a call into what the engine reads: its JSON, and its body apart so that nothing has to be escaped. */
import { describeThrown } from "./exception.js";
import type { Input } from "./instance.js";
import { RawJson } from "./raw-json.js";
import type { Call, Context, Failure } from "./types.js";

/** The body of a call, as text or bytes. */
export function encodeBody({ failure }: Call): Input | undefined {
  const body = failure?.body ?? undefined;
  if (body === undefined || typeof body === "string" || body instanceof Uint8Array) return body;
  if (body instanceof ArrayBuffer) return new Uint8Array(body);
  return body instanceof RawJson ? body.text : JSON.stringify(body);
}

/** The JSON of a call without its body. Unknown keys stay, for the engine to refuse. */
export function encodeCall(call: Call): string {
  const { failure, context } = call;
  const plain = failure ? { ...call, failure: plainFailure(failure) } : call;
  if (context?.arguments instanceof RawJson || context?.rpc?.id instanceof RawJson) {
    return withMember(plain, "context", encodeContext(context));
  }
  return JSON.stringify(plain);
}

/** `JSON.stringify` would take a `Headers` or an `Error` for an empty object. */
function plainFailure(failure: Failure): object {
  const { headers, exception } = failure;
  const plain: Failure = { ...failure, body: undefined };
  if (typeof headers?.forEach === "function") plain.headers = headerMap(headers as Headers);
  if (exception instanceof Error) plain.exception = describeThrown(exception);
  return plain;
}

function headerMap(headers: Headers): Record<string, string[]> {
  const map: Record<string, string[]> = Object.create(null);
  for (const [name, value] of headers) map[name] = [...(map[name] ?? []), value];
  return map;
}

function encodeContext({ rpc, arguments: sent, ...rest }: Context): string {
  const rpcJson = rpc && withMember(rpc, "id", encodeValue(rpc.id));
  return prepend("rpc", rpcJson, withMember(rest, "arguments", encodeValue(sent)));
}

function encodeValue(value: unknown): string | undefined {
  return value instanceof RawJson ? value.text : JSON.stringify(value);
}

/** The JSON of `object`, with `json` as the value of one member. */
function withMember(object: object, name: string, json: string | undefined): string {
  return prepend(name, json, JSON.stringify({ ...object, [name]: undefined }));
}

function prepend(name: string, json: string | undefined, object: string): string {
  if (json === undefined) return object;
  return `{"${name}":${json}${object === "{}" ? "" : ","}${object.slice(1)}`;
}
