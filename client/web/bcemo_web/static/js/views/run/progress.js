// How settled the result is, and when to stop.

import { bar, button, h } from "../../ui/dom.js";
import { localised } from "../../ui/format.js";
import { formDialog, toastError } from "../../ui/overlays.js";
import { finishDialog } from "../evaluations/finishing.js";

/** @import { Session, State } from "../../api/session.js" */

export const MORE_QUESTIONS = 3;

/** @param {State} state @param {Session} session @param {boolean} isOwner */
export function progressPanel(state, session, isOwner) {
  const { run, recommendation } = state;
  if (!recommendation || run.objectives.length < 2) return null;
  const mayAsk = !run.nothingToAsk && run.learningStatus !== "LEARNING_STATUS_NO_CHOICE";
  const askMore = () => session.askMore(MORE_QUESTIONS).catch(toastError);
  return [
    h("p", { class: "eyebrow" }, "How settled"),
    h("h2", {}, run.wording.learning),
    run.learningProgress !== undefined && bar(run.learningProgress),
    h("p", {}, outlook(state)),
    h("p", { class: "soft" }, run.wording.questions),
    run.state === "finished" &&
      isOwner &&
      mayAsk &&
      button(`Ask ${MORE_QUESTIONS} more questions`, askMore),
  ];
}

/** @param {State} state */
const outlook = ({ recommendation }) => localised(recommendation?.wording.outlook ?? "");

/** @param {State} state @param {Session} session */
export function confirmFinish(state, session) {
  if (state.run.isExternal && !state.run.group) return finishDialog(state.run, session);
  const ending = state.run.group
    ? "You will be asked no more questions. The others go on."
    : "No more questions will be asked.";
  const text = [h("p", {}, ending), h("p", {}, outlook(state))];
  formDialog("Finish now?", state.run.answerCount ? text : text[0], "Finish", (signal) =>
    session.stopAsking(signal),
  );
}
