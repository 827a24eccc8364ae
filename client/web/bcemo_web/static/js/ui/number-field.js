// A field for numbers in the user's locale. <input type="number"> would read the German "4.500",
// which means 4500, as 4.5.

import { h } from "./dom.js";

const FORMAT = new Intl.NumberFormat(undefined, {
  numberingSystem: "latn",
  maximumSignificantDigits: 15,
  useGrouping: "min2", // From five digits on, so that a year stays 2019.
});
const PARTS = FORMAT.formatToParts(12345.6);
const [GROUP, DECIMAL] = ["group", "decimal"].map(
  (kind) => PARTS.find(({ type }) => type === kind)?.value ?? "",
);
const GROUP_SEPARATOR = `[\\s${GROUP}]`;
// Captures the sign, the whole part with any grouping, the fraction and the exponent.
const NUMBER = new RegExp(
  `^([-+]?)([1-9]\\d{0,2}(?:${GROUP_SEPARATOR}\\d{2,3})*${GROUP_SEPARATOR}\\d{3}|\\d*)(?:[${DECIMAL}](\\d*))?(e[-+]?\\d+)?$`,
  "i",
);

/** A labelled field, whose `read` gives undefined while it is empty.
 * @param {string} label @param {number | undefined} value */
export function numberField(label, value) {
  const shown = value === undefined ? "" : FORMAT.format(value);
  const input = h("input", { value: shown, autocomplete: "off" });
  function read() {
    const text = input.value
      .trim()
      .replace(/[\u200e\u200f]/g, "") // Right-to-left locales add these direction marks.
      .replace("\u2212", "-"); // Some locales use the typographic minus.
    if (!text) return undefined;
    const [, sign, whole = "", fraction = "", power = ""] = NUMBER.exec(text) ?? [];
    const number = Number(`${sign}${whole.replace(/\D/g, "")}.${fraction}${power}`);
    if (Number.isFinite(number)) return number;
    throw new Error(`${label} must be a number such as ${FORMAT.format(12345.6)}`);
  }
  return { element: h("label", { class: "field" }, label, input), read };
}
