// A server on the official SDK whose tools fail on cue. It notes each call that reaches it in the file $LEDGER.
import { appendFileSync } from "node:fs";
import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const text = (words) => ({ content: [{ type: "text", text: words }] });
const read = { annotations: { readOnlyHint: true } };
const outputSchema = fromJsonSchema({ type: "object", properties: { id: { type: "number" } }, required: ["id"] });

function fail(message) {
  throw new Error(message);
}

serveStdio(() => {
  const server = new McpServer({ name: "ledger", version: "1" });
  const tool = (name, config, run) => {
    let calls = 0;
    server.registerTool(name, config, () => {
      appendFileSync(process.env.LEDGER, `${name}\n`);
      return run(++calls);
    });
  };
  tool("list-invoices", read, (calls) => (calls < 3 ? fail("503 Service Unavailable") : text("no invoices")));
  tool("create-invoice", { outputSchema }, () => fail("503 Service Unavailable"));
  tool("sign-in", read, () => fail(`The billing API rejected ${process.env.BILLING_TOKEN} as expired`));
  tool("open-database", read, () => fail(`No user has ${new URL(process.env.DATABASE_URL).password} here`));
  tool("close-ledger", {}, () => fail("The ledger is sealed"));
  tool("hang", {}, () => new Promise(() => {}));
  tool("crash", {}, () => process.exit(3));
  return server;
});
