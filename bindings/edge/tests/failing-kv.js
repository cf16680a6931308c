// The worker, with a KV that fails for as long as the key `outage` exists.
import worker from "../src/worker.ts";

export default {
  fetch(request, env) {
    const store = env.POLICIES;
    const get = async (key) => ((await store.get("outage")) ? Promise.reject(new Error("KV is down")) : store.get(key));
    return worker.fetch(request, { ...env, POLICIES: { get, put: (key, value) => store.put(key, value) } });
  },
};
