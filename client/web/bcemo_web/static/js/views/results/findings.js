// What the answers revealed, in plain words.

import { bar, button, h } from "../../ui/dom.js";
import { exact, percent, rough, withUnit } from "../../ui/format.js";
import { answerDialog } from "../answers/history.js";

/** @import { Objective, Recommendation, Run } from "../../api/messages.js" */
/** @import { Session, State } from "../../api/session.js" */

/** @param {State} state @param {Session} session */
export function findingsPanel(state, session) {
  const { run, recommendation, preferences } = state;
  if (!recommendation) return null;
  const { importances, importanceOrder, wording, rates, slips } = recommendation;
  const shares = new Map(run.objectives.map(({ name, index }) => [name, importances[index]]));
  const ranked = importanceOrder.map((name) => ({ name, share: shares.get(name) ?? 0 }));
  const shownRates = rates.filter(({ informative }) => informative);
  const suspects = preferences.filter(({ id }) => slips.has(id));
  if (ranked.length < 2 && !suspects.length) return null;
  return [
    h("p", { class: "eyebrow" }, "What your answers show"),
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
    shownRates.length > 0 && [
      h("h3", {}, "Near the recommendation"),
      h(
        "ul",
        { class: "rates" },
        shownRates.map((rate) => exchange(rate, run)),
      ),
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

/** @param {Recommendation["rates"][number]} rate @param {Run} run */
function exchange({ objective, inTermsOf, amount, likely, step, betterGrade, worseGrade }, run) {
  const [own, other] = [objective, inTermsOf].map((name) =>
    run.objectives.find((o) => o.name === name),
  );
  if (!own || !other) return null;
  return h(
    "li",
    {},
    betterGrade
      ? [h("strong", {}, betterGrade), ` rather than ${worseGrade} for ${objective}`]
      : improvement(own, step),
    " is worth about ",
    improvement(other, step * amount),
    likely &&
      h(
        "span",
        { class: "soft" },
        ` (likely ${likely.map((end) => rough(step * end)).join(" to ")})`,
      ),
  );
}

/** @param {Objective} objective @param {number} amount */
function improvement(objective, amount) {
  const towards = objective.target === undefined ? "" : ` towards ${exact(objective.target)}`;
  return [h("strong", {}, withUnit(rough(amount), objective)), ` of ${objective.name}${towards}`];
}
