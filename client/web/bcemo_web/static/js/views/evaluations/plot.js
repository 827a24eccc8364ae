// For each objective, the best value so far against the number of results.

import { h, svg } from "../../ui/dom.js";
import { counted, formatFor, withUnit } from "../../ui/format.js";

/** @import { Status } from "../../api/evaluations.js" */
/** @import { Objective, Run } from "../../api/messages.js" */

// The plot's own units. It is stretched to fit, and its text is outside it.
const [WIDTH, HEIGHT] = [1000, 100];
const [TOP, BOTTOM, FAILURES_TOP] = [6, 82, 92];

/** Nothing until some result meets the constraints. @param {Run} run @param {Status} status */
export function progressPlots(run, status) {
  if (!status.curves[0]?.length) return null;
  const marks = status.failures.length ? " Red marks are failures." : "";
  const caption = `The best value of each so far, over ${counted(status.resultCount, "result")}.${marks}`;
  const plots = run.objectives.map((objective) => plot(objective, status));
  return [
    h("div", { class: "plots" }, plots),
    h("p", { class: "soft", "data-key": "plots" }, caption),
  ];
}

/** @param {Objective} objective @param {Status} status */
function plot(objective, { curves, resultCount, failures }) {
  const steps = curves[objective.index];
  const [first, best] = [steps[0].value, steps[steps.length - 1].value];
  // Halved, so that the range of huge values stays finite.
  const [least, most] = [Math.min(first, best) / 2, Math.max(first, best) / 2];
  const x = (/** @type {number} */ number) => (WIDTH * number) / (resultCount + 1);
  const y = (/** @type {number} */ value) =>
    BOTTOM - (BOTTOM - TOP) * (most > least ? (value / 2 - least) / (most - least) : 0.5);
  const corners = steps.map(({ number, value }) => `H${x(number)}V${y(value)}`).join("");
  const format = formatFor([first, best]);
  const from = first === best ? "" : ` from ${format(first)}`;
  return h(
    "figure",
    { "data-key": objective.name },
    h(
      "figcaption",
      {},
      `${objective.name} `,
      h("strong", {}, withUnit(format(best), objective)),
      h("span", { class: "soft" }, from),
    ),
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": true },
      svg("path", { class: "curve", d: `M${x(steps[0].number)} ${y(first)}${corners}H${WIDTH}` }),
      svg("path", {
        class: "failures",
        d: failures.map((number) => `M${x(number)} ${FAILURES_TOP}V${HEIGHT}`).join(""),
      }),
    ),
  );
}
