// Solutions side by side.

import { bar, button, h, redraw } from "../../ui/dom.js";
import {
  costOf,
  direction,
  exact,
  formatFor,
  formatWithin,
  optionName,
  spanOf,
} from "../../ui/format.js";
import { detailsOf } from "./details.js";
import { picture } from "./pictures.js";

/** @import { Child } from "../../ui/dom.js" */
/** @import { Objective, Run, Solution } from "../../api/messages.js" */
/** @import { Detail } from "./details.js" */
/** @typedef {{solution: Solution, heading: Child, action?: Child, isMarked?: boolean}} Option */

const DETAILS_AT_FIRST = 6; // Variables and attributes shown until the person asks for all.
// With more objectives the headings scroll out of view, so they are repeated above the buttons.
const OBJECTIVES_IN_VIEW = 8;
const LONGEST_REPEATED_UNIT = 10; // A unit with more characters appears only in the row's heading.
const [ENTRIES_AT_FIRST, STOPS_AT_FIRST] = [6, 15]; // Of an array, and of a permutation.
let showsAllDetails = false;
/** @type {Set<string>} The arrays of which the person has asked to see every entry. */
const openArrays = new Set();

/**
 * @param {Option[]} options
 * @param {Run} run
 * @param {number[][]} ranges
 */
export function comparison(options, run, ranges) {
  const solutions = options.map(({ solution }) => solution);
  /** @param {Child} head @param {Child[]} cells @param {"td" | "th"} [tag] */
  const row = (head, cells, tag = "td") =>
    h(
      "tr",
      {},
      head ? h("th", { scope: "row" }, head) : h("td", { class: "corner" }),
      cells.map((cell, i) =>
        h(tag, { class: options[i].isMarked && "marked", scope: tag === "th" && "col" }, cell),
      ),
    );

  const details = detailsOf(solutions, run);
  const shown = showsAllDetails ? details : initialDetails(details);
  /** @param {Event} event */
  const refresh = ({ currentTarget }) => {
    const element = /** @type {Element} */ (currentTarget).closest(".comparison");
    if (element) redraw(element, [...comparison(options, run, ranges).children]);
  };
  const cellsOf = (/** @type {Detail} */ detail) =>
    detail.cells.map((cell, i) => (detail.listing ? entryList(detail, i, refresh) : cell[0]));
  const toggle = button(
    showsAllDetails ? "Show fewer details" : `Show all ${details.length} details`,
    (event) => {
      showsAllDetails = !showsAllDetails;
      refresh(event);
    },
    { class: "link", "data-key": "details" },
  );

  const table = h(
    "table",
    {
      style: {
        "--options": options.length,
        "--digits": longestValueLength(solutions, run, ranges),
      },
    },
    h(
      "thead",
      {},
      row(
        null,
        options.map(({ heading }) => heading),
        "th",
      ),
    ),
    h(
      "tbody",
      {},
      solutions.some(({ pictureId }) => pictureId) &&
        row(
          null,
          solutions.map((solution, i) => picture(solution, run, optionName(solution, i))),
        ),
      run.objectives.map((objective) =>
        row(...objectiveRow(objective, solutions, ranges[objective.index])),
      ),
    ),
    options.some(({ action }) => action) &&
      h(
        "tbody",
        { class: "choices" },
        run.objectives.length > OBJECTIVES_IN_VIEW &&
          row(
            null,
            options.map(({ solution }, i) => optionName(solution, i)),
          ),
        row(
          null,
          options.map(({ action }) => action),
        ),
      ),
    h(
      "tbody",
      { class: "details" },
      shown.map((detail) => row(detail.name, cellsOf(detail))),
    ),
  );
  return h(
    "div",
    { class: "comparison" },
    h("div", { class: "scroller", "data-key": "comparison" }, table),
    details.length > DETAILS_AT_FIRST && toggle,
  );
}

/**
 * @param {Objective} objective
 * @param {Solution[]} solutions
 * @param {number[] | undefined} range
 * @returns {[Child, Child[]]}
 */
function objectiveRow(objective, solutions, range) {
  const values = solutions.map((solution) => solution.objectives[objective.index]);
  const format = formatWithin(objective, values, range);
  const cost = (/** @type {number} */ value) => costOf(objective, value);
  const known = values.filter((value) => !Number.isNaN(value));
  const [leader] = known.toSorted((a, b) => cost(a) - cost(b));
  const areAlike = new Set(values.map(format)).size === 1;

  const isLong = objective.unit.length > LONGEST_REPEATED_UNIT;
  const unit = (/** @type {number} */ value) =>
    !Number.isNaN(value) &&
    objective.unit !== "" &&
    !isLong &&
    h("span", { class: "unit" }, ` ${objective.unit}`);

  /** @param {number} value */
  function gapToBest(value) {
    if (Number.isNaN(value)) return h("span", { class: "gap" }, "Counts as the worst");
    const same = new Set(values).size > 1 ? "About the same" : "Same";
    if (areAlike) return values.length > 1 && h("span", { class: "gap" }, same);
    const leads = format(value) === format(leader) || cost(value) === cost(leader);
    if (leads) return h("span", { class: "gap leads" }, "✓ Best here");
    if (objective.grades.length) return null;
    if (objective.target !== undefined) {
      return h(
        "span",
        { class: "gap" },
        value > objective.target ? "Above target" : "Below target",
      );
    }
    const side = objective.maximize ? " lower" : " higher";
    return h("span", { class: "gap" }, format.difference(value, leader), unit(value), side);
  }

  const varies = range !== undefined && spanOf(range) > 0;
  const head = [
    h(
      "strong",
      {},
      objective.name,
      objective.unit !== "" &&
        h("span", { class: isLong ? "soft" : "soft unit" }, ` (${objective.unit})`),
    ),
    h("span", { class: "soft" }, direction(objective)),
    varies &&
      objective.target === undefined &&
      objective.grades.length !== 2 &&
      h("span", { class: "soft" }, rangeText(objective, range)),
  ];
  const cells = values.map((value, i) => [
    h(
      "span",
      { class: Number.isNaN(value) ? "amount unknown" : "amount" },
      format(value),
      unit(value),
    ),
    likelyRange(solutions[i].likelyRanges[objective.index]),
    varies && bar((cost(range[1]) - cost(value)) / (cost(range[1]) - cost(range[0])) || 0),
    gapToBest(value),
  ]);
  return [head, cells];
}

/** @param {number[] | undefined} ends Equal for an exact value. */
function likelyRange(ends) {
  if (!ends || ends[0] === ends[1]) return null;
  const [low, high] = ends.map(formatFor(ends, ends[1] - ends[0]));
  return h("span", { class: "gap" }, `likely ${low} to ${high}`);
}

/** The number of characters in the longest value, which must not wrap.
 * @param {Solution[]} solutions @param {Run} run @param {number[][]} ranges */
function longestValueLength(solutions, run, ranges) {
  const texts = run.objectives.flatMap((objective) => {
    const values = solutions.map((solution) => solution.objectives[objective.index]);
    const format = formatWithin(objective, values, ranges[objective.index]);
    return values.flatMap((value) => format(value).split(" ")); // A grade's words may wrap.
  });
  return Math.max(...texts.map(({ length }) => length));
}

/** The range from worst to best, which is the direction of the bars. @param {Objective} objective @param {number[]} range */
function rangeText(objective, [best, worst]) {
  const format = formatWithin({ ...objective, limit: {} }, [best, worst], [best, worst]);
  return `from ${format(worst)} to ${format(best)}`;
}

/** The details to show at first, preferring those in which the solutions differ. @param {Detail[]} details */
function initialDetails(details) {
  if (details.length <= DETAILS_AT_FIRST) return details;
  const telling = details.filter(
    ({ cells, isFeatured }) => isFeatured || new Set(cells.map(String)).size > 1,
  );
  return (telling.length ? telling : details).slice(0, DETAILS_AT_FIRST);
}

/**
 * One solution's entries of an array. Its button opens or closes those of every solution.
 * @param {Detail} detail
 * @param {number} option
 * @param {(event: Event) => void} onToggle
 */
function entryList({ name, cells, listing }, option, onToggle) {
  const [entries, isOpen] = [cells[option], openArrays.has(name)];
  if (!entries.length) return "none";
  const most = listing === "order" ? STOPS_AT_FIRST : ENTRIES_AT_FIRST;
  const isLong = entries.length > most + 1; // "And 1 more" would save no room.
  const telling = () => (listing === "names" ? differencesFirst(entries, cells) : entries);
  const shown = isLong && !isOpen ? telling().slice(0, most) : entries;
  const toggle = (/** @type {Event} */ event) => {
    if (!openArrays.delete(name)) openArrays.add(name);
    onToggle(event);
  };
  const label = isOpen ? "Show fewer" : `and ${exact(entries.length - most)} more`;
  return [
    h(
      listing === "order" ? "ol" : "ul",
      { class: "entries" },
      shown.map((entry) => h("li", {}, entry)),
    ),
    isLong && button(label, toggle, { class: "link", "data-key": `${name} ${option}` }),
  ];
}

/** Cut short, the lists of several solutions would otherwise tend to look the same.
 * @param {string[]} entries @param {string[][]} lists */
function differencesFirst(entries, lists) {
  const sets = lists.map((list) => new Set(list));
  const isShared = (/** @type {string} */ entry) => sets.every((set) => set.has(entry));
  return [...entries.filter((entry) => !isShared(entry)), ...entries.filter(isShared)];
}

/** A table row's label and row number, or `title` for any other solution. @param {Solution} solution @param {Child} title */
export function caption(solution, title) {
  return [
    h("span", { class: "name" }, solution.name || title),
    solution.label !== "" && h("span", { class: "soft" }, `row ${solution.row}`),
    solution.estimateNote !== "" && h("span", { class: "soft estimated" }, solution.estimateNote),
  ];
}
