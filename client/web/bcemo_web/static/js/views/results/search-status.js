// How far the search can be trusted, and the way to go on with it.

import { button, h } from "../../ui/dom.js";
import { exact } from "../../ui/format.js";
import { formDialog, toastError } from "../../ui/overlays.js";

/** @import { Run } from "../../api/messages.js" */
/** @import { Session } from "../../api/session.js" */

/** Nothing for a table, all of whose rows are known. @param {Run} run @param {Session} session @param {boolean} isOwner */
export function searchStatus(run, session, isOwner) {
  const { search, searchIsDoubtful } = run.wording;
  if (!search) return null;
  const wayOn = isOwner ? searchMoreButton(run, session) : "The run's owner can search more.";
  return h(
    "div",
    { class: searchIsDoubtful ? "search-status notice" : "search-status", role: "status" },
    h("span", {}, search),
    run.searchStatus !== "SEARCH_STATUS_PROVEN_BEST" && wayOn,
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
