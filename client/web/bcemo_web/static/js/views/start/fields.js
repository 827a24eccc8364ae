// The fields that go with a column's role or filter, and those that say how the file is read.

import { button, h } from "../../ui/dom.js";
import { wordsOf } from "./marks.js";

/** @import { Draft } from "./draft.js" */
/** @import { Filter, Mark } from "./marks.js" */
/** @import { Attributes } from "../../ui/dom.js" */

const FEW_WORDS = 6; // With more, it is worth having buttons to tick all or none.
const SEPARATORS = { "": "Detect it", ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar" };
const DECIMALS = { "": "Detect it", ".": "Point, as in 1,234.5", ",": "Comma, as in 1.234,5" };

/**
 * The server reads the text, so a number may have either decimal mark, and a unit.
 * @param {string} label @param {string} value @param {(text: string) => void} onInput @param {Attributes} [attributes]
 */
function textField(label, value, onInput, attributes = {}) {
  const input = h("input", { value, oninput: () => onInput(input.value), ...attributes });
  return h("label", { class: "field" }, label, input);
}

const inUnit = (/** @type {Api.Column} */ { unit }) => (unit ? ` (${unit})` : "");

/** @param {Api.Column} column @param {Mark} mark @param {() => void} onChange */
export function targetField(column, mark, onChange) {
  const set = (/** @type {string} */ target) => {
    mark.target = target;
    onChange();
  };
  const field = textField(`Ideal ${column.name}${inUnit(column)}`, mark.target, set, {
    required: true,
  });
  return h("div", { class: "fields" }, field);
}

/** @param {Api.Column} column @param {Mark} mark @param {Filter} filter @param {() => void} onChange */
export function filterFields(column, mark, filter, onChange) {
  /** @param {string} label @param {"lower" | "upper" | "contains"} key @param {Attributes} [attributes] */
  const field = (label, key, attributes) => {
    const set = (/** @type {string} */ text) => {
      filter[key] = text;
      onChange();
    };
    return textField(label, filter[key], set, attributes);
  };
  /** @type {Record<string, () => HTMLElement[]>} */
  const ofType = {
    COLUMN_TYPE_NUMBER: () => [
      field(`At least${inUnit(column)}`, "lower", { placeholder: "Any" }),
      field(`At most${inUnit(column)}`, "upper", { placeholder: "Any" }),
    ],
    COLUMN_TYPE_DATE: () => [
      field("From", "lower", { type: "date" }),
      field("Until", "upper", { type: "date" }),
    ],
  };
  const fields = ofType[column.type ?? ""] ?? (() => [field("This text", "contains")]);
  return h(
    "fieldset",
    {},
    h(
      "legend",
      { class: "soft" },
      `Keep the rows whose ${column.name} ${column.words || ofType[column.type ?? ""] ? "is" : "contains"}`,
    ),
    column.words
      ? wordTicks(wordsOf(column, mark), filter, onChange)
      : h("div", { class: "fields" }, fields()),
  );
}

/** @param {string[]} words @param {Filter} filter @param {() => void} onChange */
function wordTicks(words, filter, onChange) {
  const boxes = words.map((word) =>
    h("input", { type: "checkbox", checked: !filter.excluded.has(word), onchange: () => read() }),
  );
  function read() {
    filter.excluded = new Set(words.filter((_, i) => !boxes[i].checked));
    onChange();
  }
  const tickAll = (/** @type {boolean} */ checked) => () => {
    for (const box of boxes) box.checked = checked;
    read();
  };
  return h(
    "div",
    { class: "ticks" },
    words.map((word, i) => h("label", { class: "tick" }, boxes[i], word)),
    words.length > FEW_WORDS && [
      button("All", tickAll(true), { class: "quiet" }),
      button("None", tickAll(false), { class: "quiet" }),
    ],
  );
}

/** @param {Draft} draft */
export function readingFields(draft) {
  const set = (/** @type {Api.Choices} */ change) => draft.readAs({ ...draft.reading, ...change });
  /** @param {string} label @param {"separator" | "decimal"} key @param {Record<string, string>} names */
  const menu = (label, key, names) => {
    const options = Object.entries(names).map(([value, name]) =>
      h("option", { value, selected: value === draft.reading[key] }, name),
    );
    const select = h("select", { onchange: () => set({ [key]: select.value }) }, options);
    return h("label", { class: "field" }, label, select);
  };
  const setHeader = (/** @type {string} */ text) =>
    set({ header: /^\d{1,7}$/.test(text) ? Number(text) : undefined });
  const { header = "", rows = "" } = draft.reading;
  return h(
    "details",
    {},
    h("summary", {}, "How the file is read"),
    h(
      "div",
      { class: "fields" },
      textField("Header row (0 for none)", String(header), setHeader, {
        inputmode: "numeric",
        placeholder: "Detect it",
      }),
      textField("Rows to read", rows, (text) => set({ rows: text.trim() }), {
        placeholder: "All, or as in 5-7,9-",
      }),
      menu("Decimal mark", "decimal", DECIMALS),
      !draft.preview.sheet && menu("Separator", "separator", SEPARATORS),
    ),
  );
}
