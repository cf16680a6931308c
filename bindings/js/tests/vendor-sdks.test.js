// Vendors' own SDKs, with their own retries left on, against a mock behind errwarden.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { protectFetch, Warden } from "errwarden";
import OpenAI from "openai";
import Stripe from "stripe";
import { newSecret, sendJson, serve } from "./support.js";

const key = newSecret();
const question = { model: "small", messages: [{ role: "user", content: "Hello" }] };

const vendors = {
  Stripe: {
    Error: Stripe.errors.StripeError,
    connect({ port }, fetch, timeout) {
      const httpClient = fetch && Stripe.createFetchHttpClient(fetch);
      const options = { host: "127.0.0.1", port, protocol: "http", telemetry: false, httpClient, timeout };
      const { charges } = new Stripe(key, options);
      return { write: () => charges.create({ amount: 5, currency: "eur" }), read: () => charges.retrieve("ch_1") };
    },
  },
  OpenAI: {
    Error: OpenAI.APIError,
    connect({ url }, fetch, timeout) {
      const { chat, models } = new OpenAI({ apiKey: key, baseURL: url, fetch, timeout });
      return { write: () => chat.completions.create(question), read: () => models.retrieve("small") };
    },
  },
};

const leak = `failed for ${key} at 10.2.3.4`;
const uncertain = {
  "a 500": (response) => sendJson(response, 500, { error: { type: "api_error", message: leak } }),
  "a 503 that invites a retry": (response) =>
    sendJson(response, 503, { error: { message: leak } }, { "stripe-should-retry": "true", "x-should-retry": "true" }),
  "a proxy's page": (response) => response.writeHead(502, { "content-type": "text/html" }).end(`<h1>${leak}</h1>`),
  "JSON without an error member": (response) => sendJson(response, 504, { message: leak }),
  "a reset": (response) => response.destroy(),
  "a cut-off 200": (response) =>
    response.writeHead(200, { "content-type": "application/json" }).write('{"id":', () => response.destroy()),
};
const refusals = {
  "a 400": (response) => sendJson(response, 400, { error: { type: "invalid_request_error", message: leak } }),
  "a 401 without a body": (response) => response.writeHead(401).end(),
  "a 404 in plain text": (response) => response.writeHead(404).end(leak),
};

for (const [name, vendor] of Object.entries(vendors)) {
  test(`${name} by itself repeats an uncertain write`, async (t) => {
    const mock = await serve(t, (_, response, count) => sendJson(response, count === 1 ? 500 : 200, { error: null }));
    await vendor.connect(mock).write();
    assert.equal(mock.requests.length, 2);
  });

  for (const policy of ["default", "transparent"]) {
    const warden = await Warden.create({ policy });

    describe(`${name} behind ${policy}`, () => {
      for (const [failure, answer] of Object.entries({ ...uncertain, ...refusals })) {
        test(`raises on ${failure}, and writes once`, async (t) => {
          const mock = await serve(t, (_, response) => answer(response));
          await assert.rejects(vendor.connect(mock, protectFetch(warden)).write(), (error) => {
            assert.ok(error instanceof vendor.Error);
            assert.doesNotMatch(JSON.stringify([error.message, error]), new RegExp(`${key}|10\\.2\\.3\\.4`));
            return true;
          });
          assert.equal(mock.requests.length, 1);
        });
      }

      test("does not repeat a write when its own timeout ends it", async (t) => {
        const mock = await serve(t, () => {});
        let sent = 0;
        const counted = (...parameters) => {
          sent++;
          return fetch(...parameters);
        };
        await assert.rejects(vendor.connect(mock, protectFetch(warden, { fetch: counted }), 300).write(), vendor.Error);
        assert.equal(sent, 1);
      });

      test("gets a read that succeeds at the second attempt", async (t) => {
        const mock = await serve(t, (_, response, count) => sendJson(response, count === 1 ? 503 : 200, { id: "7" }));
        assert.equal((await vendor.connect(mock, protectFetch(warden)).read()).id, "7");
      });

      test("does not multiply the attempts of a read", async (t) => {
        const mock = await serve(t, (_, response) => uncertain["a proxy's page"](response));
        await assert.rejects(vendor.connect(mock, protectFetch(warden)).read(), vendor.Error);
        assert.equal(mock.requests.length, 3);
      });
    });
  }
}

test("Stripe's write is resent under its own key when keys are honoured", async (t) => {
  const mock = await serve(t, (_, response, count) => (count === 1 ? response.destroy() : sendJson(response, 200, {})));
  await vendors.Stripe.connect(mock, protectFetch(await Warden.create(), { honoursIdempotencyKey: true })).write();
  const [first, second] = mock.requests.map(({ headers }) => headers["idempotency-key"]);
  assert.ok(first);
  assert.equal(second, first);
});

test("Stripe keeps its class of error behind the transparent policy", async (t) => {
  const error = { type: "card_error", code: "card_declined", decline_code: "lost_card", message: "Declined." };
  const mock = await serve(t, (_, response) => sendJson(response, 402, { error }));
  const { write } = vendors.Stripe.connect(mock, protectFetch(await Warden.create({ policy: "transparent" })));
  await assert.rejects(write(), { type: "StripeCardError", decline_code: "lost_card" });
});

for (const [ending, end] of Object.entries({
  "an error event": (response) => response.end(`data: ${JSON.stringify({ error: { message: leak } })}\n\n`),
  "a reset": (response) => response.destroy(),
})) {
  test(`OpenAI's stream delivers its text, then raises on ${ending}`, async (t) => {
    let stream;
    const mock = await serve(t, (_, response) => {
      stream = response.writeHead(200, { "content-type": "text/event-stream" });
      stream.write('data: {"choices":[{"delta":{"content":"Hi"}}]}\n\n');
    });
    const openai = new OpenAI({ apiKey: key, baseURL: mock.url, fetch: protectFetch(await Warden.create()) });
    const chunks = (await openai.chat.completions.create({ ...question, stream: true }))[Symbol.asyncIterator]();
    assert.equal((await chunks.next()).value.choices[0].delta.content, "Hi");
    end(stream);
    await assert.rejects(chunks.next(), ({ error, message }) => "outcome" in error && !message.includes(key));
    assert.equal(mock.requests.length, 1);
  });
}
