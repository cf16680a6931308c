import { Warden } from "errwarden";

const warden = await Warden.create();
const verdict = warden.decide({
  failure: { status: 409, body: { message: "Seat 4 is locked by 10.2.3.4:5432" } },
  context: { method: "POST", attempt: 1 },
});
if (verdict.failed) console.log(verdict.envelope.message); // Seat 4 is locked by [address]
