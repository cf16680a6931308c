/** Shows a verdict: the decision, the reply, what was hidden, and why. */
import type { Action, Explanation, Outcome, Reply, Verdict } from "errwarden";
import { element, find, marked, prose } from "./dom.js";
import { markersIn, parseContainer } from "./hidden.js";

const ADVICE: Record<Action, string> = {
  retry: "Safe to send again",
  retry_same_key: "Safe to send again with the same key",
  verify_first: "Look whether it landed before sending it again",
  fix_request: "Fix the request",
  reauthenticate: "Get a new credential",
  reconnect: "Open a new session",
  stop: "Do not send it again",
};

const TONE: Record<Action, "good" | "doubt" | "bad"> = {
  retry: "good",
  retry_same_key: "good",
  verify_first: "doubt",
  fix_request: "bad",
  reauthenticate: "bad",
  reconnect: "bad",
  stop: "bad",
};

const EFFECT: Record<Outcome, string> = {
  failed: "no effect",
  indeterminate: "may have taken effect",
  succeeded: "took effect",
  partial: "took effect in part",
};

export function showExplanation({ verdict, evidence, steps }: Explanation, view: string): void {
  showDecision(verdict);
  const text = textOf(verdict, view);
  find("#reply").replaceChildren(...marked(text, markersIn(text, verdict)));
  find("#redactions").replaceChildren(
    ...verdict.redactions.map(({ at, kind, rule }) =>
      element("li", "", element("mark", "marker", kind), ` in ${at}, by `, element("code", "", rule)),
    ),
  );
  const found = Object.entries(evidence).map(([name, value]) => element("code", "clue", `${name}: ${value}`));
  find("#steps").replaceChildren(
    ...(found.length > 0 ? row("evidence", element("span", "evidence", ...found)) : []),
    ...steps.flatMap(({ stage, text }, index) => row(stage === steps[index - 1]?.stage ? "" : stage, ...prose(text))),
  );
}

/** For a call that gets no verdict. Nothing of the last one stays. */
export function showProblem(problem: string): void {
  showHeadline("bad", "This call cannot be read", problem);
  for (const part of ["#facts", "#reply", "#redactions", "#steps"]) find(part).replaceChildren();
}

function showDecision(verdict: Verdict): void {
  if (!verdict.failed) {
    const reason = verdict.response ? "It is forwarded with the changes shown." : "It is forwarded untouched.";
    showHeadline("good", "This is no failure", reason);
    find("#facts").replaceChildren();
    return;
  }
  const { envelope, retry } = verdict;
  showHeadline(TONE[retry.action], ADVICE[retry.action], retry.reason);
  const wait = retry.after_ms === undefined ? "" : `after ${retry.after_ms / 1000} s`;
  const facts = [
    ["Code", envelope.code, ""],
    ["Outcome", envelope.outcome, EFFECT[envelope.outcome]],
    ["Action", retry.action, wait],
    ["Automatic retry", retry.automatic ? "yes" : "no", ""],
  ] as const;
  find("#facts").replaceChildren(
    ...facts.map(([name, value, note]) =>
      element("div", "", ...row(name, element("code", "", value), element("small", "", note))),
    ),
  );
}

function showHeadline(tone: string, advice: string, reason: string): void {
  find("#decision").dataset.tone = tone;
  find("#advice").textContent = advice;
  find("#reason").replaceChildren(...prose(reason));
}

function row(term: string, ...description: (Node | string)[]): Node[] {
  return [element("dt", "", term), element("dd", "", ...description)];
}

function textOf(verdict: Verdict, view: string): string {
  if (view === "verdict") return JSON.stringify(verdict, null, 2);
  if (!verdict.response) return "The original, untouched.";
  const { body } = verdict.response;
  return `${headOf(verdict.response)}\n\n${view === "wire" ? body : readable(body)}`;
}

function headOf({ status, headers }: Reply): string {
  const lines = Object.entries(headers).flatMap(([name, values]) => [values].flat().map((one) => `${name}: ${one}`));
  return [`HTTP/1.1 ${status}`, ...lines].join("\n");
}

/** Indents JSON, and also the JSON that a tool's text block holds. */
function readable(body: string): string {
  const unfold = (key: string, value: unknown) =>
    key === "text" && typeof value === "string" ? (parseContainer(value) ?? value) : value;
  const parsed = parseContainer(body);
  return parsed ? JSON.stringify(parsed, unfold, 2) : body;
}
