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
        const mayLoosen =
          broken(solution, run, "limit").length > 0 && !broken(solution, run, "imposed").length;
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

/** Those limits in words. A gap, which is NaN, meets none.
 * @param {Solution} solution @param {Run} run @param {"limit" | "imposed"} kind */
function broken({ objectives: values }, run, kind) {
  return run.objectives.flatMap((objective) => {
    const [limit, value] = [objective[kind], values[objective.index]];
    const { lower = -Infinity, upper = Infinity } = limit;
    const isMet = !hasLimit({ limit }) || (lower <= value && value <= upper);
    return isMet ? [] : [`${objective.name} ${limitText(limit, objective)}`];
  });
}

/** @param {Solution} solution @param {Run} run */
function whyOut(solution, run) {
  const [own, imposed] = [broken(solution, run, "limit"), broken(solution, run, "imposed")];
  if (imposed.length) return `the run's owner asked for ${listed(imposed)}`;
  return own.length ? `you asked for ${listed(own)}` : "it breaks a constraint";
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
