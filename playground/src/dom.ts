/** The page is built from nodes and never from markup, so text stays text. */

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function find<Found extends HTMLElement = HTMLElement>(selector: string): Found {
  const found = document.querySelector<Found>(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return found;
}

/** One of the engine's sentences, whose names stand in backticks. */
export function prose(text: string): (Node | string)[] {
  return text.split(/`([^`]*)`/).map((part, index) => (index % 2 === 1 ? element("code", "", part) : part));
}

/** A stretch of a text, in UTF-16 units. */
export interface Span {
  start: number;
  end: number;
  className: string;
}

/** Marking more would only slow the page down. */
const MOST_SPANS = 2000;

/** The text with its spans marked. Of spans that overlap, the first counts. */
export function marked(text: string, spans: Span[]): (Node | string)[] {
  const nodes: (Node | string)[] = [];
  let done = 0;
  for (const { start, end, className } of spans
    .toSorted((one, other) => one.start - other.start)
    .slice(0, MOST_SPANS)) {
    if (start < done) continue;
    nodes.push(text.slice(done, start), element("mark", className, text.slice(start, end)));
    done = end;
  }
  return [...nodes, text.slice(done)];
}
