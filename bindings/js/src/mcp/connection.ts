/** The open requests of one client, and the verdicts on their replies. */
import { Attempts, mergeContexts } from "../attempts.js";
import { describeThrown } from "../exception.js";
import type { Context, Failure, Verdict } from "../types.js";
import type { Warden } from "../warden.js";
import { failureOf, TargetError } from "./errors.js";
import { type Caller, isProtocolError, type Message, type RegisteredTool, type RequestId } from "./sdk.js";

const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";

/** What a handler returns when its reply is already decided. It holds nothing that could leak. */
const DECIDED = Object.freeze({ content: [], isError: true });

/** Settings of `protectServer`. A function is asked once for each request. If it throws, the tool does not run. */
export interface ServerOptions {
  /** Whose policy decides. Absent means the default policy. */
  tenant?: string | ((caller: Caller) => string | undefined);
  /** What the request cannot show, such as `roles`, or the server's own `secrets`. */
  context?: Context | ((caller: Caller) => Context);
  /** Sees every verdict. With `audit` in the context, this is where the operator's log is written. */
  onVerdict?: (verdict: Verdict) => void;
}

interface OpenRequest {
  context: Context;
  attempts: Attempts;
  /** Replaces whatever the SDK answers. */
  verdict?: Verdict;
}

export class Connection {
  readonly #warden: Warden;
  readonly #options: ServerOptions;
  readonly #open = new Map<RequestId, OpenRequest>();
  #version: string | undefined;

  constructor(warden: Warden, options: ServerOptions) {
    this.#warden = warden;
    this.#options = options;
  }

  /** Notes a message from the client. Throws what the options threw, once the request is marked as refused. */
  receive({ id, method, params }: Message, caller: Caller, session: boolean): void {
    if (method === "notifications/cancelled" && params?.requestId) this.#open.delete(params.requestId);
    if (id === undefined || method === undefined) return;

    const stated = params?._meta?.[VERSION_KEY];
    const isToolCall = method === "tools/call";
    const found: Context = {
      rpc: { id, method, session, protocol_version: typeof stated === "string" ? stated : this.#version },
      tool: isToolCall && typeof params?.name === "string" ? { name: params.name } : undefined,
      arguments: isToolCall ? params?.arguments : params,
      secrets: caller.authInfo?.token ? [caller.authInfo.token] : [],
    };
    const { tenant, context } = this.#options;
    try {
      const given = typeof context === "function" ? context(caller) : context;
      const name = typeof tenant === "function" ? tenant(caller) : tenant;
      if (given) this.#warden.policy(name).plan({ context: given });
      this.#open.set(id, this.#begin(mergeContexts(found, given), name));
    } catch (error) {
      const request = this.#begin(found);
      request.verdict = request.attempts.judge({ exception: describeThrown(error), source: "gateway" });
      this.#open.set(id, request);
      throw error;
    }
  }

  /** Runs a tool's handler, and again for as long as the verdict on its failure says so. */
  async runTool<Result extends { isError?: boolean }>(
    { id, signal }: { id: RequestId; signal: AbortSignal },
    { annotations, outputSchema }: RegisteredTool,
    handler: () => Promise<Result>,
  ): Promise<Result | typeof DECIDED> {
    const request = this.#open.get(id);
    if (!request || request.verdict) return DECIDED;
    const { context, attempts } = request;
    const { readOnlyHint, idempotentHint, destructiveHint } = annotations ?? {};
    context.tool = { readOnlyHint, idempotentHint, destructiveHint, hasOutputSchema: !!outputSchema, ...context.tool };
    const onlyRequest = context.only_request;

    for (;;) {
      let failure: Failure;
      let result: Result | typeof DECIDED = DECIDED;
      context.only_request = onlyRequest;
      try {
        result = await handler();
        if (!result?.isError) return result;
        failure = { body: { jsonrpc: "2.0", id, result } };
      } catch (thrown) {
        if (isProtocolError(thrown)) throw thrown;
        if (thrown instanceof TargetError && thrown.onlyRequest) context.only_request = true;
        failure = failureOf(thrown);
      }
      const verdict = attempts.judge(failure, { attempt: signal.aborted ? undefined : attempts.number });
      if (await attempts.next(verdict, signal)) continue;
      request.verdict = verdict;
      return verdict.response ? DECIDED : result;
    }
  }

  /** What to send in place of a message to the client. */
  reply(message: Message): Message {
    const { id, method, result } = message;
    if (id === undefined || method !== undefined) return message;
    const { context, attempts, verdict } = this.#open.get(id) ?? this.#begin({ rpc: { id } });
    this.#open.delete(id);
    if (context.rpc?.method === "initialize") this.#version = result?.protocolVersion;

    const { response } = verdict ?? attempts.judge({ body: message });
    return response ? asReply(id, response.body) : message;
  }

  #begin(context: Context, tenant?: string): OpenRequest {
    return { context, attempts: new Attempts(this.#warden.policy(tenant), context, this.#options.onVerdict) };
  }
}

/** The last-resort verdict knows of no request, so its body needs a JSON-RPC reply around it. */
function asReply(id: RequestId, body: string): Message {
  const reply = JSON.parse(body);
  return reply.jsonrpc ? reply : ({ jsonrpc: "2.0", id, error: { code: -32603, message: body } } as Message);
}
