// How settled the result is, and when to stop.

import { bar, button, h } from "../../ui/dom.js";
import { percent, score, spanOf } from "../../ui/format.js";
import { formDialog, toastError } from "../../ui/overlays.js";
import { hasSettled, isProven } from "../results/search-status.js";

/** @import { Session, State } from "../../api/session.js" */

const UNSETTLED_LOSS = 0.25; // The bar is empty at this expected loss, about that of a guess.
const DEFAULT_TARGET_LOSS = 0.005; // The server's default. The bar uses it if the target is 0.
// The shares of the bar at which its heading changes.
const [TAKING_SHAPE, NEARLY_SETTLED] = [0.4, 0.75];
const MORE_QUESTIONS = 3;

/** @type {Partial<Record<NonNullable<Api.Run["finishReason"]>, string>>} */
const FINISH_TEXTS = {
  FINISH_REASON_LEARNER_SETTLED: "The questions ended because more would change little.",
  FINISH_REASON_QUERIES_SPENT: "There are no questions left to ask.",
  FINISH_REASON_STOPPED_ASKING: "You chose to finish.",
  FINISH_REASON_EVALUATIONS_SPENT: "All evaluations have been used.",
};

/** @param {State} state @param {Session} session @param {boolean} isOwner */
export function progressPanel(state, session, isOwner) {
  const { run, recommendation } = state;
  if (!recommendation || run.objectives.length < 2) return null;
  const { share, heading, text } = assess(state);
  const isOver = run.phase === "RUN_PHASE_FINAL_SEARCH";
  const hasChoice = recommendation.ranges.some(spanOf);
  // Lifting a limit or retracting an answer refunds queries, even after the run has finished.
  const isRefunded =
    run.finishReason === "FINISH_REASON_QUERIES_SPENT" && run.spentQueryCount < run.maxQueries;
  const ending = isRefunded
    ? "An earlier limit or answer ended the questions."
    : run.finishReason && FINISH_TEXTS[run.finishReason];
  const askMore = () => session.askMore(MORE_QUESTIONS).catch(toastError);
  return [
    h("p", { class: "eyebrow" }, "How settled"),
    h("h2", {}, heading),
    share !== undefined && bar(share),
    h("p", {}, text),
    h("p", { class: "soft" }, isOver ? ending : advice(state, share)),
    run.state === "finished" &&
      isOwner &&
      hasChoice &&
      button(`Ask ${MORE_QUESTIONS} more questions`, askMore),
  ];
}

/** `share` is the progress from a guess's loss to the target, on a logarithmic scale. @param {State} state */
function assess({ run, recommendation }) {
  const loss = recommendation?.expectedLoss;
  // Answers can settle the taste, but not the search.
  const settled = hasSettled(run) ? "Settled" : "Your taste is clear";
  if (loss !== undefined) {
    const target = Math.min(run.targetLoss || DEFAULT_TARGET_LOSS, UNSETTLED_LOSS / 2);
    const share = Math.log(UNSETTLED_LOSS / loss) / Math.log(UNSETTLED_LOSS / target);
    const stage =
      share < TAKING_SHAPE
        ? "Still open"
        : share < NEARLY_SETTLED
          ? "Taking shape"
          : hasSettled(run)
            ? "Nearly settled"
            : "Your taste is nearly clear";
    const scope = isProven(run) ? "" : " That counts only the solutions found.";
    return {
      share,
      heading: share >= 1 ? settled : stage,
      text: `If your true favourite scores 100 and the worst trade-off 0, expect the recommendation to score about ${score(loss)}.${scope}`,
    };
  }
  if (recommendation?.solutions[0].value === undefined) {
    return {
      share: 0,
      heading: "Nothing learned yet",
      text: "Each answer narrows down what you value.",
    };
  }
  const { accuracy } = run;
  return accuracy === undefined
    ? { heading: "Learning", text: "It is too early to say how well your answers can be foreseen." }
    : {
        share: accuracy,
        heading: accuracy === 1 ? settled : "Learning",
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
