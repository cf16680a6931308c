/**
 * Finds what was hidden, to mark it. A verdict holds neither values nor offsets, so a span of the raw text is found from
 * the words that the reply kept around its marker. One that has none stays unmarked.
 */
import type { Verdict } from "errwarden";
import type { Span } from "./dom.js";

const quoted = (text: string) => JSON.stringify(text).slice(1, -1);

/** Text as it stands in plain text, in JSON, and in JSON inside JSON. */
const SPELLINGS = [(text: string) => text, quoted, (text: string) => quoted(quoted(text))];

function markerPattern({ redactions }: Verdict): RegExp {
  const kinds = redactions.map(({ kind }) => kind.replace(/\W/g, "\\$&"));
  return new RegExp(`\\[(?:${[...new Set(kinds)].join("|") || "(?!)"})\\]`, "g");
}

/** The markers in a text made from the verdict. */
export function markersIn(text: string, verdict: Verdict): Span[] {
  return [...text.matchAll(markerPattern(verdict))].map(({ 0: marker, index }) => ({
    start: index,
    end: index + marker.length,
    className: "marker",
  }));
}

/** The spans of the raw text that gave way to a marker. */
export function hiddenIn(raw: string, verdict: Verdict): Span[] {
  const marker = markerPattern(verdict);
  const spans: Span[] = [];
  for (const [key, text] of textsOf("", [verdict.envelope, verdict.response])) {
    const kept = text.split(marker).map((part) => part.trim());
    if (kept.length === 1) continue;
    const found = kept.join("") ? SPELLINGS.map((spell) => gaps(raw, kept.map(spell), spell)) : [valueUnder(raw, key)];
    spans.push(...found.reduce((best, candidate) => (candidate.length > best.length ? candidate : best)));
  }
  return spans;
}

/** Every string of a value with its key, looking inside those that are JSON. */
function* textsOf(key: string, value: unknown): Generator<[string, string]> {
  const inner = typeof value === "string" ? (parseContainer(value) ?? value) : value;
  if (typeof inner === "string") yield [key, inner];
  else
    for (const [name, member] of typeof inner === "object" && inner ? Object.entries(inner) : [])
      yield* textsOf(name, member);
}

/** The object or array that a text holds, if it does. */
export function parseContainer(text: string): object | undefined {
  try {
    return /^\s*[[{]/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** What lies between the kept parts. The longest is the surest, so the others are sought outwards from it. */
function gaps(raw: string, kept: string[], spell: (text: string) => string): Span[] {
  const anchor = kept.indexOf(kept.reduce((longest, part) => (part.length > longest.length ? part : longest)));
  const [longest = ""] = kept.slice(anchor);
  const at = raw.indexOf(longest);
  if (at < 0) return [];
  const [first, last] = boundsAround(raw, at, spell);
  const spans: Span[] = [];

  let end = at;
  for (const part of kept.slice(0, anchor).reverse()) {
    const found = part ? raw.lastIndexOf(part, end - part.length - 1) : first;
    if (found < first) break;
    spans.push(trimmed(raw, found + part.length, end));
    end = found;
  }
  let start = at + longest.length;
  for (const part of kept.slice(anchor + 1)) {
    const found = part ? raw.indexOf(part, start + 1) : last;
    if (found < 0 || found > last) break;
    spans.push(trimmed(raw, start, found));
    start = found + part.length;
  }
  return spans.filter((span) => span.start < span.end);
}

/** The JSON string around a place, or else the body. */
function boundsAround(raw: string, at: number, spell: (text: string) => string): [number, number] {
  const bodyStart = /^\s*HTTP\//i.test(raw) ? raw.indexOf("\n\n") + 2 : 0;
  if (at < bodyStart) return [raw.lastIndexOf("\n", at) + 1, raw.indexOf("\n", at)];
  let bounds: [number, number] = [bodyStart, raw.length];
  if (!parseContainer(raw.slice(bodyStart))) return bounds;
  const strings = [/"[^"\\]*(?:\\.[^"\\]*)*"/g];
  if (spell === SPELLINGS[2]) strings.push(/\\"(?:[^\\]|\\\\\\.|\\\\[^\\]|\\[^"\\])*\\"/g);
  for (const [depth, pattern] of strings.entries()) {
    const [offset] = bounds;
    for (const { 0: text, index } of raw.slice(...bounds).matchAll(pattern)) {
      const [start, end] = [offset + index + depth + 1, offset + index + text.length - depth - 1];
      if (start <= at && at < end) bounds = [start, end];
    }
  }
  return bounds;
}

/** A value that was hidden whole. */
function valueUnder(raw: string, key: string): Span[] {
  const start = raw.indexOf(JSON.stringify(key));
  const [, before, value] = (start >= 0 && /^("[^"]*"\s*:\s*")((?:[^"\\]|\\.)*)"/.exec(raw.slice(start))) || [];
  return before && value ? [trimmed(raw, start + before.length, start + before.length + value.length)] : [];
}

function trimmed(raw: string, start: number, end: number): Span {
  const text = raw.slice(start, end);
  return { start: end - text.trimStart().length, end: start + text.trimEnd().length, className: "hidden" };
}
