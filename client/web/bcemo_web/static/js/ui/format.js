// Small pieces of English. Whatever the terminal says too comes from the server, as `wording`.

import { count, exact, formatFor } from "./numbers.js";

export * from "./numbers.js";

/** @import { Limit, Objective, Run, Solution } from "../api/messages.js" */

const DISTANCE_DIGITS = 10; // So that 61.4 and 61.6 are equally near 61.5.

export const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "short",
});

/** @param {{name: string, unit: string}} named */
export const titleOf = ({ name, unit }) => (unit ? `${name} (${unit})` : name);

/** @param {string} amount @param {{unit: string}} of */
export const withUnit = (amount, { unit }) => (unit ? `${amount}\u00a0${unit}` : amount);

/** @param {number} amount @param {string} noun */
export const counted = (amount, noun) => `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** @param {string[]} items */
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);

/** The first `most` items, and how many more there are. @param {string[]} items @param {number} most */
export const listedUpTo = (items, most) =>
  listed(items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items);

export const GAP = "unknown"; // What stands for a value that a row lacks.

/** @param {Objective} objective */
export function direction({ maximize, target, grades }) {
  if (grades.length) return `${grades.at(-1)} is best`;
  if (target !== undefined) return `nearer ${exact(target)} is better`;
  return `${maximize ? "higher" : "lower"} is better`;
}

/** A number by which to compare values, where lower is better. @param {Objective} objective @param {number} value */
export function costOf({ maximize, target }, value) {
  if (target === undefined) return maximize ? -value : value;
  return Number(Math.abs(value - target).toPrecision(DISTANCE_DIGITS));
}

/** Empty if there is no bound. @param {Limit} limit @param {Objective} objective */
export function limitText({ lower, upper }, objective) {
  const text = (/** @type {number} */ bound) => objective.grades[bound] ?? exact(bound);
  if (objective.grades.length && lower !== undefined && lower === upper) return text(lower);
  const parts = [
    lower !== undefined && `at least ${text(lower)}`,
    upper !== undefined && `at most ${text(upper)}`,
  ].filter(Boolean);
  return parts.length ? withUnit(parts.join(" and "), objective) : "";
}

/** @param {number[] | undefined} range */
export const spanOf = (range) => (range ? Math.abs(range[1] - range[0]) : 0);

/** An answer from an earlier run has no value for one that was added since. @param {number[]} values @param {Run} run */
export const knownObjectives = (values, run) =>
  run.objectives.filter(({ index }) => run.keepsGaps || !Number.isNaN(values[index]));

/** One format for values of an objective, which keeps each on its side of a limit.
 * @param {Objective} objective @param {number[]} values @param {number[]} [range] */
export function formatWithin({ limit, grades }, values, range) {
  const figure = formatFor(values, spanOf(range), [limit.lower ?? [], limit.upper ?? []].flat());
  const format = (/** @type {number} */ value) =>
    Number.isNaN(value) ? GAP : (grades[value] ?? figure(value));
  return Object.assign(format, { difference: figure.difference });
}

/** Such as "mass 1,670 kg · cost 12". @param {number[]} values @param {Run} run @param {number[][]} ranges */
export function objectivesText(values, run, ranges) {
  const parts = knownObjectives(values, run).map((objective) => {
    const i = objective.index;
    const amount = formatWithin(objective, [values[i]], ranges[i])(values[i]);
    return `${objective.name} ${amount === GAP ? amount : withUnit(amount, objective)}`;
  });
  return parts.join(" · ");
}

/** @param {Solution} solution @param {number} index */
export const optionName = (solution, index) => solution.name || `Option ${index + 1}`;

/** The server's message as a sentence. @param {unknown} error */
export function sentence(error) {
  const text = error instanceof Error ? error.message : String(error);
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.?]$/.test(text) ? "" : "."}`;
}

/** Its objectives, marked if they are estimates. @param {Solution} solution @param {Run} run @param {number[][]} ranges */
export const solutionText = (solution, run, ranges) =>
  objectivesText(solution.objectives, run, ranges) + (solution.estimateNote && " (estimated)");

const TIME_UNITS = Object.entries({ day: 86_400, hour: 3600, minute: 60, second: 1 });

/** In the largest unit of which there are at least two, such as "90 seconds". @param {number} seconds */
export function roughDuration(seconds) {
  const [name, length] = TIME_UNITS.find(([, length]) => seconds >= 2 * length) ?? [];
  if (name && length) return counted(Math.round(seconds / length), name);
  return seconds >= 1 ? "a second" : "under a second";
}
