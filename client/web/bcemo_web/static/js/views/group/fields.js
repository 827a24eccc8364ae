// The fields that say who decides, and by which rule.

import { newParticipant } from "../../api/groups.js";
import { h } from "../../ui/dom.js";
import { alternative } from "../../ui/fields.js";
import { counted, listedUpTo } from "../../ui/format.js";
import { LONGEST_NAME } from "../run/managing.js";

const MOST_ECHOED = 5;

export class NamesError extends Error {}

/** Its `read` gives new participants, or throws. */
export function namesField() {
  const echo = h("p", { class: "soft", "aria-live": "polite" });
  const oninput = () => {
    const names = namesIn(input.value);
    const count = counted(names.length, "participant");
    echo.textContent = names.length ? `${count}: ${listedUpTo(names, MOST_ECHOED)}.` : "";
  };
  const input = h("textarea", { rows: 4, placeholder: "Finance\nDesign\nOperations", oninput });
  function read() {
    const names = namesIn(input.value);
    const sorted = names.toSorted();
    const repeated = sorted.find((name, i) => name === sorted[i + 1]);
    const long = names.find((name) => name.length > LONGEST_NAME);
    const fault = [
      !names.length && "give the participants' names",
      repeated && `“${repeated}” is listed twice; give each a name of their own`,
      long && `the name “${long.slice(0, 20)}…” has over ${LONGEST_NAME} characters`,
    ].find(Boolean);
    if (fault) throw new NamesError(fault);
    return names.map(newParticipant);
  }
  const label = h("label", { class: "field" }, "Names, one on each line", input);
  return { element: h("div", { class: "names" }, label, echo), read };
}

/** A single line is taken for a list: a row of cells, a mail's recipients, or "A, B, C". @param {string} text */
function namesIn(text) {
  const separator = ["\n", "\t", ";"].find((mark) => text.trim().includes(mark)) ?? ",";
  return text
    .split(separator)
    .map((name) => name.replace(/\s+/g, " ").replace(/^ | ?[,;]? ?$/g, ""))
    .filter(Boolean);
}

/** @param {boolean} isFairest */
export function ruleField(isFairest) {
  const [average, fairest] = [!isFairest, isFairest].map((checked) =>
    h("input", { type: "radio", name: "rule", checked }),
  );
  const element = h(
    "fieldset",
    { class: "alternatives" },
    h("legend", {}, "The group's choice is"),
    alternative(
      average,
      "Best on average",
      "It suits people best overall, even if it is poor for a few.",
    ),
    alternative(fairest, "Fairest", "It is best for whoever likes it least."),
  );
  /** @returns {NonNullable<Api.Request<"UpdateGroup">["groupRule"]>} */
  const read = () => (fairest.checked ? "GROUP_RULE_FAIREST" : "GROUP_RULE_AVERAGE");
  return { element, read };
}
