// Where the axes go: a scatter plot for two objectives, and parallel coordinates otherwise.
// Lengths are in pixels.

import { titleOf } from "../ui/format.js";

/** @import { Objective } from "../api/messages.js" */
/** @import { State } from "../api/session.js" */
/** @typedef {[x: number, y: number]} Point */

const PADDING = 0.07; // The share of its range added to each end of an axis, for an unset handle.
const LEAST_GAP = 90; // Between vertical axes. With less room, the axes are drawn horizontally.
const LONGEST_TITLE = 22; // Characters; more are cut.
export const CHARACTER_WIDTH = 7.5; // An estimate, which saves measuring the text.
const TICK_SPACING = { vertical: 44, horizontal: 62 }; // The least that keeps labels apart.
const EDGE = 18; // Between the end of an axis and the edge of the chart.
// The margins hold the ticks' labels and the titles.
const SCATTER = { minHeight: 300, maxHeight: 400, aspect: 0.7, left: 64, top: 44, bottom: 58 };
const VERTICAL = { height: 380, top: 50, titleGap: 20, leastMargin: 70, leastWidth: 5 * LEAST_GAP };
const HORIZONTAL = { rowHeight: 96, top: 46, bottom: 40 };
const LEAST_RELATIVE_SPAN = 1e-9; // Keeps the ticks of nearly equal values distinct as doubles.

export class Axis {
  /**
   * @param {Objective} objective
   * @param {number[]} ends The values at `start` and at `end`.
   * @param {Point} start
   * @param {Point} end
   */
  constructor(objective, ends, start, end) {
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

  /** @param {number} value @returns {Point} */
  at(value) {
    const share = (this.clipped(value) - this.ends[0]) / (this.ends[1] - this.ends[0]);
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

  /** Round values, as many as there is room for. */
  ticks() {
    const length = Math.hypot(this.end[0] - this.start[0], this.end[1] - this.start[1]);
    const spacing = this.isVertical ? TICK_SPACING.vertical : TICK_SPACING.horizontal;
    const least = ((this.high - this.low) * spacing) / length;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const first = Math.ceil(this.low / step);
    const count = Math.floor(this.high / step) - first + 1;
    return Array.from({ length: count }, (_, i) => Number(((first + i) * step).toPrecision(14)));
  }
}

/** @typedef {{axes: Axis[], height: number, isScatter: boolean, path(values: number[]): Point[]}} Layout */

/** @param {State} state @param {number} width @returns {Layout} */
export function layOut(state, width) {
  const { objectives } = state.run;
  const extents = objectives.map(({ index }) => extent(state, index));
  if (objectives.length === 2) {
    const height = Math.min(SCATTER.maxHeight, Math.max(SCATTER.minHeight, width * SCATTER.aspect));
    /** @type {Point} */
    const origin = [SCATTER.left, height - SCATTER.bottom];
    const axes = [
      new Axis(objectives[0], extents[0], origin, [width - EDGE, origin[1]]),
      new Axis(objectives[1], extents[1], origin, [origin[0], SCATTER.top]),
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
  const margin = Math.max(gap / 2, VERTICAL.leastMargin);
  const rowY = (/** @type {number} */ i) => HORIZONTAL.top + HORIZONTAL.rowHeight * i;
  const height = areVertical ? VERTICAL.height : rowY(objectives.length - 1) + HORIZONTAL.bottom;
  const axes = objectives.map((objective, i) => {
    const worstFirst = objective.maximize ? extents[i] : extents[i].toReversed();
    if (!areVertical)
      return new Axis(objective, worstFirst, [EDGE, rowY(i)], [width - EDGE, rowY(i)]);
    const x = margin + (i * (width - 2 * margin)) / (objectives.length - 1);
    return new Axis(objective, worstFirst, [x, height - EDGE], [x, VERTICAL.top]);
  });
  return {
    axes,
    height,
    isScatter: false,
    path: (values) => axes.map((axis, i) => axis.at(values[i])),
  };
}

/** An axis' range. It covers the whole front, so that the population is seen to converge within it.
 * @param {State} state @param {number} index */
function extent({ population, query, ranges }, index) {
  const solutions = [...population, ...(query?.solutions ?? [])];
  const values = [
    ...solutions.map(({ objectives }) => objectives[index]),
    ...(ranges[index] ?? []),
  ];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const span = Math.max(high - low, LEAST_RELATIVE_SPAN * Math.abs(high)) || 1;
  const margin = PADDING * (low === high ? Math.abs(high) || 1 : span);
  return [low - margin, high + margin];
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
