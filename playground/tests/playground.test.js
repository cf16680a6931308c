import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { newSecret, sendJson, serve } from "../../bindings/js/tests/support.js";

const built = new URL("../dist/index.html", import.meta.url);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-quic"] });
after(() => browser.close());

/** Opens the page from disk. The test fails if the page asks for anything or reports an error. */
async function open(t, options) {
  const page = await browser.newPage(options);
  const incidents = [];
  page.on("request", (request) => request.url() === built.href || incidents.push(request.url()));
  page.on("pageerror", (error) => incidents.push(error.message));
  page.on("console", (message) => incidents.push(message.text()));
  await page.goto(built.href);
  await page.waitForSelector("#decision[data-tone]");
  t.after(async () => {
    await page.close();
    assert.deepEqual(incidents, []);
  });
  return page;
}

const texts = (page, selector) => page.locator(selector).allTextContents();
const facts = (page) => texts(page, "#facts code");
const pick = (page, name) => page.getByRole("button", { name, exact: true }).click();
const paste = (page, text) => page.getByLabel("The raw failure").fill(text);
const writePolicy = (page, text) => page.getByLabel("The policy").fill(text);

test("each example gets the decision that its title promises", async (t) => {
  const page = await open(t);
  const decisions = {};
  for (const title of await texts(page, "#examples button")) {
    await pick(page, title);
    decisions[title] = (await facts(page)).join(" ");
    assert.notDeepEqual(await texts(page, "#steps dd"), []);
  }
  assert.deepEqual(decisions, {
    "Leaky tool": "timeout indeterminate verify_first no",
    "Write times out": "timeout indeterminate verify_first no",
    "Keyed write times out": "timeout indeterminate retry_same_key yes",
    "Throttled read": "rate_limited failed retry yes",
    "Lasting 429": "quota_exhausted failed stop no",
    "Echoed key": "unauthenticated failed reauthenticate no",
    "Stack trace": "unavailable indeterminate verify_first no",
    "Error in a 200": "not_found failed fix_request no",
    "Data about errors": "",
  });
});

test("hidden spans are marked on both sides", async (t) => {
  const page = await open(t);
  const message = 'Mail "ada@mail.example.com": no route to 10.2.3.4:5432, see /var/log/shop/a.log';
  const inToolResult = { jsonrpc: "2.0", id: 1, result: { isError: true, content: [{ type: "text" }] } };
  inToolResult.result.content[0].text = JSON.stringify({ error: { message } });
  const bodies = [message, JSON.stringify({ message })].map((body) => `HTTP/1.1 409 Conflict\n\n${body}`);
  for (const raw of [...bodies, JSON.stringify(inToolResult)]) {
    await paste(page, raw);
    assert.deepEqual(await texts(page, "#raw mark"), ["ada@mail.example.com", "10.2.3.4:5432", "/var/log/shop/a.log"]);
    assert.deepEqual(await texts(page, "#reply mark"), ["[personal]", "[address]", "[path]"]);
    assert.equal((await texts(page, "#redactions li")).length, 3);
  }
});

test("a hint changes the decision, and a secret is hidden", async (t) => {
  const page = await open(t);
  await page.getByLabel("Read-only").check();
  assert.deepEqual(await facts(page), ["timeout", "failed", "retry", "yes"]);
  await page.getByLabel("Secret that was sent").fill("not confirmed");
  assert.doesNotMatch(await page.textContent("#reply"), /not confirmed/);
});

test("a role changes what is visible", async (t) => {
  const page = await open(t);
  assert.doesNotMatch(await page.textContent("#reply"), /orders\.log/);
  await page.getByLabel("Roles").fill("support, operator");
  assert.match(await page.textContent("#reply"), /orders\.log/);
});

test("a reply is read as curl prints it", async (t) => {
  const page = await open(t);
  await paste(page, "\uFEFF\r\nHTTP/1.1 100 Continue\r\n\r\nHTTP/2 429 \r\nRetry-After: 7\r\n\r\nSlow down");
  assert.equal((await facts(page))[0], "rate_limited");
  assert.match(await page.textContent("#reply"), /"retry_after_ms": 7000/);
});

test("a call that cannot be read says why, and shows no stale verdict", async (t) => {
  const page = await open(t);
  await page.getByLabel("Attempt").fill("-1");
  assert.match(await page.textContent("#reason"), /attempt/);
  assert.equal(await page.textContent("#reply"), "");
});

test("a mistake in the policy is shown in place, while the last good one serves", async (t) => {
  const page = await open(t);
  await pick(page, "Throttled read");
  await writePolicy(page, 'version = 1\nname = "mine"\n');
  await writePolicy(page, 'version = 1\n# 😀\nnmae = "mine"\n');
  assert.deepEqual(await texts(page, "#source mark"), ["nmae"]);
  assert.match(await page.textContent("#diagnostics"), /^3:1.*did you mean name/);
  assert.match(await page.textContent("#serving"), /last good policy.*mine/);
  assert.equal((await facts(page))[0], "rate_limited");
});

test("every shipped policy is offered, and loads", async (t) => {
  const page = await open(t);
  const offered = (await texts(page, "#starters option")).slice(1);
  const shipped = ["transparent", "ekaya", "nfl", "storekit", "cademi", "api-gateway"];
  const files = await readdir(new URL("../../policies", import.meta.url));
  assert.deepEqual(offered, shipped);
  const replies = new Set();
  for (const name of offered) {
    assert.ok(files.includes(`${name}.toml`));
    await page.selectOption("#starters", name);
    assert.equal(await page.textContent("#diagnostics"), "");
    replies.add(await page.textContent("#reply"));
  }
  assert.equal(replies.size, offered.length);
});

test("markup stays text, wherever it comes from", async (t) => {
  const page = await open(t);
  const markup = "<img src=x onerror=alert(1)></textarea><script>alert(2)</script>";
  await page.locator("[name=method]").selectOption("GET");
  await paste(
    page,
    `HTTP/1.1 400 Bad Request\nx-request-id: <b>7</b>\n\n${JSON.stringify({ message: `No ${markup}` })}`,
  );
  await writePolicy(page, `version = 1\n"${markup}" = 1\n`);
  assert.match(await page.textContent("#diagnostics"), /<img/);
  for (const view of ["readable", "verdict"]) {
    await page.selectOption("#view", view);
    assert.match(await page.textContent("#reply"), /<img src=x/);
    assert.equal(await page.locator("main :is(img, script, b)").count(), 0);
  }
});

for (const [size, width] of Object.entries({ wide: 1360, narrow: 360 })) {
  for (const colorScheme of ["light", "dark"]) {
    test(`the page fits a ${size} ${colorScheme} screen, and its marks lie under their text`, async (t) => {
      const page = await open(t, { viewport: { width, height: 900 }, colorScheme });
      const path = fileURLToPath(new URL(`${size}-${colorScheme}.png`, built));
      await page.screenshot({ path, fullPage: true });
      await paste(page, `HTTP/1.1 400 Bad Request\n\n${"long".repeat(200)}${"\nline".repeat(80)}`);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      assert.ok(await page.$eval("#raw textarea", (area) => area.scrollHeight <= area.clientHeight));
    });
  }
}

test("the package runs in a browser from its own files, fetch wrapper included", async (t) => {
  const secret = newSecret();
  const imports = { "#platform": "/platform/browser.js" };
  const { url } = await serve(t, async ({ url }, response) => {
    if (url === "/orders") return sendJson(response, 400, { message: `${secret} is unknown` });
    const type = { js: "text/javascript", wasm: "application/wasm" }[url.split(".").at(-1)];
    response.writeHead(200, { "content-type": type ?? "text/html" });
    if (type) response.end(await readFile(new URL(`../../bindings/js/dist${url}`, import.meta.url)));
    else response.end(`<script type="importmap">${JSON.stringify({ imports })}</script>`);
  });
  const page = await browser.newPage();
  await page.goto(url);
  const { error } = await page.evaluate(async (key) => {
    const { protectFetch, Warden } = await import("/index.js");
    return (await protectFetch(await Warden.create())("/orders", { headers: { "x-api-key": key } })).json();
  }, secret);
  assert.equal(error.message, "[credential] is unknown");
});
