// How far the search can be trusted, and the way to go on with it.

import { button, h } from "../../ui/dom.js";
import { exact } from "../../ui/format.js";
import { formDialog, toastError } from "../../ui/overlays.js";

/** @import { Run } from "../../api/messages.js" */
/** @import { Session } from "../../api/session.js" */

/** @type {Partial<Record<NonNullable<Run["searchStatus"]>, [string, string]>>} */
const TEXTS = {
  SEARCH_STATUS_PROVEN_BEST: [
    "Proven best.",
    "No feasible solution is noticeably better, by what is known of your taste.",
  ],
  SEARCH_STATUS_STOPPED_IMPROVING: [
    "The search stopped improving.",
    "That is no proof that nothing is better.",
  ],
  SEARCH_STATUS_STILL_IMPROVING: [
    "The search was still improving when it ended.",
    "Better solutions may well exist.",
  ],
  SEARCH_STATUS_OVERRULED: [
    "The search is complete.",
    "Your own statement overrules the best solution for the taste learned.",
  ],
  SEARCH_STATUS_OUTDATED: [
    "The search is outdated.",
    "Your answers or limits have changed since it ended.",
  ],
};

/** Whether no solution that was not found can be better. @param {Run} run */
export const isProven = (run) => run.isTable || run.searchStatus === "SEARCH_STATUS_PROVEN_BEST";

/** Whether the search has ended with nothing more to gain, as far as is known. @param {Run} run */
export const hasSettled = (run) =>
  isProven(run) ||
  run.searchStatus === "SEARCH_STATUS_STOPPED_IMPROVING" ||
  run.searchStatus === "SEARCH_STATUS_OVERRULED";

/** Nothing for a table, all of whose rows are known. @param {Run} run @param {Session} session @param {boolean} isOwner */
export function searchStatus(run, session, isOwner) {
  const texts = run.searchStatus && TEXTS[run.searchStatus];
  if (run.isTable || run.state !== "finished" || !texts) return null;
  const wayOn = isOwner ? searchMoreButton(run, session) : "The run's owner can search more.";
  return h(
    "div",
    { class: hasSettled(run) ? "search-status" : "search-status notice", role: "status" },
    h("span", {}, h("strong", {}, texts[0]), ` ${texts[1]}`),
    !isProven(run) && wayOn,
  );
}

/** With its budget spent, a run goes on only if that is raised. @param {Run} run @param {Session} session */
export function searchMoreButton({ maxEvaluations, evaluationCount }, session) {
  if (maxEvaluations === undefined || evaluationCount < maxEvaluations) {
    return button("Search more", () => session.searchMore().catch(toastError));
  }
  const raised = maxEvaluations + evaluationCount;
  const text = `All ${exact(maxEvaluations)} evaluations have been used. To search more, allow ${exact(raised)} in all.`;
  return button("Search more", () =>
    formDialog("Raise the budget?", h("p", {}, text), "Raise the budget", (signal) =>
      session.searchMore(raised, signal),
    ),
  );
}
