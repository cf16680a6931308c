/** JSON that stays text, so that no number in it is rounded. It serves as `rpc.id` and as `arguments`. */
export class RawJson {
  /** @throws SyntaxError if `text` is not one JSON value. */
  constructor(readonly text: string) {
    JSON.parse(text);
  }

  /** The member of this object that has the given name. As in `JSON.parse`, the last of several counts. */
  member(name: string): RawJson | undefined {
    let found: string | undefined;
    let depth = 0;
    let previous = "";
    let start: number | undefined;
    for (const { 0: token, index } of this.text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}:,]/g)) {
      if (depth === 1 && token === ":" && JSON.parse(previous) === name) {
        start = index + 1;
      } else if (depth === 1 && start !== undefined && (token === "," || token === "}")) {
        found = this.text.slice(start, index).trim();
        start = undefined;
      }
      if (token === "{" || token === "[") depth++;
      if (token === "}" || token === "]") depth--;
      previous = token;
    }
    return found === undefined ? undefined : new RawJson(found);
  }
}
