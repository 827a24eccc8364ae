// One axis: where a value lies on it, and its ticks. Lengths are in pixels.

import { GAP, tickLabels } from "../ui/format.js";

/** @import { Objective } from "../api/messages.js" */
/** @import { Point } from "./layout.js" */

export const CHARACTER_WIDTH = 7.5; // An estimate, which saves measuring the text.
const TICK_SPACING = 40; // The least between the labels of a vertical axis.
const TICK_GAP = 2; // Characters between those of a horizontal one.
const MOST_TICKS = 10;
const LINE_HEIGHT = 15;
const ROOM_FOR_GAPS = 0.2; // The share of its range that an axis goes on for values that are unknown.
const LONGEST_GRADE = 12; // Characters; more are cut.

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
    const [[x0, y0], [x1, y1]] = pair.map(({ value }) => this.at(value));
    return Math.hypot(x1 - x0, y1 - y0) < room;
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
export function cut(word) {
  const letters = [...word];
  return letters.length > LONGEST_GRADE ? `${letters.slice(0, LONGEST_GRADE - 1).join("")}…` : word;
}
