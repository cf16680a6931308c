// Makes dist/index.html: one file that holds the engine, and whose content security policy forbids every request.
import { createHash } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

async function bundle(entry) {
  const options = { bundle: true, minify: true, write: false, format: "esm", loader: { ".wasm": "binary" } };
  const { outputFiles } = await build({ entryPoints: [path(entry)], target: "es2022", ...options });
  return outputFiles[0].text;
}

const [script, style] = await Promise.all([bundle("src/main.ts"), bundle("src/style.css")]);
const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
const security = [
  "default-src 'none'",
  `script-src ${hash(script)} 'wasm-unsafe-eval'`,
  `style-src ${hash(style)}`,
  "img-src data:",
  "form-action 'none'",
  "base-uri 'none'",
].join("; ");

const parts = {
  security: `<meta http-equiv="Content-Security-Policy" content="${security}">`,
  style: `<style>${style}</style>`,
  script: `<script type="module">${script}</script>`,
};
const page = (await readFile(path("src/index.html"), "utf8")).replace(/<!-- (\w+) -->/g, (_, name) => parts[name]);
await mkdir(path("dist"), { recursive: true });
await writeFile(path("dist/index.html"), page);
