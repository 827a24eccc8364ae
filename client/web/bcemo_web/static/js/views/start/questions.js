// The server's doubts about a table, each with its possible answers.

import { h, redraw } from "../../ui/dom.js";

/** @import { Draft } from "./draft.js" */

/** @param {Draft} draft */
export function questionsCard(draft) {
  const card = h("section", { class: "card doubts", "aria-label": "Questions about the table" });
  /** @type {Map<string, HTMLElement>} By id, in the order in which they came, so that none moves. */
  const shown = new Map();

  function draw() {
    const current = new Map(draft.questions.map((question) => [question.id ?? "", question]));
    for (const id of shown.keys()) if (!current.has(id)) shown.delete(id);
    for (const [id, question] of current) {
      const group = shown.get(id) ?? h("fieldset");
      shown.set(id, group);
      drawQuestion(group, question, draft);
    }
    redraw(card, shown.size > 0 && [h("h2", {}, "Please check"), ...shown.values()]);
  }

  return { element: card, draw };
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
