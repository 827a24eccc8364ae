// The owner's list of a table's rows, from which they are added, corrected and removed.

import { call, sleep } from "../../api/calls.js";
import { readRow } from "../../api/messages.js";
import { button, h, redraw } from "../../ui/dom.js";
import { count, counted, formatWithin, titleOf } from "../../ui/format.js";
import { dialog, toastError } from "../../ui/overlays.js";
import { rowDialog } from "./row-form.js";
import { syncButton } from "./syncing.js";

/** @import { Row, Run } from "../../api/messages.js" */
/** @import { Session } from "../../api/session.js" */

const ROWS_AT_FIRST = 50;
const MOST_ROWS = 1000; // Beyond these, the person must search.
const TYPING_MS = 150; // A search starts once the typing has paused this long.

/** @param {Run} run @param {Session} session */
export function rowsDialog(run, session) {
  const width = run.objectives.length > 4 ? "widest" : "wide";
  dialog("The table's rows", (_, signal) => content(run, session, signal), width);
}

/** @param {Run} run @param {Session} session @param {AbortSignal} signal */
function content(run, session, signal) {
  const [tools, list] = [h("div", { class: "actions" }), h("div", { class: "rows" })];
  const search = h("input", { type: "search", maxlength: 200, oninput: () => show(TYPING_MS) });
  let pageSize = ROWS_AT_FIRST;
  let latest = new AbortController();

  async function show(delay = 0) {
    latest.abort();
    latest = new AbortController();
    const life = AbortSignal.any([signal, latest.signal]);
    await sleep(delay, life);
    const request = { runId: run.id, search: search.value, pageSize };
    await call("ListRows", request, life).then(draw, toastError);
  }

  /** @param {Api.Reply<"ListRows">} reply */
  function draw({ rows: messages = [], totalSize = 0, choices }) {
    const rows = messages.map(readRow);
    const columns = [...new Set(rows.flatMap((row) => [...row.attributes.keys()]))].sort();
    const edit = (/** @type {Row | undefined} */ row) =>
      rowDialog(row, columns, run, session, show);
    const showMore = () => {
      pageSize = Math.min(4 * pageSize, MOST_ROWS);
      show();
    };
    redraw(
      tools,
      button("Add a row", () => edit(undefined), { class: "primary" }),
      choices && syncButton(session, show),
    );
    redraw(
      list,
      h("p", { class: "soft", role: "status" }, tally(rows.length, totalSize)),
      rows.length > 0 && h("div", { class: "scroller" }, table(rows, run, edit)),
      rows.length < Math.min(totalSize, MOST_ROWS) &&
        button("Show more", showMore, { class: "link" }),
    );
  }

  show();
  return [
    h("p", { class: "soft" }, "Your answers are kept, and the rows are ranked anew at once."),
    tools,
    h("label", { class: "field" }, "Find a row", search),
    list,
  ];
}

/** @param {number} shown @param {number} total */
function tally(shown, total) {
  if (!total) return "No row matches.";
  return `${shown < total ? `The first ${count(shown)} of ` : ""}${counted(total, "row")}.`;
}

/** @param {Row[]} rows @param {Run} run @param {(row: Row) => void} edit */
function table(rows, { objectives, keepsGaps }, edit) {
  const formats = objectives.map((objective, i) =>
    formatWithin(
      objective,
      rows.map((row) => row.objectives[i]),
    ),
  );
  const isLeftOut = (/** @type {Row} */ { objectives: values }) =>
    keepsGaps ? values.every(Number.isNaN) : values.some(Number.isNaN);
  const headings = ["Row", "Name", ...objectives.map(titleOf)];
  return h(
    "table",
    {},
    h(
      "tr",
      {},
      headings.map((text) => h("th", { scope: "col" }, text)),
    ),
    rows.map((row) =>
      h(
        "tr",
        { "data-key": row.id },
        h("td", {}, row.row),
        h(
          "td",
          {},
          button(row.name, () => edit(row), { class: "link", "aria-label": `Edit ${row.name}` }),
          isLeftOut(row) && [" ", h("span", { class: "tag" }, "Left out")],
        ),
        row.objectives.map((value, i) => h("td", {}, formats[i](value))),
      ),
    ),
  );
}
