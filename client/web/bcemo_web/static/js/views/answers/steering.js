// What the person can say without being asked: limits, aspirations and preferences.

import { hasLimit } from "../../api/messages.js";
import { button, h } from "../../ui/dom.js";
import {
  direction,
  formatWithin,
  objectivesText,
  spanOf,
  suggested,
  titleOf,
  withUnit,
} from "../../ui/format.js";
import { formDialog, toast, toastError } from "../../ui/overlays.js";
import { sendable, valueField } from "../../ui/value-field.js";

/** @import { Limit, Objective, Solution } from "../../api/messages.js" */
/** @import { Session, State } from "../../api/session.js" */

/** @param {Solution[][]} tiers @param {Session} session @param {AbortSignal} [signal] */
export function volunteer(tiers, session, signal) {
  const ranking = { tiers: tiers.map((tier) => ({ solutionIds: tier.map(({ id }) => id) })) };
  return session.answer({ ranking }, undefined, signal).then(toast, toastError);
}

/** @param {Objective} objective @param {Limit} limit @param {Session} session @param {AbortSignal} [signal] */
export function setLimit({ index }, limit, session, signal) {
  return session.setLimits((other) => (other.index === index ? limit : other.limit), signal);
}

/** @param {Objective} objective @param {State} state @param {Session} session */
export function limitDialog(objective, { run, ranges }, session) {
  const field = (/** @type {string} */ name, /** @type {number | undefined} */ bound) =>
    valueField(objective, titleOf({ ...objective, name }), bound, "any");
  const lower = field("At least", objective.limit.lower);
  const upper = field("At most", objective.limit.upper);
  const hasTarget = objective.target !== undefined;
  const fields = [upper.element, lower.element];
  const range = ranges[objective.index]?.toSorted((a, b) => a - b);
  const found = range?.map(formatWithin({ ...objective, limit: {} }, range, range)).join(" to ");
  const content = [
    found !== undefined &&
      h(
        "p",
        { class: "soft" },
        hasTarget
          ? `Within the limit, ${direction(objective)}.`
          : `The best trade-offs so far run from ${withUnit(found, objective)}; ${direction(objective)}.`,
        run.keepsGaps && " A row without this value meets no limit on it.",
      ),
    h("div", { class: "fields" }, objective.maximize || hasTarget ? fields.toReversed() : fields),
  ];
  const apply = (/** @type {AbortSignal} */ signal) => {
    const limit = { lower: lower.read(), upper: upper.read() };
    if ((limit.lower ?? -Infinity) > (limit.upper ?? Infinity)) {
      throw new Error("“at least” cannot be above “at most”");
    }
    return setLimit(objective, limit, session, signal);
  };
  formDialog(
    `Limit ${objective.name}`,
    content,
    "Apply",
    apply,
    (close, signal) =>
      hasLimit(objective) &&
      button(
        "Lift the limit",
        () => setLimit(objective, {}, session, signal).then(close, toastError),
        {
          class: "quiet",
        },
      ),
  );
}

/** @param {State} state @param {Session} session */
export function aspirationDialog({ run, population, ranges }, session) {
  const now = population[0].objectives;
  const fields = run.objectives.map((objective, i) =>
    valueField(
      objective,
      titleOf(objective),
      suggested(now[i], spanOf(ranges[i]) || Math.abs(now[i]) || 1),
      run.keepsGaps ? "any" : undefined,
    ),
  );
  const content = [
    h(
      "p",
      { class: "soft" },
      `It need not be reachable. The best so far has ${objectivesText(now, run, ranges)}.`,
    ),
    h(
      "div",
      { class: "fields" },
      fields.map(({ element }) => element),
    ),
  ];
  formDialog("What would be good?", content, "Aim for this", async (signal) => {
    const objectives = fields.map(({ read }) => sendable(read()));
    if (objectives.includes("NaN") && !run.keepsGaps)
      throw new Error("give a value for each objective");
    toast(await session.answer({ aspiration: { objectives } }, undefined, signal));
  });
}
