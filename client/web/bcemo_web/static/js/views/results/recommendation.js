// The recommendation beside its runners-up.

import { button, h, redraw } from "../../ui/dom.js";
import { counted, percent } from "../../ui/format.js";
import { volunteer } from "../answers/steering.js";
import { caption, comparison } from "./comparison.js";
import { searchStatus } from "./search-status.js";

/** @import { Session, State } from "../../api/session.js" */

/** @param {HTMLElement} panel @param {Session} session @param {boolean} isOwner */
export function recommendationPanel(panel, session, isOwner) {
  return (/** @type {State} */ { run, recommendation, ranges }) => {
    if (!recommendation) return redraw(panel);
    const { solutions, chances } = recommendation;
    const isFinal = run.state === "finished";
    const options = solutions.map((solution, i) => {
      const share = chances[i];
      const role = i ? "Runner-up" : "★ Best fit";
      return {
        solution,
        isMarked: i === 0,
        heading: [
          solution.name !== "" && h("span", { class: "role" }, role),
          caption(solution, role),
          share !== undefined &&
            solutions.length > 1 &&
            h("span", { class: "soft" }, `${percent(share)} likely`),
        ],
        action:
          i > 0 &&
          button("I prefer this", () => volunteer([[solution], [solutions[0]]], session), {
            "aria-label": `I prefer ${solution.name || `runner-up ${i}`}`,
          }),
      };
    });
    const evaluated = counted(run.evaluationCount, run.isTable ? "row" : "solution");
    const withoutAnswers =
      run.objectives.length > 1
        ? "Nothing is known of your taste, so this is the most balanced"
        : "The best";
    const basis =
      solutions[0].value === undefined
        ? `${withoutAnswers} of ${evaluated}.`
        : `From ${counted(run.answerCount, "answer")} and ${evaluated}.`;
    const hasChances = solutions.length > 1 && chances[0] !== undefined;
    redraw(
      panel,
      isFinal && h("p", { class: "eyebrow" }, "Finished"),
      h("h2", {}, isFinal ? "Your recommendation" : "Best so far"),
      h(
        "p",
        { class: "soft" },
        basis,
        hasChances && " Each shows how likely it is to be your favourite of these.",
        chances.some((share = 0) => share > (chances[0] ?? 1)) &&
          " The best fit is not the likeliest, but it is the safest: it does best on average.",
        run.failureCount > 0 && ` ${counted(run.failureCount, "evaluation")} failed.`,
      ),
      searchStatus(run, session, isOwner),
      comparison(options, run, ranges),
    );
  };
}
