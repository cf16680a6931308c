/** What the page offers to start from. */

export interface Example {
  title: string;
  /** Values by the name of their control. The others are reset. */
  fields: Record<string, string | boolean>;
}

const madeUp = (length: number) => crypto.randomUUID().replaceAll("-", "").slice(0, length);
const json = (value: unknown) => JSON.stringify(value, null, 2);

function reply(status: string, headers: Record<string, string>, body: object | string): string {
  const all = typeof body === "string" ? headers : { "content-type": "application/json", ...headers };
  const head = Object.entries(all).map(([name, value]) => `${name}: ${value}\n`);
  return `HTTP/1.1 ${status}\n${head.join("")}\n${typeof body === "string" ? body : json(body)}`;
}

function toolResult(text: string, isError?: true): string {
  return json({ jsonrpc: "2.0", id: 7, result: { content: [{ type: "text", text }], isError } });
}

const gatewayTimeout = reply(
  "504 Gateway Time-out",
  { "content-type": "text/html", "x-request-id": "req_81c4" },
  "<html>\n<body>\n<h1>504 Gateway Time-out</h1>\n<hr><center>nginx</center>\n</body>\n</html>",
);
const apiKey = `shop_${madeUp(20)}`;

export const EXAMPLES: Example[] = [
  {
    title: "Leaky tool",
    fields: {
      tool: "create_order",
      raw: toolResult(
        `Order for ada@mail.example.com not confirmed: postgres://shop:${madeUp(14)}@10.2.3.4:5432/orders ` +
          "timed out, see /var/log/shop/orders.log",
        true,
      ),
    },
  },
  { title: "Write times out", fields: { method: "POST", raw: gatewayTimeout } },
  { title: "Keyed write times out", fields: { method: "POST", keyed: true, raw: gatewayTimeout } },
  {
    title: "Throttled read",
    fields: {
      method: "GET",
      raw: reply("429 Too Many Requests", { "retry-after": "12" }, { message: "Too many requests. Slow down." }),
    },
  },
  {
    title: "Lasting 429",
    fields: {
      method: "POST",
      raw: reply(
        "429 Too Many Requests",
        {},
        { error: { type: "insufficient_quota", message: "This month's budget is used up." } },
      ),
    },
  },
  {
    title: "Echoed key",
    fields: {
      method: "GET",
      secret: apiKey,
      raw: reply("401 Unauthorized", {}, { error: { message: `The key ${apiKey} has been revoked.` } }),
    },
  },
  {
    title: "Stack trace",
    fields: {
      ending: "exception",
      tool: "refund",
      raw: [
        "Traceback (most recent call last):",
        '  File "/srv/shop/refunds.py", line 41, in refund',
        "    ledger.post(entry)",
        "ConnectionResetError: [Errno 104] Connection reset by peer",
      ].join("\n"),
    },
  },
  {
    title: "Error in a 200",
    fields: {
      method: "POST",
      raw: reply("200 OK", {}, { errors: [{ type: "NOT_FOUND", message: "No repository is named shop." }] }),
    },
  },
  {
    title: "Data about errors",
    fields: { tool: "read_log", readOnly: true, raw: toolResult("Error: disk full\nError: disk still full") },
  },
];

const OWN = `version = 1
name = "shop"

# Tell an agent how to find out whether an order landed.
[tool.create_order]
verify_with = "list_orders"

# Operators may see paths and addresses. Nobody sees credentials.
[role.operator]
reveal = ["path", "address"]

[retry]
attempts = 4
`;

const SHIPPED = ["transparent", "ekaya", "nfl", "storekit", "cademi", "api-gateway"];

/** Policy texts by name. The first is shown first. */
export const STARTERS: Record<string, string> = {
  "A small policy": OWN,
  ...Object.fromEntries(SHIPPED.map((name) => [name, `version = 1\nextend = "${name}"\n`])),
};
