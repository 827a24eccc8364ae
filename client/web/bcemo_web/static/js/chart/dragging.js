// Tells a drag of a limit's handle from a click on it, and from a finger that only scrolls past.

import { roundedWithin } from "../ui/format.js";

/** @import { Limit, Objective } from "../api/messages.js" */
/** @import { Axis } from "./axis.js" */
/** @import { Point } from "./layout.js" */
/** @typedef {{onLimit(objective: Objective, limit: Limit): Promise<unknown>, onEditLimit(objective: Objective): void}} LimitActions */

const LEAST_DRAG = 5; // A movement of fewer pixels counts as a click.
const HOLD_MS = 350; // A finger that rests this long on a handle is not scrolling.
const SIDEWAYS = 2; // Nor is one that moves this many times as far across as up or down.

export class Dragging {
  /** @type {{axis: Axis, start: Point, isTouch: boolean, hasMoved: boolean} | null} */
  #press = null;
  #holding = 0;
  #endsInClick = true;
  /** @type {{axis: Axis, limit: Limit} | null} From the start of a drag until the server has it. */
  current = null;

  /** @param {(event: MouseEvent) => Point} pointOf @param {LimitActions & {onChange(): void}} actions */
  constructor(pointOf, actions) {
    this.pointOf = pointOf;
    this.actions = actions;
  }

  /** While it is, the chart must hold still. */
  get isUnderWay() {
    return this.#press !== null || this.current !== null;
  }

  /** The event handlers of an axis' handle. @param {Axis} axis */
  handlers(axis) {
    return {
      onpointerdown: (/** @type {PointerEvent} */ event) => this.#begin(axis, event),
      onpointermove: (/** @type {PointerEvent} */ event) => this.#move(this.pointOf(event)),
      onpointerup: () => this.#release(),
      onpointercancel: () => this.#end(),
      oncontextmenu: (/** @type {Event} */ event) => this.#press && event.preventDefault(),
      onclick: (/** @type {MouseEvent} */ event) => {
        event.stopPropagation();
        // A screen reader's click has no detail, and no press before it.
        if (this.#endsInClick || !event.detail) this.actions.onEditLimit(axis.objective);
      },
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        this.actions.onEditLimit(axis.objective);
      },
    };
  }

  /** @param {Axis} axis @param {PointerEvent} event */
  #begin(axis, event) {
    if (this.isUnderWay || event.button) return;
    const isTouch = event.pointerType === "touch";
    this.#press = { axis, start: this.pointOf(event), isTouch, hasMoved: false };
    this.#endsInClick = true;
    /** @type {Element} */ (event.currentTarget).setPointerCapture(event.pointerId);
    if (isTouch) this.#holding = setTimeout(() => this.#show(axis, axis.objective.limit), HOLD_MS);
  }

  /** @param {Point} point */
  #move(point) {
    const press = this.#press;
    if (!press) return;
    const [across, down] = point.map((at, i) => Math.abs(at - press.start[i]));
    press.hasMoved ||= Math.hypot(across, down) >= LEAST_DRAG;
    if (!press.hasMoved) return;
    clearTimeout(this.#holding);
    this.#endsInClick = false;
    const isSideways = !press.axis.isVertical && across > SIDEWAYS * down;
    if (press.isTouch && !this.current && !isSideways) this.#end();
    else this.#show(press.axis, limitAt(press.axis, point));
  }

  /** @param {Axis} axis @param {Limit} limit */
  #show(axis, limit) {
    this.current = { axis, limit };
    this.actions.onChange();
  }

  async #release() {
    if (!this.#press) return;
    this.#press = null;
    const { axis, limit } = this.current ?? {};
    if (axis && limit && limit[axis.side] !== axis.objective.limit[axis.side]) {
      await this.actions.onLimit(axis.objective, limit);
    }
    this.#end();
  }

  #end() {
    clearTimeout(this.#holding);
    [this.#press, this.current] = [null, null];
    this.actions.onChange();
  }
}

/** The handle stops at the objective's other bound, and lifts its own at the axis' worse end.
 * @param {Axis} axis @param {Point} point @returns {Limit} */
function limitAt(axis, point) {
  const { limit, grades } = axis.objective;
  const value = axis.valueAt(point);
  if (value === axis.worst) return { ...limit, [axis.side]: undefined };
  const round = grades.length
    ? Math.min(Math.max(Math.round(value), 0), grades.length - 1)
    : roundedWithin(value, axis.high - axis.low);
  return axis.side === "upper"
    ? { ...limit, upper: Math.max(round, limit.lower ?? round) }
    : { ...limit, lower: Math.min(round, limit.upper ?? round) };
}
