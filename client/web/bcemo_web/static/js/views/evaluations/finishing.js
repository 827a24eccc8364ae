// "Finish now" on an external run, whose final search would spend the rest of its budget.

import { h } from "../../ui/dom.js";
import { alternative } from "../../ui/fields.js";
import { counted } from "../../ui/format.js";
import { formDialog } from "../../ui/overlays.js";

/** @import { Run } from "../../api/messages.js" */
/** @import { Session } from "../../api/session.js" */

/** @param {Run} run @param {Session} session */
export function finishDialog({ maxEvaluations, evaluationCount, phase }, session) {
  const left = maxEvaluations === undefined ? undefined : maxEvaluations - evaluationCount;
  const stop = (/** @type {AbortSignal} */ signal) => session.stopSearching(signal);
  const best = "The run ends at once, with the best of the results that are in.";
  if (phase === "RUN_PHASE_FINAL_SEARCH" || (left !== undefined && left <= 0)) {
    return formDialog("Finish now?", h("p", {}, best), "Finish", stop);
  }
  const amount =
    left === undefined ? "more evaluations" : `up to ${counted(left, "more evaluation")}`;
  const spend = h("input", { type: "radio", name: "ending" });
  const choices = [
    alternative(
      h("input", { type: "radio", name: "ending", checked: true }),
      "Take the best so far",
      best,
    ),
    alternative(
      spend,
      "Spend the rest",
      `No more questions are asked, and ${amount} follow your answers.`,
    ),
  ];
  formDialog("Finish now?", choices, "Finish", (signal) =>
    spend.checked ? session.stopAsking(signal) : stop(signal),
  );
}
