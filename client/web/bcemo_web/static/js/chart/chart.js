// The population, coloured by learned value. The recommendation and the query's options also get
// a shape or a number, so that they can be found without colour vision.

import { configure, redraw, svg } from "../ui/dom.js";
import { listed } from "../ui/format.js";
import { drawAxis, grid } from "./axes.js";
import { Dragging } from "./dragging.js";
import { limitControl } from "./handles.js";
import { distance, layOut } from "./layout.js";

/** @import { Solution } from "../api/messages.js" */
/** @import { State } from "../api/session.js" */
/** @import { LimitActions } from "./dragging.js" */
/** @import { Layout, Point } from "./layout.js" */

const PICKING_DISTANCE = 16; // A click picks the nearest solution within this many pixels.
// Few solutions are drawn more boldly, and many more faintly, by the classes of these names.
const [FEW, MANY] = [40, 300];
const [DOT_RADIUS, HIGHLIGHT_RADIUS, BADGE_RADIUS] = [4.5, 8, 9];
const BADGE_SPACING = 1.6 * BADGE_RADIUS; // Badges may overlap, but not cover each other's number.
const BADGE_POSITIONS = [0.3, 0.5]; // Where a badge may go, as shares of the way between two axes.
const NEUTRAL_SHADE = 0.45; // For solutions that have no learned value yet.
const STAR_PATH = "M0-11 3.2-3.9 10.9-3.1 5.1 2.1 6.7 9.7 0 5.8-6.7 9.7-5.1 2.1-10.9-3.1-3.2-3.9Z";

/**
 * Gives the function that draws a state in `canvas`, with one solution picked.
 * @param {HTMLElement} canvas
 * @param {AbortSignal} signal
 * @param {LimitActions & {onPick(solution: Solution): void}} actions
 */
export function chart(canvas, signal, actions) {
  /** @type {[State, Solution] | null} */
  let latest = null;
  let drawnWidth = 0;

  /** @param {MouseEvent} event @returns {Point} */
  function pointOf({ clientX, clientY }) {
    const { left, top } = canvas.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  const [marks, hovered, handles] = [svg("g", { class: "marks" }), svg("g"), svg("g")];
  const picture = canvas.appendChild(svg("svg", {}, marks, handles));
  const dragging = new Dragging(pointOf, { ...actions, onChange: draw });
  /** @type {Layout | undefined} */
  let shownLayout;

  function draw() {
    if (!dragging.isUnderWay) drawPicture();
    const [layout, { current }] = [shownLayout, dragging];
    const controls = layout?.handles.map((axis) =>
      limitControl(
        axis,
        layout,
        current?.axis === axis ? current.limit : undefined,
        dragging.handlers(axis),
      ),
    );
    redraw(handles, controls);
  }

  function drawPicture() {
    const width = canvas.clientWidth;
    if (!latest || !width) return;
    drawnWidth = width;
    const [state, picked] = latest;
    const { population, query, recommendation, run } = state;
    const layout = layOut(state, width, shownLayout);
    shownLayout = layout;
    const pathOf = (/** @type {Solution} */ solution) => layout.path(solution.objectives);
    const paths = population.map(pathOf);
    const shade = shading(population);

    /** @param {MouseEvent} event */
    function nearest(event) {
      const point = pointOf(event);
      const gaps = paths.map((path) => distance(point, path));
      const least = Math.min(...gaps);
      return least <= PICKING_DISTANCE ? population[gaps.indexOf(least)] : undefined;
    }

    const best = recommendation?.solutions[0];
    const asked = (query?.solutions ?? []).map(pathOf);
    const frame = {
      width,
      height: layout.height,
      role: "group",
      "aria-label": `Chart of ${listed(run.objectives.map(({ name }) => name))}`,
      onpointermove(/** @type {PointerEvent} */ event) {
        const solution = dragging.isUnderWay ? undefined : nearest(event);
        canvas.classList.toggle("pointing", solution !== undefined);
        redraw(hovered, solution && mark(pathOf(solution), "hovered"));
      },
      onpointerleave: () => redraw(hovered),
      onclick(/** @type {MouseEvent} */ event) {
        const solution = nearest(event);
        if (solution) actions.onPick(solution);
      },
    };
    redraw(hovered);
    redraw(
      marks,
      grid(layout),
      svg(
        "g",
        { class: population.length <= FEW ? "few" : population.length > MANY && "many" },
        population
          .map((solution, i) =>
            mark(paths[i], solution.feasible ? "solution" : "out", shade(solution)),
          )
          .reverse(),
      ),
      asked.map((path) => path.length > 1 && mark(path, "asked")),
      hovered,
      picked.id !== best?.id && [mark(pathOf(picked), "halo"), mark(pathOf(picked), "picked")],
      best &&
        pathOf(best).length > 1 && [mark(pathOf(best), "halo"), mark(pathOf(best), "recommended")],
      layout.axes.map((axis) => drawAxis(axis, layout, width)),
      badges(asked),
      best &&
        pathOf(best).map(([x, y]) =>
          svg("path", { class: "star", d: STAR_PATH, transform: `translate(${x} ${y})` }),
        ),
    );
    configure(picture, frame);
  }

  // Browsers ignore `touch-action` inside an SVG, and would scroll in place of the drag.
  canvas.addEventListener("touchmove", (event) => dragging.current && event.preventDefault(), {
    passive: false,
  });

  const resizing = new ResizeObserver(
    () => canvas.clientWidth !== drawnWidth && requestAnimationFrame(draw),
  );
  resizing.observe(canvas);
  signal.addEventListener("abort", () => resizing.disconnect());

  return (/** @type {State} */ state, /** @type {Solution} */ picked) => {
    latest = [state, picked];
    draw();
  };
}

/** @param {Point[]} path @param {string} kind @param {number} [shade] */
function mark(path, kind, shade) {
  const shared = { class: kind, style: shade === undefined ? {} : { "--shade": shade } };
  if (path.length > 1) return svg("polyline", { ...shared, points: path.join(" ") });
  const [[cx, cy]] = path;
  return svg("circle", {
    ...shared,
    cx,
    cy,
    r: shade === undefined ? HIGHLIGHT_RADIUS : DOT_RADIUS,
  });
}

/** From 0 for the least valued solution to 1 for the most. @param {Solution[]} population */
function shading(population) {
  const values = population.flatMap(({ feasible, value }) =>
    feasible && value !== undefined ? [value] : [],
  );
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return (/** @type {Solution} */ { value }) =>
    value === undefined || !(high > low) ? NEUTRAL_SHADE : (value - low) / (high - low);
}

/** Each option's number, at the place on its path that is farthest from the other paths. @param {Point[][]} paths */
function badges(paths) {
  /** @type {Point[]} */
  const taken = [];
  return paths.map((path, i) => {
    const places = path.slice(1).flatMap(([x1, y1], segment) => {
      const [x0, y0] = path[segment];
      return BADGE_POSITIONS.map(
        (share) => /** @type {Point} */ ([x0 + share * (x1 - x0), y0 + share * (y1 - y0)]),
      );
    });
    const others = [...paths.filter((other) => other !== path), ...taken.map((point) => [point])];
    const clearance = (/** @type {Point} */ point) =>
      Math.min(...others.map((other) => distance(point, other)));
    let [x, y] = places.sort((a, b) => clearance(b) - clearance(a))[0] ?? path[0];
    while (taken.some((point) => distance([x, y], [point]) < BADGE_SPACING)) x += BADGE_RADIUS;
    taken.push([x, y]);
    return svg(
      "g",
      { class: "option", transform: `translate(${x} ${y})`, "aria-hidden": true },
      svg("circle", { r: BADGE_RADIUS }),
      svg("text", { y: 4, "text-anchor": "middle" }, i + 1),
    );
  });
}
