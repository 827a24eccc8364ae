// One column of a table: what it holds, its role, its filter, and any suggestion.

import { button, h, redraw } from "../../ui/dom.js";
import { filterFields, targetField } from "./fields.js";
import { gradeList } from "./grades.js";
import { isCriterion, rolesOf, suggestedRole } from "./marks.js";
import { imageChooser } from "./pictures.js";

/** @import { Draft } from "./draft.js" */
/** @import { Role } from "./marks.js" */

/** @param {Api.Column} column @param {Draft} draft */
export function columnEntry(column, draft) {
  const [mark, roles, suggested] = [draft.markOf(column), rolesOf(column), suggestedRole(column)];
  if (!roles.has(mark.role)) mark.role = "";
  const changed = () => draft.changed();
  const [advice, ofRole, ofFilter] = ["advice", "part", "part"].map((name) =>
    h("div", { class: name }),
  );
  const images = imageChooser(draft);
  /** @type {{role?: Role, filter?: unknown}} What the fields were last made for. */
  const drawn = {};

  const select = h(
    "select",
    {
      "aria-label": `Role of ${column.name}`,
      onchange: () => choose(/** @type {Role} */ (select.value)),
    },
    [...roles].map(([value, name]) => h("option", { value }, name)),
  );
  const filterButton = button("Filter", toggleFilter, { "aria-label": `Filter by ${column.name}` });

  /** @param {Role} role */
  function choose(role) {
    for (const [, other] of draft.marked) {
      if (role === "picture" && other.role === role) other.role = "";
    }
    mark.role = role;
    changed();
  }

  function toggleFilter() {
    mark.filter = mark.filter ? null : { excluded: new Set(), lower: "", upper: "", contains: "" };
    changed();
  }

  function accept() {
    choose(suggested);
    select.focus({ preventScroll: true });
  }

  function roleFields() {
    if (mark.role === "target") return [targetField(column, mark, changed)];
    if (mark.role === "grades") return [gradeList(column, mark, changed)];
    return mark.role === "picture" ? [images.element] : [];
  }

  function draw() {
    const { role, filter } = mark;
    select.value = role;
    element.classList.toggle("criterion", isCriterion(mark));
    advice.classList.toggle("past", role !== "");
    filterButton.ariaPressed = String(Boolean(filter));
    const name = roles.get(suggested);
    const label = `${name}? Use this suggestion for ${column.name}`;
    redraw(
      advice,
      suggested !== "" && [
        button(`${name}?`, accept, { class: "suggestion", "aria-label": label }),
        h("span", { class: "soft" }, column.reason),
      ],
    );
    if (drawn.role !== role) ofRole.replaceChildren(...roleFields());
    if (drawn.filter !== filter) {
      ofFilter.replaceChildren(...(filter ? [filterFields(column, mark, filter, changed)] : []));
    }
    Object.assign(drawn, { role, filter });
    images.draw();
  }

  const element = h(
    "li",
    {},
    h(
      "div",
      { class: "about" },
      h("h3", {}, column.heading),
      h("p", { class: "soft" }, column.description),
    ),
    histogram(column.histogram ?? []),
    advice,
    h("div", { class: "role-menu field" }, select),
    filterButton,
    h("div", { class: "parts" }, ofRole, ofFilter),
  );
  return { element, draw };
}

/** @param {number[]} counts */
function histogram(counts) {
  const most = Math.max(...counts);
  const bars = counts.map((count) =>
    h("i", { class: count > 0 && "filled", style: { "--share": count / most } }),
  );
  return h("div", { class: "histogram", "aria-hidden": true }, bars);
}
