// Answers lines of calls with lines of verdicts, by the shipped policy that the path names.
import { Warden } from "errwarden";

function answer(policy, line) {
  try {
    return policy.decideJson(line);
  } catch (error) {
    return JSON.stringify({ error: error.message });
  }
}

export default {
  async fetch(request) {
    const warden = await Warden.create({ policy: new URL(request.url).pathname.slice(1) });
    const lines = (await request.text()).split("\n").filter((line) => line.trim() !== "");
    return new Response(lines.map((line) => `${answer(warden.policy(), line)}\n`).join(""));
  },
};
