/** errwarden turns any failure into one safe envelope and a retry decision. Start with {@link Warden}. */
export { CallError, PolicyError } from "./errors.js";
export { type FetchOptions, protectFetch } from "./fetch.js";
export { toResponse } from "./http/response.js";
export type { Policy } from "./policy.js";
export { RawJson } from "./raw-json.js";
export type * from "./types.js";
export { Warden, type WardenOptions } from "./warden.js";
