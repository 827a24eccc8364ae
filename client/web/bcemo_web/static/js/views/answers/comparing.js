// Any solution beside the recommendation, so that the person can say which they prefer.

import { hasLimit } from "../../api/messages.js";
import { button, h } from "../../ui/dom.js";
import { limitText, listed } from "../../ui/format.js";
import { dialog, toastError } from "../../ui/overlays.js";
import { caption, comparison } from "../results/comparison.js";
import { volunteer } from "./steering.js";

/** @import { Limit, Objective, Run, Solution } from "../../api/messages.js" */
/** @import { Session, State } from "../../api/session.js" */

/** @param {Solution} picked @param {State} state @param {Session} session */
export function compareDialog(picked, { run, population, ranges }, session) {
  const pair = [population[0], picked];
  dialog(
    "Which do you prefer?",
    (close, signal) => {
      const say = (/** @type {Solution[][]} */ tiers) => () =>
        volunteer(tiers, session, signal).then(close);
      const options = pair.map((solution, i) => {
        const role = i ? "The one you picked" : solution.feasible ? "★ Recommended" : "No. 1";
        const isOut = !solution.feasible;
        const prefer = say([[solution], [pair[1 - i]]]);
        const loosen = () =>
          session.setLimits((o) => loosened(o, solution), signal).then(prefer, toastError);
        const mayLoosen = brokenLimits(solution, run).length > 0;
        const label = mayLoosen ? "Loosen the limits, and prefer" : "I prefer";
        return {
          solution,
          heading: [
            solution.name !== "" && h("span", { class: "role" }, role),
            caption(solution, role),
            isOut && h("span", { class: "trouble out" }, `Ruled out: ${whyOut(solution, run)}`),
          ],
          action:
            (!isOut || mayLoosen) &&
            button(`${label} this`, mayLoosen ? loosen : prefer, {
              class: !isOut && "primary",
              "aria-label": `${label} ${solution.name || role}`,
            }),
        };
      });
      return [
        comparison(options, run, ranges),
        picked.feasible && h("div", { class: "actions" }, button("About equal", say([pair]))),
      ];
    },
    "wide",
  );
}

/** A gap, which is NaN, meets no limit. @param {Solution} solution @param {Run} run */
function brokenLimits({ objectives: values }, run) {
  return run.objectives.filter((objective) => {
    const { lower = -Infinity, upper = Infinity } = objective.limit;
    const value = values[objective.index];
    return hasLimit(objective) && !(lower <= value && value <= upper);
  });
}

/** @param {Solution} solution @param {Run} run */
function whyOut(solution, run) {
  const wanted = brokenLimits(solution, run).map((o) => `${o.name} ${limitText(o.limit, o)}`);
  return wanted.length ? `you asked for ${listed(wanted)}` : "it breaks a constraint";
}

/** The objective's limit, just wide enough for the solution.
 * @param {Objective} objective @param {Solution} solution @returns {Limit} */
function loosened({ index, limit: { lower, upper } }, { objectives }) {
  const value = objectives[index];
  if (Number.isNaN(value)) return {};
  return {
    lower: lower === undefined ? lower : Math.min(lower, value),
    upper: upper === undefined ? upper : Math.max(upper, value),
  };
}
