// What matters to whom, and where the participants really disagree.

import { h } from "../../ui/dom.js";
import { percent } from "../../ui/format.js";

/** @import { OwnersState } from "./owner.js" */

/** @param {OwnersState} state */
export function differencesPanel({ run, group, overview }) {
  const known = overview.people.filter(({ importances }) => importances.length > 1);
  const { agreement } = overview.wording;
  if (!agreement || !(known.length || overview.disagreements.length)) return null;
  const cell = (/** @type {number} */ share) =>
    h("td", { style: { "--share": share } }, percent(share));
  const table = h(
    "table",
    { style: { "--columns": run.objectives.length } },
    h(
      "tr",
      {},
      ["Participant", ...run.objectives.map(({ name }) => name)].map((text) =>
        h("th", { scope: "col" }, text),
      ),
    ),
    known.map(({ name, importances }) =>
      h("tr", {}, h("th", { scope: "row" }, h("span", {}, name)), importances.map(cell)),
    ),
  );
  const whose = overview.people.length < group.size ? " These are the people listed above." : "";
  return [
    h("p", { class: "eyebrow" }, "What matters to whom"),
    h("h2", {}, agreement.replace(/\.$/, "")),
    overview.disagreements.map((text) => h("p", {}, text)),
    known.length > 0 && [
      h(
        "div",
        { class: "scroller", tabindex: 0, role: "group", "aria-label": "Importances" },
        table,
      ),
      h("p", { class: "soft" }, `Each row adds up to 100%, and is an estimate.${whose}`),
    ],
  ];
}
