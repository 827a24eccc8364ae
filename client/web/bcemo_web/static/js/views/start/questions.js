// The server's doubts about a table, each with its possible answers, and what it has left out.

import { h, redraw } from "../../ui/dom.js";

/** @import { Draft } from "./draft.js" */

/**
 * One card goes above the columns. What arises from marking them goes in a card below, so that a
 * late reply moves nothing from under the pointer.
 * @param {Draft} draft
 */
export function questionCards(draft) {
  const above = h("section", { class: "card doubts", "aria-label": "Questions about the table" });
  const below = h("section", { class: "card doubts", "aria-label": "Rows and values" });
  /** @type {Map<string, {group: HTMLElement, card: HTMLElement}>} By id, in the order in which they came. */
  const shown = new Map();
  const groupsIn = (/** @type {HTMLElement} */ card) =>
    [...shown.values()].filter((entry) => entry.card === card).map(({ group }) => group);

  function draw() {
    const current = new Map(draft.questions.map((question) => [question.id ?? "", question]));
    const isMarked = draft.marked.some(([, { role, filter }]) => role || filter);
    for (const id of shown.keys()) if (!current.has(id)) shown.delete(id);
    for (const [id, question] of current) {
      const entry = shown.get(id) ?? { group: h("fieldset"), card: isMarked ? below : above };
      shown.set(id, entry);
      drawQuestion(entry.group, question, draft);
    }
    const { leftOut = [], notes = [] } = draft.preview;
    const remarks = [...leftOut, ...notes].map((note) => h("li", {}, note));
    const later = [
      ...groupsIn(below),
      ...(remarks.length ? [h("ul", { class: "soft notes" }, remarks)] : []),
    ];
    redraw(above, groupsIn(above).length > 0 && [h("h2", {}, "Please check"), ...groupsIn(above)]);
    redraw(below, later.length > 0 && [h("h2", {}, "Before you start"), ...later]);
  }

  return { above, below, draw };
}

/** @param {HTMLElement} group @param {Api.Question} question @param {Draft} draft */
function drawQuestion(group, question, draft) {
  const { id = "", text, answers = [], assumed } = question;
  const chosen = draft.answers.get(id)?.index ?? (assumed ? 0 : -1);
  group.classList.toggle("open", chosen < 0);
  const choice = (/** @type {{text?: string}} */ answer, /** @type {number} */ index) =>
    h(
      "label",
      { class: "tick" },
      h("input", {
        type: "radio",
        name: id,
        checked: index === chosen,
        "data-key": `${id} ${index}`,
        onchange: () => draft.answer(question, index),
      }),
      answer.text,
    );
  // Drawing a field anew would lose a click that has begun on it.
  const state = JSON.stringify([text, answers, chosen]);
  if (group.dataset.state === state) return;
  group.dataset.state = state;
  redraw(group, h("legend", {}, text), h("div", { class: "ticks" }, answers.map(choice)));
}
