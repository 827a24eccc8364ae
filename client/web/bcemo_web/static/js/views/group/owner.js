// The panels of a group's run, as its owner sees it.

import { bar, button, h, redraw } from "../../ui/dom.js";
import { dialog, toastError } from "../../ui/overlays.js";
import { comparison } from "../results/comparison.js";
import { differencesPanel } from "./differences.js";
import { inviteDialog, missingLinksDialog } from "./inviting.js";
import { limitList } from "./limits.js";
import { answerToo, closeDialog } from "./managing.js";
import { peoplePanel, titled } from "./people.js";
import { wasJustStarted } from "./starting.js";

/** @import { Overview } from "../../api/groups.js" */
/** @import { Group } from "../../api/messages.js" */
/** @import { State } from "../../api/session.js" */
/** @import { Viewer } from "../evaluations/status.js" */
/** @typedef {State & {group: Group, overview: Overview & {pageToken: string}}} OwnersState */

/** Null for any other run or viewer. @param {State} state @returns {OwnersState | null} */
export function ownersState(state) {
  const [{ group }, { overview }] = [state.run, state];
  return group && overview ? { ...state, group, overview } : null;
}

/** @param {Record<"people" | "differences" | "turnout" | "limits", HTMLElement>} cards @param {Viewer} viewer */
export function ownersPanels(cards, viewer) {
  const showPeople = peoplePanel(cards.people, viewer);
  return (/** @type {OwnersState} */ state) => {
    const { run, group, overview } = state;
    showPeople(state);
    redraw(cards.differences, differencesPanel(state));
    redraw(cards.turnout, turnout(state, viewer));
    redraw(
      cards.limits,
      overview.limits.length > 0 &&
        !overview.wording.limits && [
          h("p", { class: "eyebrow" }, "Limits that bind"),
          limitList(run, overview, viewer.session),
        ],
    );
    if (wasJustStarted(run.id)) (group.size ? missingLinksDialog : inviteDialog)(run, viewer);
  };
}

/** @param {OwnersState} state @param {Viewer} viewer */
function turnout({ run, group, overview }, { session }) {
  const reopen = () => session.updateGroup({ reopen: true }).catch(toastError);
  return [
    h("p", { class: "eyebrow" }, "Turnout"),
    h("p", { "aria-live": "polite" }, overview.wording.turnout),
    group.size > 0 && bar(group.finished / group.size),
    h(
      "div",
      { class: "actions" },
      !group.isClosed && button("Answer yourself", () => answerToo(session)),
      group.isClosed
        ? button("Reopen the run", reopen)
        : button("Close the run", () => closeDialog(run, overview, session)),
    ),
  ];
}

/** The main panel while the group has no choice, if the reason lies with the group.
 * @param {OwnersState} state @param {Viewer} viewer */
export function groupsObstacle({ run, group, overview, isPausedByLimits }, viewer) {
  const { session } = viewer;
  if (overview.wording.limits) {
    return [
      h("h2", {}, "The limits leave nothing to choose"),
      h("p", {}, overview.wording.limits),
      limitList(run, overview, session),
      isPausedByLimits && !run.isTable && button("Search anyway", () => session.searchAnyway()),
    ];
  }
  if (run.state !== "asking" || overview.choice) return null;
  return [
    h("h2", {}, "Waiting for answers"),
    h(
      "p",
      {},
      "Each person answers when they like, and sees nothing of the others' answers. The group's choice appears here with the first answer that counts. You can leave, and come back later.",
    ),
    button("Invite people", () => inviteDialog(run, viewer), { class: !group.size && "primary" }),
  ];
}

/** What the other rule would choose. @param {OwnersState} state @param {Viewer} viewer */
export function otherRule({ run, group, overview, ranges }, { session }) {
  const { choice, otherChoice, wording } = overview;
  if (!choice || group.answered < 2) return null;
  const rules = ["Best on average", "Fairest"];
  const [own, other] = group.isFairest ? rules.toReversed() : rules;
  const groupRule = group.isFairest ? "GROUP_RULE_AVERAGE" : "GROUP_RULE_FAIREST";
  const compare = () =>
    otherChoice &&
    dialog(
      "The two rules",
      (close, signal) => [
        h("p", {}, wording.otherRule),
        comparison(
          [
            { solution: choice, heading: titled(choice, `★ ${own}`), isMarked: true },
            { solution: otherChoice, heading: titled(otherChoice, other) },
          ],
          run,
          ranges,
        ),
        h(
          "div",
          { class: "actions end" },
          button("Change to the other rule", () =>
            session.updateGroup({ groupRule }, signal).then(close, toastError),
          ),
        ),
      ],
      "wide",
    );
  return h(
    "p",
    { class: otherChoice && "notice" },
    wording.otherRule,
    otherChoice && [" ", button("Compare them", compare, { class: "link" })],
  );
}
