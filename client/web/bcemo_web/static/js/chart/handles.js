// A limit on an axis: what it rules out, and the handle that moves it.

import { svg } from "../ui/dom.js";
import { limitText } from "../ui/format.js";

/** @import { Limit } from "../api/messages.js" */
/** @import { Attributes } from "../ui/dom.js" */
/** @import { Axis } from "./axis.js" */
/** @import { Layout } from "./layout.js" */

const HANDLE_SPACING = 44; // Keeps a handle clear of one that rests at the top of the other axis.
const BAND_HALF_WIDTH = 7; // Of the band that shades the excluded part of a parallel axis.

/**
 * @param {Axis} axis
 * @param {Layout} layout
 * @param {Limit | undefined} dragged The limit under the pointer, while this handle is dragged.
 * @param {Attributes} handlers
 */
export function limitControl(axis, layout, dragged, handlers) {
  const { objective, side } = axis;
  const limit = dragged ?? objective.limit;
  // With a target, each side has a handle of its own.
  const sides = objective.target === undefined ? ["lower", "upper"] : [side];
  const name = `Limit ${objective.name}${sides.length > 1 ? "" : side === "lower" ? " from below" : " from above"}`;
  const [x, y] = position(axis, layout, limit);
  const rightEdge = axis.isVertical ? layout.axes.at(-1)?.end[0] : axis.end[0];
  const isLeftward = x > (rightEdge ?? 0) / 2 && !(layout.isScatter && axis.isVertical);
  const label = { x: isLeftward ? -16 : 16, y: -9, "text-anchor": isLeftward ? "end" : "start" };
  const handle = svg(
    "g",
    {
      class: limit[side] === undefined && !dragged ? "handle" : "handle set",
      transform: `translate(${x} ${y})`,
      role: "button",
      tabindex: 0,
      "aria-label": name,
      "data-key": `handle ${objective.index} ${side}`,
      ...handlers,
    },
    // A touch is sent to the element where it began, so this one has content, and is never replaced.
    svg("circle", { class: "reach", r: 22 }, svg("title", {}, name)),
    svg(
      "g",
      { transform: axis.isVertical ? null : "rotate(90)" },
      svg("rect", { x: -11, y: -6, width: 22, height: 12, rx: 4 }),
      svg("path", { d: "M-5 -2h10M-5 2h10" }),
    ),
    dragged && svg("text", { class: "title", ...label }, limitText(limit, objective) || "no limit"),
  );
  return [
    sides.includes("lower") &&
      limit.lower !== undefined &&
      ruledOut(axis, layout, axis.low, limit.lower),
    sides.includes("upper") &&
      limit.upper !== undefined &&
      ruledOut(axis, layout, limit.upper, axis.high),
    handle,
  ];
}

/** @param {Axis} axis @param {Layout} layout @param {Limit} limit */
function position(axis, layout, limit) {
  const [x, y] = axis.at(limit[axis.side] ?? axis.worst);
  // Two lower bounds' handles would both rest on the origin, so one moves to the top.
  const lowers = layout.handles.filter(({ side }) => side === "lower");
  const sharesOrigin = layout.isScatter && axis.side === "lower" && lowers.length > 1;
  if (!sharesOrigin || axis.isVertical) return [x, y];
  const up = layout.axes[1];
  return [x, up.end[1] + (up.objective.target === undefined ? 0 : HANDLE_SPACING)];
}

/** @param {Axis} axis @param {Layout} layout @param {number} from @param {number} to */
function ruledOut(axis, layout, from, to) {
  const [[x0, y0], [x1, y1]] = [axis.at(from), axis.at(to)];
  const [across, up] = layout.axes;
  const wide = layout.isScatter
    ? [x0, across.end[0]]
    : [x0 - BAND_HALF_WIDTH, x0 + BAND_HALF_WIDTH];
  const tall = layout.isScatter ? [y0, up.end[1]] : [y0 - BAND_HALF_WIDTH, y0 + BAND_HALF_WIDTH];
  const [[left, right], [top, bottom]] = axis.isVertical ? [wide, [y0, y1]] : [[x0, x1], tall];
  return svg("path", { class: "ruled-out", d: `M${left} ${top}H${right}V${bottom}H${left}Z` });
}
