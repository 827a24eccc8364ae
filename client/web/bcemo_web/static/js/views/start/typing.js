// A grid for typing a small table. It always has a spare row and a spare column.

import { button, h } from "../../ui/dom.js";

const EXAMPLE = [
  ["Flat", "Rent (EUR)", "Area (m²)", "Balcony"],
  ["Harbour", "1450", "62", "yes"],
  ["Old town", "1100", "41", "no"],
];
const FEWEST_ROWS = 5;

/** @param {string[][]} cells They are changed in place. @param {(file: File) => void} onDone */
export function typingView(cells, onDone) {
  const body = h("tbody");

  /** @param {number} row @param {number} column */
  function field(row, column) {
    cells[row] ??= [];
    const input = h("input", {
      value: cells[row][column] ?? "",
      placeholder: EXAMPLE[row]?.[column],
      "aria-label": row ? `Row ${row + 1}, column ${column + 1}` : `Heading ${column + 1}`,
      autocomplete: "off",
      oninput: () => {
        cells[row][column] = input.value;
        grow();
      },
      onkeydown: (/** @type {KeyboardEvent} */ { key }) => {
        const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[key];
        if (step) body.rows[row + step]?.querySelectorAll("input")[column].focus();
      },
    });
    return h("td", {}, input);
  }

  function size() {
    const widths = cells.map((row) => row.findLastIndex(Boolean) + 1);
    return [widths.findLastIndex(Boolean) + 1, Math.max(0, ...widths)];
  }

  function grow() {
    const [height, width] = size();
    while (body.rows.length < Math.max(height + 1, FEWEST_ROWS)) body.insertRow();
    const wanted = Math.max(width + 1, EXAMPLE[0].length, body.rows[0].cells.length);
    for (const [row, line] of [...body.rows].entries()) {
      while (line.cells.length < wanted) line.append(field(row, line.cells.length));
    }
    body.classList.toggle("begun", height > 0);
  }

  function done() {
    const [height, width] = size();
    const line = (/** @type {string[]} */ row) =>
      Array.from({ length: width }, (_, i) => `"${(row[i] ?? "").replaceAll('"', '""')}"`).join(
        ";",
      );
    // The first line names the separator, as Excel has it.
    onDone(new File(["sep=;\n", cells.slice(0, height).map(line).join("\n")], "My table.csv"));
  }

  grow();
  return h(
    "div",
    { class: "sheet" },
    h(
      "div",
      {},
      button("← Back", () => history.back(), { class: "link" }),
      h("h1", { tabindex: -1 }, "Paste or type a table"),
    ),
    h(
      "section",
      { class: "card", "aria-label": "Your table" },
      h(
        "p",
        { class: "soft" },
        "Name the columns in the first row, and give each option a row below. Or copy the cells in a spreadsheet, with their headings, and paste them into any box.",
      ),
      h("div", { class: "scroller" }, h("table", { class: "typed", role: "presentation" }, body)),
      h("div", { class: "actions" }, button("Continue", done, { class: "primary" })),
    ),
  );
}
