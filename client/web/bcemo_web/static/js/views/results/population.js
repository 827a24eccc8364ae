// The chart, and what can be done from it.

import { hasLimit } from "../../api/messages.js";
import { chart } from "../../chart/chart.js";
import { button, h, redraw } from "../../ui/dom.js";
import {
  count,
  formatWithin,
  limitText,
  listed,
  points,
  solutionText,
  titleOf,
} from "../../ui/format.js";
import { toastError } from "../../ui/overlays.js";
import { compareDialog } from "../answers/comparing.js";
import { aspirationDialog, limitDialog, setLimit } from "../answers/steering.js";

/** @import { Solution } from "../../api/messages.js" */
/** @import { Session, State } from "../../api/session.js" */

const ROWS_LISTED = 25; // In the ranking below a table's chart.

/** @param {HTMLElement} panel @param {Session} session */
export function populationPanel(panel, session) {
  /** @type {State} */
  let state;
  let pickedId = "";
  const [head, canvas, below] = [h("div"), h("div", { class: "chart" }), h("div")];
  const drawChart = chart(canvas, session.signal, {
    onPick: pick,
    onLimit: (objective, limit) => setLimit(objective, limit, session).catch(toastError),
    onEditLimit: (objective) => limitDialog(objective, state, session),
  });
  panel.hidden = true;
  panel.append(head, canvas, below);

  /** @param {Solution} solution */
  function pick({ id }) {
    pickedId = id;
    draw();
  }

  /** @param {number} place */
  function inspector(place) {
    const { population, run, ranges } = state;
    const picked = population[place];
    /** @param {string} sign @param {string} label @param {number} by */
    const step = (sign, label, by) =>
      button(sign, () => population[place + by] && pick(population[place + by]), {
        "aria-label": label,
        "aria-disabled": !population[place + by],
        "data-repeats": true,
      });
    const title = [
      `No. ${count(place + 1)}`,
      picked.name,
      picked.score !== undefined && `score ${points(picked.score)}`,
      !picked.feasible && "ruled out",
    ];
    return h(
      "div",
      { class: "inspector" },
      step("‹", "Previous in the ranking", -1),
      step("›", "Next in the ranking", 1),
      h(
        "p",
        { "aria-live": "polite" },
        h("strong", {}, title.filter(Boolean).join(" · ")),
        h("span", { class: "soft" }, solutionText(picked, run, ranges)),
      ),
      place > 0 &&
        run.takesAnswers &&
        button("Compare with No. 1", () => compareDialog(picked, state, session)),
    );
  }

  function limitButtons() {
    const { run } = state;
    if (run.memberName && !run.takesAnswers) return null;
    const chips = run.objectives.map((objective) => {
      const text = limitText(objective.limit, objective);
      return button(
        `${objective.name}: ${text || "any"}`,
        () => limitDialog(objective, state, session),
        {
          class: text ? "chip set" : "chip",
          "data-key": `limit ${objective.index}`,
        },
      );
    });
    return h(
      "div",
      { class: "actions" },
      h("span", { class: "soft" }, run.group ? "Your limits" : "Limits"),
      chips,
      h("span", { class: "spacer" }),
      run.takesAnswers &&
        button("Say what would be good", () => aspirationDialog(state, session), { class: "chip" }),
    );
  }

  function draw() {
    const { population, run, hasMore, twinCount } = state;
    panel.hidden = !population.length;
    if (panel.hidden) return;
    const place = Math.max(
      0,
      population.findIndex(({ id }) => id === pickedId),
    );
    const which = hasMore ? `one of the best ${count(population.length)}` : "one of the";
    redraw(
      head,
      h("h2", {}, run.objectives.length > 1 ? "The trade-offs" : "All solutions"),
      h(
        "p",
        { class: "soft" },
        `Each ${run.objectives.length > 2 ? "line" : "dot"} is ${which} ${run.isTable ? "rows" : "solutions"}. `,
        twinCount > 0 &&
          `Another ${count(twinCount)} are left out, being almost the same as a better one. `,
        "Pick one to look at it, or ",
        h("span", { class: "by-touch" }, "hold and "),
        "drag a handle to set a limit.",
      ),
    );
    drawChart(state, population[place]);
    redraw(
      below,
      legend(state),
      inspector(place),
      limitButtons(),
      run.memberName !== "" && limitsNote(run),
      run.isTable && ranking(state, pick),
    );
  }

  return (/** @type {State} */ next) => {
    state = next;
    draw();
  };
}

/** For a participant, who sees the owner's limits but nobody else's. @param {State["run"]} run */
function limitsNote({ objectives }) {
  const imposed = objectives.filter((objective) => hasLimit({ limit: objective.imposed }));
  const texts = imposed.map(
    (objective) => `${objective.name} ${limitText(objective.imposed, objective)}`,
  );
  return h(
    "p",
    { class: "soft" },
    "A limit of yours binds the whole group, and the run's owner sees that it is yours.",
    texts.length > 0 && ` The owner asks for ${listed(texts)}.`,
  );
}

/** @param {State} state */
function legend({ run, population, query, recommendation }) {
  const key = (/** @type {string} */ kind, mark = "") =>
    h("span", { class: `key ${kind}`, "aria-hidden": true }, mark);
  const hasLearned = population[0].value !== undefined;
  const ownStar = hasLearned ? "Your favourite" : "The most balanced";
  const starred = run.memberName ? ownStar : "Recommended";
  return h(
    "ul",
    { class: "legend" },
    recommendation && h("li", {}, key("star", "★"), starred),
    query && h("li", {}, key("badge", "1"), "In the question"),
    hasLearned &&
      h("li", {}, `Suits ${run.isWholeGroup ? "the group" : "you"} less`, key("ramp"), "more"),
    population.some(({ feasible }) => !feasible) && h("li", {}, key("out"), "Ruled out"),
  );
}

/** @param {State} state @param {(solution: Solution) => void} pick */
function ranking({ population, run, ranges }, pick) {
  const rows = population.slice(0, ROWS_LISTED);
  const formats = run.objectives.map((objective, i) =>
    formatWithin(
      objective,
      rows.map((row) => row.objectives[i]),
      ranges[i],
    ),
  );
  const hasScores = rows[0].score !== undefined;
  const headings = [...(hasScores ? ["Score"] : []), ...run.objectives.map(titleOf)];
  const table = h(
    "table",
    {},
    h(
      "tr",
      {},
      ["No.", "Name", ...headings].map((text) => h("th", { scope: "col" }, text)),
    ),
    rows.map((row, i) =>
      h(
        "tr",
        { class: !row.feasible && "soft" },
        h("td", {}, i + 1),
        h(
          "td",
          {},
          button(row.name, () => pick(row), { class: "link", "data-key": row.id }),
          !row.feasible && " (ruled out)",
        ),
        hasScores && h("td", {}, row.score === undefined ? "" : points(row.score)),
        row.objectives.map((value, j) => h("td", {}, formats[j](value))),
      ),
    ),
  );
  return h(
    "details",
    { class: "ranking", "data-key": "ranking" },
    h(
      "summary",
      { "data-key": "summary" },
      population.length > rows.length ? `The best ${rows.length} rows` : "The ranking",
    ),
    h("div", { class: "scroller" }, table),
  );
}
