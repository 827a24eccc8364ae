// Where the axes go: a scatter plot for two objectives, and parallel coordinates otherwise.
// Lengths are in pixels.

import { hasLimit } from "../api/messages.js";
import { GAP, tickLabels, titleOf } from "../ui/format.js";

/** @import { Objective } from "../api/messages.js" */
/** @import { State } from "../api/session.js" */
/** @typedef {[x: number, y: number]} Point */

const PADDING = 0.07; // The share of its range added to each end of an axis, for an unset handle.
const LEAST_GAP = 90; // Between vertical axes. With less room, the axes are drawn horizontally.
const LONGEST_TITLE = 22; // Characters; more are cut.
export const CHARACTER_WIDTH = 7.5; // An estimate, which saves measuring the text.
const TICK_SPACING = 40; // The least between the labels of a vertical axis.
const LINE_HEIGHT = 15;
const TICK_GAP = 2; // Characters between those of a horizontal one.
const MOST_TICKS = 10;
const ROOM_TO_LOOSEN = 0.4; // The share of its range that an axis goes on beyond a limit.
const ROOM_FOR_GAPS = 0.2; // The share of its range that an axis goes on for values that are unknown.
const LONGEST_GRADE = 12; // Characters; more are cut.
const EDGE = 18; // Between the end of an axis and the edge of the chart.
// The margins hold the ticks' labels and the titles.
const SCATTER = { minHeight: 300, maxHeight: 400, aspect: 0.7, left: 64, top: 44, bottom: 58 };
const VERTICAL = { height: 380, top: 50, titleGap: 20, leastMargin: 70, leastWidth: 5 * LEAST_GAP };
const HORIZONTAL = { rowHeight: 96, top: 46, bottom: 40 };
const LEAST_RELATIVE_SPAN = 1e-9; // Keeps the ticks of nearly equal values distinct as doubles.

export class Axis {
  /**
   * @param {Objective} objective
   * @param {number[]} extent The values at `start` and at `end`, before any room for gaps.
   * @param {Point} start
   * @param {Point} end
   * @param {boolean} hasGaps Whether any solution lacks a value. Those go beyond the worst.
   */
  constructor(objective, extent, start, end, hasGaps) {
    const gapEnd =
      (objective.maximize || objective.target !== undefined) === extent[0] < extent[1] ? 0 : 1;
    const room = (extent[gapEnd] - extent[1 - gapEnd]) * (hasGaps ? ROOM_FOR_GAPS : 0);
    const ends = extent.with(gapEnd, extent[gapEnd] + room);
    this.extent = extent;
    this.gap = hasGaps ? extent[gapEnd] + room / 2 : undefined; // The value at which they are drawn.
    this.objective = objective;
    this.start = start;
    this.end = end;
    this.ends = ends;
    this.isVertical = start[0] === end[0];
    this.low = Math.min(...ends);
    this.high = Math.max(...ends);
    /** @type {"lower" | "upper"} The bound that its handle sets. */
    this.side = objective.maximize ? "lower" : "upper";
    this.worst = objective.maximize ? this.low : this.high;
  }

  /** With a target, a value can also be too low, so the axis has a second handle. @returns {Axis[]} */
  forEachHandle() {
    if (this.objective.target === undefined) return [this];
    return [Object.assign(Object.create(this), { side: "lower", worst: this.low }), this];
  }

  /** @param {number} value @returns {Point} */
  at(value) {
    const shown = Number.isNaN(value) ? (this.gap ?? this.worst) : value;
    const share = (this.clipped(shown) - this.ends[0]) / (this.ends[1] - this.ends[0]);
    const [[x0, y0], [x1, y1]] = [this.start, this.end];
    return [x0 + share * (x1 - x0), y0 + share * (y1 - y0)];
  }

  /** @param {Point} point */
  valueAt(point) {
    const along = this.isVertical ? 1 : 0;
    const share = (point[along] - this.start[along]) / (this.end[along] - this.start[along]);
    return this.clipped(this.ends[0] + share * (this.ends[1] - this.ends[0]));
  }

  /** @param {number} value */
  clipped(value) {
    return Math.min(this.high, Math.max(this.low, value));
  }

  /** @returns {{value: number, text: string}[]} */
  ticks() {
    const { grades } = this.objective;
    const values = grades.length ? this.#gradeTicks() : this.#roundTicks();
    const texts = grades.length ? values.map((value) => cut(grades[value])) : tickLabels(values);
    const ticks = values.map((value, i) => ({ value, text: texts[i] }));
    if (this.gap === undefined) return ticks;
    const gap = { value: this.gap, text: GAP };
    return [gap, ...ticks.filter((tick) => !this.#collide(tick, gap))];
  }

  /** @param {{value: number, text: string}[]} pair */
  #collide(...pair) {
    const letters = (pair[0].text.length + pair[1].text.length) / 2;
    const room = this.isVertical ? LINE_HEIGHT : (letters + 1) * CHARACTER_WIDTH;
    return distance(this.at(pair[0].value), [this.at(pair[1].value)]) < room;
  }

  /** From the best grade down, each that there is room for. */
  #gradeTicks() {
    const all = this.objective.grades.map((word, value) => ({ value, text: cut(word) }));
    const [low, high] = this.extent.toSorted((a, b) => a - b);
    /** @type {typeof all} */
    const kept = [];
    for (const tick of all.filter(({ value }) => low <= value && value <= high).reverse()) {
      if (!kept.some((other) => this.#collide(tick, other))) kept.push(tick);
    }
    return kept.map(({ value }) => value);
  }

  /** Round values, as many as there is room for, and never fewer than two. */
  #roundTicks() {
    const length = Math.hypot(this.end[0] - this.start[0], this.end[1] - this.start[1]);
    const span = this.high - this.low;
    const power = 10 ** Math.floor(Math.log10(span / MOST_TICKS));
    const choices = [1, 2, 5, 10, 20, 50].map((factor) => this.#multiplesOf(factor * power));
    const fits = (/** @type {number[]} */ ticks) => {
      const letters = Math.max(...tickLabels(ticks).map((label) => label.length));
      const room = this.isVertical ? TICK_SPACING : (letters + TICK_GAP) * CHARACTER_WIDTH;
      return ticks.length <= MOST_TICKS && ((ticks[1] - ticks[0]) / span) * length >= room;
    };
    const usable = choices.filter((ticks) => ticks.length > 1);
    const sparsest = usable.at(-1) ?? [];
    return usable.find(fits) ?? sparsest.filter((_, i) => i % (sparsest.length - 1) === 0);
  }

  /** @param {number} step */
  #multiplesOf(step) {
    const first = Math.ceil(Math.min(...this.extent) / step);
    const count = Math.floor(Math.max(...this.extent) / step) - first + 1;
    return Array.from({ length: count }, (_, i) => Number(((first + i) * step).toPrecision(14)));
  }
}

/** @param {string} word */
function cut(word) {
  const letters = [...word];
  return letters.length > LONGEST_GRADE ? `${letters.slice(0, LONGEST_GRADE - 1).join("")}…` : word;
}

/** @typedef {{axes: Axis[], handles: Axis[], height: number, isScatter: boolean, path(values: number[]): Point[]}} Layout */

/** @param {State} state @param {number} width @param {Layout} [earlier] @returns {Layout} */
export function layOut(state, width, earlier) {
  const layout = placed(state, width, earlier);
  return { ...layout, handles: layout.axes.flatMap((axis) => axis.forEachHandle()) };
}

/** @param {State} state @param {number} width @param {Layout} [earlier] @returns {Omit<Layout, "handles">} */
function placed(state, width, earlier) {
  const { objectives } = state.run;
  const gaps = objectives.map(({ index }) => valuesShown(state, index).some(Number.isNaN));
  /** Room to the left of a vertical axis for its words. @param {number} i */
  const wordsWidth = (i) =>
    EDGE +
    CHARACTER_WIDTH *
      Math.max(gaps[i] ? GAP.length : 0, ...objectives[i].grades.map((word) => cut(word).length));
  // Under a limit the solutions crowd together. The axes keep their range, so that it can be loosened.
  const kept = objectives.some(hasLimit) ? earlier?.axes : undefined;
  const extents = objectives.map(({ index }) => {
    const ends = [
      ...withRoomToLoosen(extent(state, index), state, index),
      ...(kept?.[index].extent ?? []),
    ];
    return [Math.min(...ends), Math.max(...ends)];
  });
  if (objectives.length === 2) {
    const height = Math.min(SCATTER.maxHeight, Math.max(SCATTER.minHeight, width * SCATTER.aspect));
    /** @type {Point} */
    const origin = [Math.max(SCATTER.left, wordsWidth(1)), height - SCATTER.bottom];
    const axes = [
      new Axis(objectives[0], extents[0], origin, [width - EDGE, origin[1]], gaps[0]),
      new Axis(objectives[1], extents[1], origin, [origin[0], SCATTER.top], gaps[1]),
    ];
    return {
      axes,
      height,
      isScatter: true,
      path: ([x, y]) => [[axes[0].at(x)[0], axes[1].at(y)[1]]],
    };
  }
  const letters = Math.min(LONGEST_TITLE, Math.max(...objectives.map((o) => titleOf(o).length)));
  const gap = Math.max(LEAST_GAP, letters * CHARACTER_WIDTH + VERTICAL.titleGap);
  const areVertical =
    objectives.length > 1 && width >= Math.max(gap * objectives.length, VERTICAL.leastWidth);
  const margin = Math.max(gap / 2, VERTICAL.leastMargin, wordsWidth(0));
  const rowY = (/** @type {number} */ i) => HORIZONTAL.top + HORIZONTAL.rowHeight * i;
  const height = areVertical ? VERTICAL.height : rowY(objectives.length - 1) + HORIZONTAL.bottom;
  const axes = objectives.map((objective, i) => {
    const rises = objective.maximize || objective.target !== undefined;
    const worstFirst = rises ? extents[i] : extents[i].toReversed();
    if (!areVertical)
      return new Axis(objective, worstFirst, [EDGE, rowY(i)], [width - EDGE, rowY(i)], gaps[i]);
    const x = margin + (i * (width - 2 * margin)) / (objectives.length - 1);
    return new Axis(objective, worstFirst, [x, height - EDGE], [x, VERTICAL.top], gaps[i]);
  });
  return {
    axes,
    height,
    isScatter: false,
    path: (values) => axes.map((axis, i) => axis.at(values[i])),
  };
}

/** @param {State} state @param {number} index */
const valuesShown = ({ population, query }, index) =>
  [...population, ...(query?.solutions ?? [])].map(({ objectives }) => objectives[index]);

/** An axis' range. It covers the whole front, so that the population is seen to converge within it.
 * @param {State} state @param {number} index */
function extent(state, index) {
  const { target, grades } = state.run.objectives[index];
  const values = grades.length
    ? [0, grades.length - 1]
    : [...valuesShown(state, index), ...(state.ranges[index] ?? []), target ?? NaN].filter(
        Number.isFinite,
      );
  if (!values.length) values.push(0);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const span = Math.max(high - low, LEAST_RELATIVE_SPAN * Math.abs(high)) || 1;
  const margin = PADDING * (low === high ? Math.abs(high) || 1 : span);
  return [low - margin, high + margin];
}

/** @param {number[]} ends @param {State} state @param {number} index */
function withRoomToLoosen([low, high], { run, hasMore }, index) {
  if (run.isTable && !hasMore) return [low, high]; // Every row is drawn, even if it is ruled out.
  if (run.objectives[index].grades.length) return [low, high];
  const { lower = NaN, upper = NaN } = run.objectives[index].limit;
  const span = high - low;
  const beyond = [lower - ROOM_TO_LOOSEN * span, upper + ROOM_TO_LOOSEN * span];
  return [low, high, ...beyond.filter((value) => value > low - span && value < high + span)];
}

/** How far `point` is from a path. @param {Point} point @param {Point[]} path */
export function distance([x, y], path) {
  const gaps = path.map(([x0, y0], i) => {
    const [x1, y1] = path[i + 1] ?? path[i];
    const [dx, dy] = [x1 - x0, y1 - y0];
    const share = Math.min(
      1,
      Math.max(0, ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy) || 0),
    );
    return Math.hypot(x - x0 - share * dx, y - y0 - share * dy);
  });
  return Math.min(...gaps);
}
