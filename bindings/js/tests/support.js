// What the tests of the package and of the edge worker share.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A value that only `secrets` can reveal to the engine. */
export const newSecret = () => `plain${randomBytes(9).toString("hex")}`;

export const sendJson = (response, status, body, headers = {}) =>
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));

/** A server on loopback that lives as long as the test, and keeps each request that reached it. */
export async function serve(test, handle) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const seen = { method, url, headers, body: await text(request) };
    requests.push(seen);
    await handle(seen, response, requests.length);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const close = () => {
    server.closeAllConnections();
    return new Promise((resolve) => server.close(resolve));
  };
  test.after(close);
  return { url: `http://127.0.0.1:${port}`, port, requests, close };
}

/** A promise together with the function that fulfils it. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

export const envelopeOf = async (response) => (await response.json()).error;
