import { protectFetch, Warden } from "errwarden";

const fetch = protectFetch(await Warden.create(), { timeoutMs: 10_000 });

const response = await fetch(`${process.argv[2]}/orders`, { method: "POST", body: '{"seats": 2}' });
if (!response.ok) {
  const { code, outcome, action } = (await response.json()).error;
  console.log(code, outcome, action); // After a 503: unavailable indeterminate verify_first
}
