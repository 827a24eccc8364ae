// A table's first rows as the server has read them.

import { button, h, redraw } from "../../ui/dom.js";
import { readingFields } from "./fields.js";
import { isCriterion, rolesOf } from "./marks.js";

/** @import { Draft } from "./draft.js" */

const ROWS_AT_FIRST = 5;
const FEW_ROWS = 8; // So few are all shown at once.
/** @type {Record<string, string>} */
const TYPE_NAMES = {
  COLUMN_TYPE_NUMBER: "numbers",
  COLUMN_TYPE_YES_NO: "yes or no",
  COLUMN_TYPE_WORDS: "words",
  COLUMN_TYPE_TEXT: "text",
  COLUMN_TYPE_DATE: "dates",
  COLUMN_TYPE_PICTURE: "pictures",
  COLUMN_TYPE_EMPTY: "empty",
};

/** @param {Draft} draft */
export function rowsCard(draft) {
  const content = h("div", { class: "first-rows" });
  let showsMore = false;

  function toggle() {
    showsMore = !showsMore;
    draw();
  }

  function draw() {
    const { columns = [], rows = [] } = draft.preview;
    const table = h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          h("th", { scope: "col" }, "Row"),
          columns.map((c) => heading(c, draft)),
        ),
      ),
      h(
        "tbody",
        {},
        rows
          .slice(0, showsMore || rows.length <= FEW_ROWS ? undefined : ROWS_AT_FIRST)
          .map((r) => row(r, columns)),
      ),
    );
    const more = showsMore ? "Show fewer rows" : "Show more rows";
    redraw(
      content,
      rows.length > 0 &&
        h(
          "div",
          { class: "scroller", tabindex: 0, role: "group", "aria-label": "First rows" },
          table,
        ),
      rows.length > FEW_ROWS && button(more, toggle, { class: "link", "data-key": "more" }),
    );
  }

  const element = h(
    "section",
    { class: "card", "aria-label": "Preview" },
    content,
    readingFields(draft),
  );
  return { element, draw };
}

const alignment = (/** @type {Api.Column} */ { type }) =>
  type === "COLUMN_TYPE_NUMBER" && "numeric";

/** @param {Api.Column} column @param {Draft} draft */
function heading(column, draft) {
  const mark = draft.markOf(column);
  const role = mark.role && mark.role !== "hide" && rolesOf(column).get(mark.role)?.toLowerCase();
  const note = h(
    "span",
    { class: isCriterion(mark) ? "kind chosen" : "kind" },
    role || TYPE_NAMES[column.type ?? ""],
  );
  return h("th", { scope: "col", class: alignment(column) }, column.heading, note);
}

/** @param {NonNullable<Api.Preview["rows"]>[number]} shown @param {Api.Column[]} columns */
function row({ rowNumber, cells = [], leftOut }, columns) {
  return h(
    "tr",
    { class: leftOut && "left-out", title: leftOut },
    h("th", { scope: "row" }, rowNumber, leftOut && h("span", { class: "unseen" }, ` ${leftOut}`)),
    cells.map((cell, i) => h("td", { class: alignment(columns[i]) }, cell)),
  );
}
