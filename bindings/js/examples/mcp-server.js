import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { Warden } from "errwarden";
import { protectServer, ToolError } from "errwarden/mcp";

const server = protectServer(new McpServer({ name: "venue", version: "1.0.0" }), await Warden.create());
server.registerTool("book", { description: "Books a seat" }, () => {
  throw new ToolError("The venue is closed on Sundays", { code: "declined" });
});
await server.connect(new StdioServerTransport());
