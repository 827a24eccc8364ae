// What the answers revealed, in plain words.

import { bar, button, h } from "../../ui/dom.js";
import { localised, percent } from "../../ui/format.js";
import { answerDialog } from "../answers/history.js";

/** @import { Session, State } from "../../api/session.js" */

/** @param {State} state @param {Session} session */
export function findingsPanel(state, session) {
  const { run, recommendation, preferences } = state;
  if (!recommendation) return null;
  const { importances, importanceOrder, wording, rates, slips } = recommendation;
  const shares = new Map(run.objectives.map(({ name, index }) => [name, importances[index]]));
  const ranked = importanceOrder.map((name) => ({ name, share: shares.get(name) ?? 0 }));
  const suspects = preferences.filter(({ id }) => slips.has(id));
  if (ranked.length < 2 && !suspects.length) return null;
  return [
    h(
      "p",
      { class: "eyebrow" },
      run.isWholeGroup ? "What the answers show" : "What your answers show",
    ),
    ranked.length > 1 && [
      h("h2", {}, wording.priorities),
      h(
        "ul",
        { class: "importances" },
        ranked.map(({ name, share }) =>
          h("li", {}, h("span", {}, name), h("span", {}, percent(share)), bar(share)),
        ),
      ),
    ],
    rates.length > 0 && [
      h("h3", {}, "Near the recommendation"),
      h("ul", { class: "rates" }, rates.map(exchange)),
    ],
    suspects.map((suspect) =>
      h(
        "p",
        { class: "notice" },
        `Answer ${suspect.number} may be a slip: it fits poorly with your others. `,
        button("Look at it", () => answerDialog(suspect, state, session), {
          class: "link",
          "aria-label": `Look at answer ${suspect.number}`,
        }),
      ),
    ),
  ];
}

/** @param {string[]} pieces Text and figures by turns. */
const exchange = (pieces) =>
  h(
    "li",
    {},
    pieces.map((piece, i) => (i % 2 ? h("strong", {}, localised(piece)) : piece)),
  );
