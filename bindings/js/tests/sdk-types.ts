// Compiles only while a user of TypeScript needs no cast. `types.test.js` compiles it.
import { McpServer as ServerOne } from "@modelcontextprotocol/sdk/server/mcp.js";
import { McpServer as ServerTwo } from "@modelcontextprotocol/server";
import { type Code, protectFetch, Warden } from "errwarden";
import { protectServer } from "errwarden/mcp";
import OpenAI from "openai";
import Stripe from "stripe";

const warden = await Warden.create();
const info = { name: "shop", version: "1.0.0" };

export const one: ServerOne = protectServer(new ServerOne(info), warden);
export const two: ServerTwo = protectServer(new ServerTwo(info), warden, {
  context: ({ authInfo }) => ({ roles: authInfo?.scopes, environment: process.env }),
});
export const openai = new OpenAI({ fetch: protectFetch(warden) });
export const stripe = new Stripe("key", { httpClient: Stripe.createFetchHttpClient(protectFetch(warden)) });

const verdict = warden.decide({ failure: { exception: new Error("no"), headers: new Headers() } });
export const code: Code | undefined = verdict.failed ? verdict.envelope.code : undefined;
// @ts-expect-error: a success has no envelope.
export const unchecked = verdict.envelope.code;
