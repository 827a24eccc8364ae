// What a participant is told of the group.

import { h } from "../../ui/dom.js";
import { count } from "../../ui/format.js";

/** @import { GroupResult } from "../../api/groups.js" */
/** @import { Run } from "../../api/messages.js" */
/** @import { State } from "../../api/session.js" */

/** @param {Run} run @param {boolean} isPrivate Whether a token keeps the others out. */
export function seatNote({ memberName, group, state, unmetLimits }, isPrivate) {
  const isDone = state === "finished" && !unmetLimits.length && !group?.isClosed;
  return h(
    "p",
    { class: "soft" },
    "You take part as ",
    h("strong", {}, memberName),
    ".",
    isPrivate && " Only you and the run's owner see your answers.",
    isDone && " You have finished, and can leave.",
    !group?.isResultVisible && " You see the group's choice once you have finished.",
  );
}

/** Where the group's choice stands in the person's own ranking. @param {State} state @param {GroupResult} result */
export function ownPlace({ run, population, recommendation: own }, { recommendation }) {
  const place = population.findIndex(({ id }) => id === recommendation?.solutions[0].id);
  if (own?.solutions[0].value === undefined || place < 0 || (place && !run.isTable)) return "";
  return place
    ? `It is No. ${count(place + 1)} in your own ranking.`
    : "It is your own favourite too.";
}

/** @param {GroupResult} result */
export const noGroupChoice = ({ run }) => [
  h("h2", {}, "The group has no choice yet"),
  h(
    "p",
    {},
    run.unmetLimits.length
      ? "Nothing found meets everyone's limits together. The run's owner can lift one."
      : "No solution has been found.",
  ),
];
