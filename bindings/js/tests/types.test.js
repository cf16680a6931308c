import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { generateHostTypes, writeFiles } from "@bytecodealliance/jco-transpile";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

function compile(...files) {
  const flags = ["--ignoreConfig", "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  const { status, stdout } = spawnSync("npx", ["--no", "--", "tsc", ...flags, ...files.map(path)], {
    encoding: "utf8",
  });
  assert.equal(status, 0, stdout);
}

test("the types have the fields and values of the WIT", async () => {
  const outDir = path("../node_modules/.cache/wit");
  await writeFiles(await generateHostTypes(path("../../../wit"), { worldName: "stock", outDir }));
  compile("wit-types.ts");
});

test("the types fit those of the SDKs", () => compile("sdk-types.ts"));
