// Runs `errwarden wrap` with the test playing both the client and the server, line by line.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { errwarden } from "./support.js";

// The server's process only joins its pipes to the test. It does not end by itself when its input does.
const RELAY = `
  const socket = require("node:net").connect({ port: process.argv[1], host: "127.0.0.1", allowHalfOpen: true });
  process.stdin.pipe(socket).pipe(process.stdout);
  socket.on("end", () => process.stdout.write("", () => process.exit(3)));
  setInterval(() => {}, 1000);
`;

function party(input, output) {
  const lines = createInterface({ input })[Symbol.asyncIterator]();
  const line = async () => (await lines.next()).value;
  const write = (text) => output.write(`${text}\n`);
  return {
    line,
    write,
    receive: async () => JSON.parse(await line()),
    send: (message) => write(JSON.stringify({ jsonrpc: "2.0", ...message })),
    end: (text) => output.end(text),
  };
}

export async function puppet(t, flags = [], env = {}) {
  const listener = createServer({ allowHalfOpen: true }).listen(0, "127.0.0.1");
  await once(listener, "listening");
  const command = [process.execPath, "--eval", RELAY, listener.address().port];
  const wrapper = spawn(errwarden, ["wrap", ...flags, "--", ...command], { env: { ...process.env, ...env } });
  const exit = once(wrapper, "exit").then(([code]) => code);
  t.after(() => {
    listener.close();
    wrapper.kill();
  });
  const [socket] = await Promise.race([once(listener, "connection"), exit.then(() => Promise.reject("no start"))]);
  t.after(() => socket.destroy());
  const [client, server] = [party(wrapper.stdout, wrapper.stdin), party(socket, socket)];
  return { wrapper, exit, client, server, operator: party(wrapper.stderr) };
}
