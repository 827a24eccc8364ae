// The list of a table's columns, in which the person says what matters.

import { button, h, redraw } from "../../ui/dom.js";
import { columnEntry } from "./column.js";
import { suggestedRole } from "./marks.js";

/** @import { Draft } from "./draft.js" */

/** @param {Draft} draft */
export function columnsCard(draft) {
  const [list, offer] = [h("ul", { class: "columns" }), h("div")];
  const heading = h("h2", { tabindex: -1 }, "What matters to you?");
  /** @type {Map<string, ReturnType<typeof columnEntry>>} By all that the server says of the column. */
  let entries = new Map();

  const pending = () => draft.marked.filter(([column, { role }]) => !role && suggestedRole(column));

  function acceptAll() {
    let hasPicture = draft.marked.some(([, { role }]) => role === "picture");
    for (const [column, mark] of pending()) {
      const role = suggestedRole(column);
      if (role !== "picture" || !hasPicture) mark.role = role;
      hasPicture ||= role === "picture";
    }
    draft.changed();
    heading.focus({ preventScroll: true });
  }

  function draw() {
    const columns = draft.preview.columns ?? [];
    entries = new Map(
      columns.map((column) => {
        const key = JSON.stringify(column);
        return [key, entries.get(key) ?? columnEntry(column, draft)];
      }),
    );
    // The others stay in place, and so keep the focus.
    const elements = [...entries.values()].map(({ element }) => element);
    for (const old of [...list.children]) if (!elements.some((now) => now === old)) old.remove();
    for (const [i, now] of elements.entries()) {
      if (list.children[i] !== now) list.insertBefore(now, list.children[i] ?? null);
    }
    for (const entry of entries.values()) entry.draw();
    const count = pending().length;
    redraw(
      offer,
      count > 1 &&
        button(`Use ${count === 2 ? "both" : `all ${count}`} suggestions`, acceptAll, {
          "data-key": "all",
        }),
    );
    element.hidden = !columns.length;
  }

  const element = h(
    "section",
    { class: "card", "aria-label": "Columns" },
    h(
      "div",
      { class: "intro" },
      h(
        "div",
        {},
        heading,
        h(
          "p",
          { class: "soft" },
          "Mark the columns to judge by. There are no weights to set: a few comparisons will show how much each counts.",
        ),
      ),
      offer,
    ),
    list,
  );
  return { element, draw };
}
