// Answers each call with the verdict of the shipped policy that the path names.
import { Warden } from "errwarden";

const warden = await Warden.create();

export default {
  async fetch(request) {
    const name = new URL(request.url).pathname.slice(1);
    const call = new Uint8Array(await request.arrayBuffer());
    try {
      if (warden.policy().name !== name) warden.setDefaultPolicy(name);
      return new Response(warden.policy().decideJson(call));
    } catch (error) {
      return Response.json({ error: error.message });
    }
  },
};
