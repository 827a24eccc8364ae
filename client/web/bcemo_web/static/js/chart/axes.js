// Draws an axis: its line, ticks and title. Lengths are in pixels.

import { svg } from "../ui/dom.js";
import { direction, exact, titleOf } from "../ui/format.js";
import { CHARACTER_WIDTH } from "./axis.js";

/** @import { Axis } from "./axis.js" */
/** @import { Layout, Point } from "./layout.js" */

const TARGET_RADIUS = 7;
const DIRECTION_HINT_WIDTH = 170; // Kept free beside a title, for text such as "lower is better".

/** @param {Point} from @param {Point} to @param {string} kind */
export function line([x1, y1], [x2, y2], kind) {
  return svg("line", { class: kind, x1, y1, x2, y2 });
}

/** The scatter plot's grid, which goes under the solutions. @param {Layout} layout */
export function grid({ axes: [across, up], isScatter }) {
  if (!isScatter) return [];
  return [
    ...across
      .ticks()
      .map(({ value: tick }) => line(across.at(tick), [across.at(tick)[0], up.end[1]], "grid")),
    ...up
      .ticks()
      .map(({ value: tick }) => line(up.at(tick), [across.end[0], up.at(tick)[1]], "grid")),
  ];
}

/** @param {Axis} axis @param {Layout} layout @param {number} width */
export function drawAxis(axis, layout, width) {
  const ticks = axis.ticks().map(({ value, text }) => {
    const [x, y] = axis.at(value);
    const half = ((text.length + 1) * CHARACTER_WIDTH) / 2; // A label is moved in rather than cut off.
    return axis.isVertical
      ? [
          line([x - 4, y], [x, y], "axis"),
          svg("text", { x: Math.max(x - 13, 2 * half - 4), y: y + 4, "text-anchor": "end" }, text),
        ]
      : [
          line([x, y], [x, y + 4], "axis"),
          svg(
            "text",
            { x: Math.min(Math.max(x, half), width - half), y: y + 21, "text-anchor": "middle" },
            text,
          ),
        ];
  });
  return svg(
    "g",
    { "aria-hidden": true },
    line(axis.start, axis.end, "axis"),
    ticks,
    targetMark(axis),
    title(axis, layout, width),
  );
}

/** @param {Axis} axis */
function targetMark(axis) {
  const { target } = axis.objective;
  if (target === undefined) return null;
  const [cx, cy] = axis.at(target);
  return svg("circle", { class: "target", cx, cy, r: TARGET_RADIUS });
}

/** @param {Axis} axis @param {Layout} layout @param {number} width */
function title(axis, { isScatter, axes }, width) {
  const { objective, start, end, isVertical } = axis;
  const name = titleOf(objective);
  const aim = objective.target === undefined ? "" : `○ ${exact(objective.target)} is best`;
  /** The title, without its unit and then its middle if it is wider than `room`. @param {number} room */
  const fitted = (room) => {
    const most = Math.floor(room / CHARACTER_WIDTH);
    const letters = [...(name.length > most ? objective.name : name)];
    const half = Math.floor((most - 1) / 2); // Long names often differ only at one end.
    return letters.length > most
      ? [...letters.slice(0, half), "…", ...letters.slice(-half)].join("")
      : letters.join("");
  };
  if (isVertical && !isScatter) {
    const gap = axes[1].start[0] - axes[0].start[0];
    const centred = { x: end[0], "text-anchor": "middle" };
    return [
      svg(
        "text",
        { ...centred, class: "title", y: 16 },
        svg("title", {}, name),
        fitted(Math.min(2 * axes[0].start[0], gap - 10)),
      ),
      svg("text", { ...centred, y: 33 }, aim || "↑ better"),
    ];
  }
  const isBelow = isScatter && !isVertical;
  const [x, y] = isBelow
    ? [(start[0] + end[0]) / 2, start[1] + 48]
    : [isScatter ? 0 : start[0], isScatter ? 18 : start[1] - 18];
  return svg(
    "text",
    { x, y, "text-anchor": isBelow ? "middle" : "start" },
    svg("title", {}, name),
    svg("tspan", { class: "title" }, fitted(width - DIRECTION_HINT_WIDTH)),
    svg("tspan", { dx: 8 }, aim || (isScatter ? direction(objective) : "better →")),
  );
}
