/** Wires the page together. */
import { Warden } from "errwarden";
import engine from "errwarden/engine.wasm";
import { readCall } from "./call.js";
import { element, find } from "./dom.js";
import { Editor } from "./editor.js";
import { EXAMPLES, type Example, STARTERS } from "./examples.js";
import { hiddenIn } from "./hidden.js";
import { applyPolicy } from "./policy-view.js";
import { showExplanation, showProblem } from "./verdict-view.js";

const warden = await Warden.create({ module: await WebAssembly.compile(engine) });
const form = find<HTMLFormElement>("#call");
const view = find<HTMLSelectElement>("#view");
const starters = find<HTMLSelectElement>("#starters");
const rawEditor = new Editor("#raw");
const policyEditor = new Editor("#source");

function decide(): void {
  try {
    const explanation = warden.policy().explain(readCall(form));
    showExplanation(explanation, view.value);
    rawEditor.mark(hiddenIn(rawEditor.area.value, explanation.verdict));
  } catch (error) {
    showProblem(error instanceof Error ? error.message : String(error));
    rawEditor.mark([]);
  }
}

function loadPolicy(): void {
  applyPolicy(warden, policyEditor);
  decide();
}

function startFrom(name: string): void {
  starters.value = name;
  policyEditor.area.value = STARTERS[name] ?? "";
  loadPolicy();
}

function highlight(chosen: EventTarget | null): void {
  for (const button of buttons) button.ariaPressed = String(button === chosen);
}

function choose({ fields }: Example): void {
  form.reset();
  for (const [name, value] of Object.entries(fields)) {
    const control = form.elements.namedItem(name) as HTMLInputElement;
    if (typeof value === "boolean") control.checked = value;
    else control.value = value;
  }
  decide();
}

const buttons = EXAMPLES.map((example) => {
  const button = element("button", "", example.title);
  button.addEventListener("click", () => {
    highlight(button);
    choose(example);
  });
  return button;
});

find("#examples").replaceChildren(...buttons);
starters.replaceChildren(...Object.keys(STARTERS).map((name) => new Option(name)));

form.addEventListener("input", decide);
form.addEventListener("submit", (event) => event.preventDefault());
rawEditor.area.addEventListener("input", () => highlight(null));
view.addEventListener("input", decide);
policyEditor.area.addEventListener("input", loadPolicy);
starters.addEventListener("input", () => startFrom(starters.value));

startFrom(starters.value);
buttons[0]?.click();
