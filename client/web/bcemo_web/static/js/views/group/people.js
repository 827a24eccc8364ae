// Each participant, as the owner sees them. A large group is searched, or gone through by pages.

import { PEOPLE_PER_PAGE } from "../../api/groups.js";
import { bar, button, h, redraw } from "../../ui/dom.js";
import { count, exact, listed } from "../../ui/format.js";
import { dialog } from "../../ui/overlays.js";
import { caption, comparison } from "../results/comparison.js";
import { LONGEST_NAME } from "../run/managing.js";
import { reportDialog } from "../run/report.js";
import { addDialog, personalLinkDialog } from "./inviting.js";
import { statedText } from "./limits.js";
import { personDialog } from "./managing.js";

/** @import { Person } from "../../api/groups.js" */
/** @import { Viewer } from "../evaluations/status.js" */
/** @import { OwnersState } from "./owner.js" */

const TYPING_PAUSE_MS = 250; // So that a large group is not read again for each keystroke.

/** @param {HTMLElement} panel @param {Viewer} viewer */
export function peoplePanel(panel, viewer) {
  /** @type {string[]} The tokens of the pages up to the one that is shown. */
  let trail = [""];
  let timer = 0;
  const list = (/** @type {string[]} */ tokens) => {
    trail = tokens;
    const pageToken = trail.at(-1) ?? "";
    viewer.session.list({ search: search.value, missingOnly: missing.checked, pageToken });
  };
  const search = h("input", {
    type: "search",
    maxlength: LONGEST_NAME,
    placeholder: "Search by name",
    "aria-label": "Search the participants",
    oninput() {
      clearTimeout(timer);
      timer = setTimeout(() => list([""]), TYPING_PAUSE_MS);
    },
  });
  const missing = h("input", { type: "checkbox", onchange: () => list([""]) });
  const filters = h("div", { class: "actions filters" });
  redraw(
    filters,
    h("div", { class: "field" }, search),
    h("label", { class: "tick" }, missing, "Only the missing"),
  );

  /** @param {OwnersState} state */
  function pager({ overview: { nextPageToken, people, pageToken } }) {
    const page = trail.indexOf(pageToken); // The trail is ahead while a page is on its way.
    if (page < 0 || !(page || nextPageToken)) return null;
    /** @param {string} label @param {string[] | false} tokens */
    const step = (label, tokens) =>
      button(label, () => tokens && list(tokens), { "aria-disabled": !tokens && "true" });
    const first = page * PEOPLE_PER_PAGE;
    return h(
      "div",
      { class: "actions end" },
      people.length > 0 &&
        h("span", { class: "soft" }, `${count(first + 1)} to ${count(first + people.length)}`),
      step("Previous", page > 0 && trail.slice(0, page)),
      step("Next", nextPageToken !== "" && [...trail.slice(0, page + 1), nextPageToken]),
    );
  }

  return (/** @type {OwnersState} */ state) => {
    const { run, group, overview } = state;
    const isFiltered = search.value !== "" || missing.checked;
    if (!group.size && !isFiltered) return redraw(panel);
    redraw(
      panel,
      h(
        "div",
        { class: "list-heading" },
        h("h2", {}, "Participants"),
        button("Add people", () => addDialog(run, viewer)),
      ),
      overview.choice &&
        h(
          "p",
          { class: "soft" },
          "A loss by the group's choice is on that person's own scale, from 0 at their favourite to 100 at their worst.",
        ),
      (group.size > PEOPLE_PER_PAGE || isFiltered) && filters,
      !overview.people.length && h("p", { role: "status" }, "There is nobody to list here."),
      h(
        "ul",
        { class: "people" },
        overview.people.map((person) => entry(person, state, viewer)),
      ),
      pager(state),
    );
  };
}

/** @param {Person} person @param {OwnersState} state @param {Viewer} viewer */
function entry(person, state, viewer) {
  const { id, name, weight, wording, loss } = person;
  /** @param {string} label @param {string} fullLabel @param {() => void} open */
  const action = (label, fullLabel, open) =>
    button(label, open, { class: "quiet", "aria-label": fullLabel, "data-key": `${label} ${id}` });
  const limits = person.limits.map((stated) => statedText(stated, state.run));
  return h(
    "li",
    { "data-key": id },
    h(
      "div",
      { class: "who" },
      h("strong", {}, name),
      person.isMissing && h("span", { class: "tag slip" }, "Missing"),
      weight !== 1 && h("span", { class: "tag" }, `Weight ${exact(weight)}`),
      h("p", { class: "soft" }, wording.status),
      limits.length > 0 && h("p", { class: "soft" }, `Asks for ${listed(limits)}`),
    ),
    h(
      "div",
      { class: "loss" },
      loss !== undefined && [h("p", {}, wording.loss), bar(loss), likely(person)],
    ),
    h(
      "div",
      { class: "taste" },
      favourite(person, state),
      h("p", { class: "soft" }, wording.priorities ?? ""),
    ),
    h(
      "div",
      { class: "actions" },
      action("Link", `Link for ${name}`, () => personalLinkDialog(state.run, viewer, person)),
      action("Edit", `Edit ${name}`, () => personDialog(person, state.group, viewer.session)),
    ),
  );
}

/** @param {Person} person */
function likely({ lossRange = [] }) {
  const [low, high] = lossRange.map((end) => Math.round(100 * end));
  return low !== high && h("p", { class: "soft" }, `likely ${low} to ${high}`);
}

/** @param {Person} person @param {OwnersState} state */
function favourite(person, { run, overview: { choice }, ranges }) {
  const own = person.favourite;
  if (!own) return null;
  const isChosen = own.id === choice?.id;
  const options = [
    { solution: own, heading: titled(own, "Their favourite"), isMarked: isChosen },
    ...(choice && !isChosen
      ? [{ solution: choice, heading: titled(choice, "★ The group's choice"), isMarked: true }]
      : []),
  ];
  const show = () =>
    dialog(
      `The favourite of ${person.name}`,
      (close) => [
        !own.feasible && h("p", { class: "notice" }, "It breaks someone else's limit."),
        comparison(options, run, ranges),
        h(
          "div",
          { class: "actions end" },
          button("Their report, with their answers", () => {
            close();
            reportDialog(run, person.id);
          }),
        ),
      ],
      "wide",
    );
  const text = own.name || (isChosen ? "the group's choice" : "another design");
  return h(
    "p",
    {},
    "Favours ",
    button(text, show, { class: "link", "data-key": `favourite ${person.id}` }),
    !own.feasible && " (ruled out)",
  );
}

/** @param {import("../../api/messages.js").Solution} solution @param {string} role */
export const titled = (solution, role) => [
  ...(solution.name ? [h("span", { class: "role" }, role)] : []),
  ...caption(solution, role),
];
