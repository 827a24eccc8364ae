// How settled the result is, and when to stop.

import { bar, button, h } from "../dom.js";
import { percent, score, spanOf } from "../format.js";
import { formDialog, toastError } from "../overlays.js";

/** @import { Session, State } from "../session.js" */

const UNSETTLED_LOSS = 0.25; // About that of a guess.
const USUAL_TARGET = 0.005;
const MORE_QUESTIONS = 3;

/** @type {Partial<Record<NonNullable<Api.Run["finishReason"]>, string>>} */
const ENDINGS = {
  FINISH_REASON_LEARNER_SETTLED: "The questions ended because more would change little.",
  FINISH_REASON_QUERIES_SPENT: "There are no questions left to ask.",
  FINISH_REASON_STOPPED_ASKING: "You chose to finish.",
  FINISH_REASON_EVALUATIONS_SPENT: "All evaluations have been used.",
};

/** @param {State} state @param {Session} session @param {boolean} isOwner */
export function progressPanel(state, session, isOwner) {
  const { run, recommendation } = state;
  if (!recommendation || run.objectives.length < 2) return null;
  const { share, word, text } = assess(state);
  const isOver = run.phase === "RUN_PHASE_FINAL_SEARCH";
  const hasChoice = recommendation.ranges.some(spanOf);
  // Lifting a limit refunds the questions that it left with nothing to ask.
  const isRefunded =
    run.finishReason === "FINISH_REASON_QUERIES_SPENT" && run.spentQueryCount < run.maxQueries;
  const ending = isRefunded
    ? "An earlier limit or answer ended the questions."
    : run.finishReason && ENDINGS[run.finishReason];
  const askMore = () => session.askMore(MORE_QUESTIONS).catch(toastError);
  return [
    h("p", { class: "eyebrow" }, "How settled"),
    h("h2", {}, word),
    share !== undefined && bar(share),
    h("p", {}, text),
    h("p", { class: "soft" }, isOver ? ending : advice(state, share)),
    run.state === "finished" &&
      isOwner &&
      hasChoice &&
      button(`Ask ${MORE_QUESTIONS} more questions`, askMore),
  ];
}

/** `share` is the way from a guess to the target, on a scale of ratios. @param {State} state */
function assess({ run, recommendation }) {
  const loss = recommendation?.expectedLoss;
  if (loss !== undefined) {
    const target = Math.min(run.targetLoss || USUAL_TARGET, UNSETTLED_LOSS / 2);
    const share = Math.log(UNSETTLED_LOSS / loss) / Math.log(UNSETTLED_LOSS / target);
    const words = share < 0.4 ? "Still open" : share < 0.75 ? "Taking shape" : "Nearly settled";

    return {
      share,
      word: share >= 1 ? "Settled" : words,
      text: `If your true favourite scores 100 and the worst trade-off 0, expect the recommendation to score about ${score(loss)}.`,
    };
  }
  if (recommendation?.solutions[0].value === undefined) {
    return {
      share: 0,
      word: "Nothing learned yet",
      text: "Each answer narrows down what you value.",
    };
  }
  const { accuracy } = run;
  return accuracy === undefined
    ? { word: "Learning", text: "It is too early to say how well your answers can be foreseen." }
    : {
        share: accuracy,
        word: accuracy === 1 ? "Settled" : "Learning",
        text: `Of your latest comparisons, ${accuracy === 1 ? "all" : percent(accuracy)} were foreseen.`,
      };
}

/** @param {State} state @param {number | undefined} share */
function advice({ run }, share = 0) {
  if (share >= 1) return "More answers would change little. You can finish now.";
  const end = run.targetLoss ? "The questions end by themselves once it is settled. " : "";
  return `${end}You can finish at any time.`;
}

/** @param {State} state @param {Session} session */
export function confirmFinish(state, session) {
  const text = [h("p", {}, "No more questions will be asked."), h("p", {}, assess(state).text)];
  formDialog("Finish now?", state.run.answerCount ? text : text[0], "Finish", () =>
    session.stopAsking(),
  );
}
