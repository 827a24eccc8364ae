// Every evaluation of an external run, in a dialog.

import { call } from "../../api/calls.js";
import { readEvaluation } from "../../api/evaluations.js";
import { button, h, redraw } from "../../ui/dom.js";
import { brief, DATE_AND_TIME, listedUpTo, roughDuration, titleOf } from "../../ui/format.js";
import { dialog, toastError } from "../../ui/overlays.js";
import { downloadEvaluations, downloadEvaluationsWorkbook } from "../run/download.js";

/** @import { Evaluation } from "../../api/evaluations.js" */
/** @import { Run } from "../../api/messages.js" */

const PAGE_SIZE = 200;
const MOST_VARIABLES = 20; // In a row. The download has them all.

/** @param {Run} run */
export function evaluationsDialog(run) {
  dialog("All evaluations", (_, signal) => listing(run, signal), "widest");
}

/** @param {Run} run @param {AbortSignal} signal */
function listing(run, signal) {
  const [body, more] = [h("tbody"), h("div", { class: "actions" })];

  async function show(pageToken = "") {
    redraw(more, h("p", { class: "loading" }, "Loading…"));
    const request = { runId: run.id, pageSize: PAGE_SIZE, pageToken };
    const { evaluations = [], nextPageToken } = await call("ListEvaluations", request, signal);
    body.append(...evaluations.map((one) => row(readEvaluation(one), run)));
    const isEmpty = !body.childElementCount && h("p", {}, "No design has been handed out yet.");
    redraw(
      more,
      nextPageToken ? button("Show more", () => show(nextPageToken).catch(toastError)) : isEmpty,
    );
  }

  show().catch(toastError);
  const heading = (/** @type {string} */ text, style = "") =>
    h("th", { scope: "col", class: style }, text);
  const headings = [
    heading("Id"),
    heading("State"),
    ...run.objectives.map((objective) => heading(titleOf(objective), "figure")),
    heading("Design and notes"),
    heading("Reported"),
  ];
  const downloads = [
    button("Download CSV", () => downloadEvaluations(run, signal).catch(toastError)),
    button("Download workbook", () => downloadEvaluationsWorkbook(run, signal).catch(toastError)),
  ];
  return [
    h("div", { class: "actions" }, downloads),
    h(
      "div",
      { class: "scroller", tabindex: 0, role: "group", "aria-label": "The list" },
      h("table", { class: "evaluations" }, h("thead", {}, h("tr", {}, headings)), body),
    ),
    more,
  ];
}

/** @param {Evaluation} one @param {Run} run */
function row(one, run) {
  const state = one.state === "done" && !one.feasible ? "infeasible" : one.state;
  const notes = [
    one.label,
    one.failure,
    one.retriedAs && `Retried as ${one.retriedAs}`,
    ...one.attributes.map(([name, text]) => `${name}: ${text}`),
  ];
  return h(
    "tr",
    {},
    h("th", { scope: "row" }, one.id),
    h("td", { class: state }, state),
    run.objectives.map(({ index }) =>
      h("td", { class: "figure" }, one.state === "done" && brief(one.objectives[index])),
    ),
    h(
      "td",
      { class: "design" },
      design(one, run),
      notes.filter(Boolean).map((note) => h("span", { class: "soft" }, note)),
    ),
    h(
      "td",
      { class: "time" },
      one.reportTime && DATE_AND_TIME.format(one.reportTime),
      one.seconds !== undefined &&
        h("span", { class: "soft" }, `took ${roughDuration(one.seconds)}`),
    ),
  );
}

/** @param {Evaluation} one @param {Run} run */
function design({ variables, inactive }, run) {
  const values = run.variables
    .filter(({ index }) => !inactive.has(index))
    .map(
      ({ name, index, choices }) =>
        `${name}\u00a0${choices?.[variables[index]] ?? brief(variables[index])}`,
    );
  return values.length > MOST_VARIABLES ? listedUpTo(values, MOST_VARIABLES) : values.join(", ");
}
