// Where the axes go: a scatter plot for two objectives, and parallel coordinates otherwise.
// Lengths are in pixels.

import { hasLimit } from "../api/messages.js";
import { GAP, titleOf } from "../ui/format.js";
import { Axis, CHARACTER_WIDTH, cut } from "./axis.js";

/** @import { State } from "../api/session.js" */
/** @typedef {[x: number, y: number]} Point */

const PADDING = 0.07; // The share of its range added to each end of an axis, for an unset handle.
const LEAST_GAP = 90; // Between vertical axes. With less room, the axes are drawn horizontally.
const LONGEST_TITLE = 22; // Characters; more are cut.
const ROOM_TO_LOOSEN = 0.4; // The share of its range that an axis goes on beyond a limit.
const EDGE = 18; // Between the end of an axis and the edge of the chart.
// The margins hold the ticks' labels and the titles.
const SCATTER = { minHeight: 300, maxHeight: 400, aspect: 0.7, left: 64, top: 44, bottom: 58 };
const VERTICAL = { height: 380, top: 50, titleGap: 20, leastMargin: 70, leastWidth: 5 * LEAST_GAP };
const HORIZONTAL = { rowHeight: 96, top: 46, bottom: 40 };
const LEAST_RELATIVE_SPAN = 1e-9; // Keeps the ticks of nearly equal values distinct as doubles.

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
