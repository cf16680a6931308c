import { find, marked, type Span } from "./dom.js";

/** A text area over a copy of its text. The copy shows the marks, and gives both their height. */
export class Editor {
  readonly area: HTMLTextAreaElement;
  readonly #backdrop: HTMLElement;

  constructor(selector: string) {
    this.area = find(`${selector} textarea`);
    this.#backdrop = find(`${selector} pre`);
  }

  mark(spans: Span[]): void {
    // The last line needs a character in order to take up room.
    this.#backdrop.replaceChildren(...marked(`${this.area.value} `, spans));
  }

  select({ start, end }: Span): void {
    this.area.focus();
    this.area.setSelectionRange(start, end);
  }
}
