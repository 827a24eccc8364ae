// Numbers as a person types them. A number field would read a German's 4.500 as 4.5.

import { h } from "./dom.js";

const FORMAT = new Intl.NumberFormat(undefined, {
  numberingSystem: "latn",
  maximumSignificantDigits: 15,
});
const PARTS = FORMAT.formatToParts(12345.6);
const [GROUP, DECIMAL] = ["group", "decimal"].map(
  (kind) => PARTS.find(({ type }) => type === kind)?.value ?? "",
);
const BREAK = `[\\s${GROUP}]`;
const NUMBER = new RegExp(
  `^([-+]?)([1-9]\\d{0,2}(?:${BREAK}\\d{2,3})*${BREAK}\\d{3}|\\d*)(?:[${DECIMAL}](\\d*))?(e[-+]?\\d+)?$`,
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
      .replace(/[\u200e\u200f]/g, "")
      .replace("\u2212", "-");
    if (!text) return undefined;
    const [, sign, whole = "", fraction = "", power = ""] = NUMBER.exec(text) ?? [];
    const number = Number(`${sign}${whole.replace(/\D/g, "")}.${fraction}${power}`);
    if (Number.isFinite(number)) return number;
    throw new Error(`${label} must be a number such as ${FORMAT.format(12345.6)}`);
  }
  return { element: h("label", { class: "field" }, label, input), read };
}
