/** The policy's editor: loads what is typed, and shows each mistake in its place. */
import { type Diagnostic, PolicyError, type Warden } from "errwarden";
import { element, find, prose, type Span } from "./dom.js";
import type { Editor } from "./editor.js";

/** A policy that is refused leaves the last good one serving, as in production. */
export function applyPolicy(warden: Warden, editor: Editor): void {
  const text = editor.area.value;
  let diagnostics: Diagnostic[] = [];
  try {
    warden.setDefaultPolicy({ toml: text });
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    diagnostics = error.diagnostics;
  }
  editor.mark(diagnostics.filter(({ line }) => line > 0).map((diagnostic) => spanOf(text, diagnostic)));
  editor.area.ariaInvalid = String(diagnostics.length > 0);
  find("#diagnostics").replaceChildren(...diagnostics.map((diagnostic) => itemOf(editor, diagnostic)));
  const { name, digest } = warden.policy();
  const state = diagnostics.length > 0 ? "Refused. The last good policy serves on: " : "Serving ";
  find("#serving").replaceChildren(state, element("code", "", `${name} ${digest.slice(0, 19)}`));
}

function itemOf(editor: Editor, diagnostic: Diagnostic): HTMLElement {
  const { line, column, message, help } = diagnostic;
  const item = element("li", "", element("span", "", ...prose(message), element("small", "", ...prose(help ?? ""))));
  if (line > 0) {
    const place = element("button", "place", `${line}:${column}`);
    place.title = `Go to line ${line}, column ${column}`;
    place.addEventListener("click", () => editor.select(spanOf(editor.area.value, diagnostic)));
    item.prepend(place);
  }
  return item;
}

/** A diagnostic counts characters, and a text area UTF-16 units. */
function spanOf(text: string, { line, column, width }: Diagnostic): Span {
  const lines = text.split("\n", line);
  const characters = [...(lines.pop() ?? "")];
  const start = [...lines, characters.slice(0, column - 1).join("")].join("\n").length;
  const length = characters.slice(column - 1, column - 1 + width).join("").length;
  return { start, end: start + Math.max(length, 1), className: "mistake" };
}
