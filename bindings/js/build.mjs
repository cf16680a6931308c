// Puts the built engine into the package, so that packing needs no Wasm toolchain. tsc adds the rest.
import { copyFile, mkdir, readFile, writeFile } from "node:fs/promises";

const built = new URL("../../dist/", import.meta.url);
const out = new URL("dist/", import.meta.url);

await mkdir(out, { recursive: true });
await copyFile(new URL("engine.core.wasm", built), new URL("engine.core.wasm", out));
const lastResort = (await readFile(new URL("last-resort.json", built), "utf8")).trim();
await writeFile(new URL("last-resort.js", out), `export default ${JSON.stringify(lastResort)};\n`);
