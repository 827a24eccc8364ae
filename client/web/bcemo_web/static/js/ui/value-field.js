// A field for a value of an objective: a number, or a choice among its grades.

import { h } from "./dom.js";
import { numberField } from "./number-field.js";

/** @import { Objective } from "../api/messages.js" */

/** A labelled field, whose `read` gives undefined while it is empty.
 * @param {Objective} objective @param {string} label @param {number | undefined} value
 * @param {string} [blank] What an empty field means. Without it, a grade must be chosen. */
export function valueField({ grades }, label, value, blank) {
  const given = Number.isNaN(value) ? undefined : value;
  if (!grades.length) {
    const field = numberField(label, given);
    if (blank) field.element.querySelector("input")?.setAttribute("placeholder", blank);
    return field;
  }
  const choices = grades.map((word, i) => h("option", { value: i, selected: i === given }, word));
  const empty = blank !== undefined && h("option", { value: "" }, blank);
  const select = h("select", {}, empty, choices.toReversed());
  select.value = String(given ?? "");
  return {
    element: h("label", { class: "field" }, label, select),
    read: () => (select.value === "" ? undefined : Number(select.value)),
  };
}

/** JSON has no NaN, so the API takes a gap as text. @param {number | undefined} value */
export const sendable = (value) => value ?? /** @type {const} */ ("NaN");
