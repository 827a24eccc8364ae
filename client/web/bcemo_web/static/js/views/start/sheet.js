// The screen between a spreadsheet and its run.

import { addressOf } from "../../address.js";
import { button, h, redraw } from "../../ui/dom.js";
import { counted, listed } from "../../ui/format.js";
import { decidersFields } from "../group/starting.js";
import { columnsCard } from "./columns.js";
import { explained } from "./draft.js";
import { isCriterion, labelsOf } from "./marks.js";
import { questionCards } from "./questions.js";
import { rowsCard } from "./rows.js";

export { Draft } from "./draft.js";

/** @import { Draft } from "./draft.js" */

/** @param {Draft} draft It has a preview. @param {string} backLabel @param {AbortSignal} signal */
export function sheetView(draft, backLabel, signal) {
  const [rows, questions, columns] = [rowsCard(draft), questionCards(draft), columnsCard(draft)];
  const deciders = h("section", { class: "card", "aria-label": "Who decides" }, decidersFields);
  const cards = [rows.element, questions.above, columns.element, questions.below, deciders];
  const status = h("div", { role: "status" });
  const startButton = button("Start comparing", start, { class: "primary" });
  let [isStarting, refusal] = [false, ""];

  /** What keeps the run from starting, and a selector of the field in which to mend it. */
  function obstacle() {
    const criteria = draft.marked.filter(([, mark]) => isCriterion(mark));
    const aimless = criteria.find(([, { role, target }]) => role === "target" && !target.trim());
    const open = draft.openQuestions.length;
    if (open) return { text: `Answer ${counted(open, "question")} first.`, field: ".open input" };
    if (aimless)
      return { text: `Give the ideal ${aimless[0].name}.`, field: ".parts :invalid:not(fieldset)" };
    if (!criteria.length)
      return { text: "Mark at least one column to judge by.", field: ".role-menu select" };
    return null;
  }

  const fault = () => (draft.isStale ? "" : draft.trouble || draft.preview.fault || "");

  async function start() {
    if (isStarting) return;
    [isStarting, refusal] = [true, ""];
    draw();
    if (draft.mayAskMore) await draft.refresh();
    if (!obstacle() && !fault() && !draft.mayAskMore) {
      try {
        location.hash = addressOf(await draft.createRun(signal));
        return;
      } catch (error) {
        if (signal.aborted) return;
        await draft.refresh(); // It may put the same as a question.
        refusal = obstacle() ? "" : explained(error);
      }
    }
    isStarting = false;
    draw();
    /** @type {HTMLElement | null} */ (view.querySelector(obstacle()?.field ?? ":not(*)"))?.focus();
  }

  function draw() {
    for (const part of [rows, questions, columns]) part.draw();
    const count = draft.marked.filter(([, mark]) => isCriterion(mark)).length;
    const trouble = fault() || refusal;
    const labels = labelsOf(draft.marked);
    const named = labels.length ? `, and named by ${listed(labels)}` : "";
    const ready = `Judged by ${count === 1 ? "1 criterion" : `${count} criteria`}${named}.`;
    redraw(
      status,
      h("strong", { class: draft.isStale && "stale" }, draft.preview.summary ?? ""),
      h("p", { class: trouble ? "trouble" : "soft" }, trouble || obstacle()?.text || ready),
    );
    redraw(
      startButton,
      isStarting ? "Starting…" : ["Start", h("span", { class: "rest" }, " comparing")],
    );
    view.dataset.stale = String(draft.isStale);
    for (const card of cards) card.inert = isStarting;
  }

  const view = h(
    "div",
    { class: "sheet" },
    h(
      "div",
      {},
      button(`← ${backLabel}`, () => history.back(), { class: "link" }),
      h("h1", { tabindex: -1 }, draft.name.replace(/\.\w+$/, "")),
    ),
    cards,
    h("div", { class: "launch" }, status, startButton),
  );
  const onChange = () => {
    if (draft.isStale) refusal = "";
    draw();
  };
  draft.addEventListener("change", onChange, { signal });
  signal.addEventListener("abort", () => draft.stop());
  if (draft.isStale) draft.refresh();
  draw();
  return view;
}
