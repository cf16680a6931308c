/** Which headers and query parameters carry credentials. docs/embedding.md states the rule for every adapter. */

// These are matched against a name without case and punctuation.
const KEY = /(access|api|application|auth|functions|license|master|private|secret|subscription)key$/;
const OTHER = /(assertion|auth|authorization|cookie|credentials?|jwt|passwd|password|secret|sig|signature|token)$/;
// A reply must be free to repeat a token that names a place or a request, or that guards a form.
const MARKER = /[cx]srf|(continuation|cursor|delta|idempotency|next|page|pagination|resume|skip|sync)token$/;

const SWITCH = /^(true|false|null|none)$/i;

function bare(name: string): string {
  return name.replace(/[^A-Za-z0-9]/g, "").toLowerCase();
}

function looksGenerated(value: string): boolean {
  return /^[\w-]{16,}$/.test(value) && (value.length >= 32 || /\d[A-Za-z]/.test(value));
}

export function isCredential(name: string, value: string): boolean {
  const letters = bare(name);
  if (letters === "key") return looksGenerated(value);
  return (KEY.test(letters) || OTHER.test(letters)) && !MARKER.test(letters) && !SWITCH.test(value);
}

/** The credentials among these fields. Cookies are labelled, so that the engine leaves them in a success. */
export function credentialsIn(fields: [name: string, value: string][]): string[] {
  return fields
    .filter(([name, value]) => isCredential(name, value))
    .map(([name, value]) => (bare(name).endsWith("cookie") ? `Cookie: ${value}` : value));
}
