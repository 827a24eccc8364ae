// How settled the result is, and when to stop.

import { bar, button, h } from "../../ui/dom.js";
import { percent, score } from "../../ui/format.js";
import { formDialog, toastError } from "../../ui/overlays.js";
import { hasSettled, isProven } from "../results/search-status.js";

/** @import { Session, State } from "../../api/session.js" */

const MORE_QUESTIONS = 3;

/** @type {Partial<Record<NonNullable<Api.Run["learningStatus"]>, [string, string?]>>} Each heading,
 * and another for a search that may still find better, which no answer can settle. */
const HEADINGS = {
  LEARNING_STATUS_NOTHING_LEARNED: ["Nothing learned yet"],
  LEARNING_STATUS_OPEN: ["Still open"],
  LEARNING_STATUS_TAKING_SHAPE: ["Taking shape"],
  LEARNING_STATUS_NEARLY_SETTLED: ["Nearly settled", "Your taste is nearly clear"],
  LEARNING_STATUS_SETTLED: ["Settled", "Your taste is clear"],
  LEARNING_STATUS_INCONSISTENT: ["Your answers contradict each other"],
  LEARNING_STATUS_NO_CHOICE: ["Nothing to trade off"],
};

/** @type {Partial<Record<NonNullable<Api.Run["finishReason"]>, string>>} */
const FINISH_TEXTS = {
  FINISH_REASON_LEARNER_SETTLED: "The questions ended because more would change little.",
  FINISH_REASON_QUERIES_SPENT: "All the questions have been asked.",
  FINISH_REASON_STOPPED_ASKING: "You chose to finish.",
  FINISH_REASON_EVALUATIONS_SPENT: "All evaluations have been used.",
};

/** @param {State} state @param {Session} session @param {boolean} isOwner */
export function progressPanel(state, session, isOwner) {
  const { run, recommendation } = state;
  if (!recommendation || run.objectives.length < 2) return null;
  const [heading, whileSearching] = (run.learningStatus && HEADINGS[run.learningStatus]) ?? [];
  const mayAsk = !run.nothingToAsk && run.learningStatus !== "LEARNING_STATUS_NO_CHOICE";
  const askMore = () => session.askMore(MORE_QUESTIONS).catch(toastError);
  return [
    h("p", { class: "eyebrow" }, "How settled"),
    h("h2", {}, (!hasSettled(run) && whileSearching) || heading),
    run.learningProgress !== undefined && bar(run.learningProgress),
    h("p", {}, outlook(state)),
    h("p", { class: "soft" }, run.phase === "RUN_PHASE_FINAL_SEARCH" ? ending(run) : advice(run)),
    run.state === "finished" &&
      isOwner &&
      mayAsk &&
      button(`Ask ${MORE_QUESTIONS} more questions`, askMore),
  ];
}

/** What the person can expect of the recommendation. @param {State} state */
function outlook({ run, recommendation }) {
  const [loss, accuracy] = [recommendation?.expectedLoss, run.accuracy];
  const scope = isProven(run) ? "" : " That counts only the solutions found.";
  switch (run.learningStatus) {
    case "LEARNING_STATUS_NOTHING_LEARNED":
      return "Each answer narrows down what you value.";
    case "LEARNING_STATUS_NO_CHOICE":
      return `Nothing beats the recommendation on any objective.${scope}`;
    case "LEARNING_STATUS_INCONSISTENT":
      return "They fit no one taste, so the recommendation is little better than a guess. Take back any that you did not mean.";
  }
  if (loss !== undefined) {
    return `If your true favourite scores 100 and the worst trade-off 0, expect the recommendation to score about ${score(loss)}.${scope}`;
  }
  return accuracy === undefined
    ? "It is too early to say how well your answers can be foreseen."
    : `Of your latest comparisons, ${accuracy === 1 ? "all" : percent(accuracy)} were foreseen.`;
}

/** @param {State["run"]} run */
function ending(run) {
  if (run.nothingToAsk) return "There is nothing more to ask: no useful comparison is left.";
  if (run.noLongerSettled) return "It seemed settled when the questions ended, but no longer does.";
  return run.finishReason && FINISH_TEXTS[run.finishReason];
}

/** @param {State["run"]} run */
function advice(run) {
  if (run.learningStatus === "LEARNING_STATUS_SETTLED") {
    return "These are the further questions that were asked for. You can finish now.";
  }
  // Further questions that were asked for by number are all asked, and leave the rest unspent.
  const isCounted = run.spentQueryCount + run.remainingQueryCount < run.maxQueries;
  const end =
    run.targetLoss && !isCounted ? "The questions end by themselves once it is settled. " : "";
  return `${end}You can finish at any time.`;
}

/** @param {State} state @param {Session} session */
export function confirmFinish(state, session) {
  const text = [h("p", {}, "No more questions will be asked."), h("p", {}, outlook(state))];
  formDialog("Finish now?", state.run.answerCount ? text : text[0], "Finish", (signal) =>
    session.stopAsking(signal),
  );
}
