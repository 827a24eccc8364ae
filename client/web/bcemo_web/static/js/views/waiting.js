// The stage while there is neither a question nor a result.

import { bar, button, h } from "../dom.js";
import { counted, exact, limitText, listed, scores } from "../format.js";
import { hasLimit } from "../model.js";
import { toastError } from "../overlays.js";
import { latestAnswer, takeBack } from "./history.js";
import { confirmFinish } from "./progress.js";

/** @import { Run } from "../model.js" */
/** @import { Session, State } from "../session.js" */

/** @param {State} state @param {Session} session */
export function waitingPanel(state, session) {
  const { run } = state;
  if (state.isHeld || (run.state === "finished" && run.unmetLimits.length)) {
    return tightLimits(state, session);
  }
  if (run.state === "finished")
    return [h("h2", {}, "No solution was found"), h("p", {}, obstacle(run))];
  const latest = latestAnswer(state);
  const actions = [
    latest && button("Undo", () => takeBack(latest, session)),
    run.phase !== "RUN_PHASE_FINAL_SEARCH" &&
      button("Finish now", () => confirmFinish(state, session)),
  ];
  const news = run.state === "evaluating" ? evaluating(run) : searching(run);
  return [...news, h("div", { class: "actions" }, actions)];
}

/** @param {Run} run */
function searching(run) {
  const title = {
    RUN_PHASE_UNSPECIFIED: "Searching",
    RUN_PHASE_INITIAL_SEARCH: "Exploring the trade-offs",
    RUN_PHASE_TRAINING: "Searching with your answers",
    RUN_PHASE_FINAL_SEARCH: "Refining the result",
  }[run.phase ?? "RUN_PHASE_UNSPECIFIED"];
  return [
    h("h2", {}, `${title}…`),
    bar(run.generation / (run.pauseGeneration || 1)),
    h("p", { class: "soft" }, `${counted(run.evaluationCount, "solution")} tried so far.`),
  ];
}

/** @param {Run} run */
function evaluating(run) {
  const budget = run.maxEvaluations ? ` of at most ${exact(run.maxEvaluations)}` : "";
  return [
    h("h2", {}, "Waiting for evaluations…"),
    run.maxEvaluations !== undefined && bar(run.evaluationCount / run.maxEvaluations),
    h(
      "p",
      {},
      `${exact(run.evaluationCount)}${budget} are done. You can leave, and come back later.`,
    ),
    run.latestFailure !== "" &&
      h("p", { class: "soft" }, `The latest failure: ${run.latestFailure}`),
    run.evaluationCount === 0 &&
      h(
        "p",
        { class: "soft" },
        "If no worker has been started: ",
        h("code", {}, `bcemo worker ${run.id} --command COMMAND`),
      ),
  ];
}

/** @param {State} state @param {Session} session */
function tightLimits({ run, population, isHeld }, session) {
  const isMet = !run.unmetLimits.length;
  const tight = run.objectives.filter((o) =>
    isMet ? hasLimit(o) : run.unmetLimits.includes(o.name),
  );
  const wanted = tight.map(
    (objective) => `${objective.name} ${limitText(objective.limit, objective)}`,
  );
  const lift = () =>
    session
      .setLimits(({ name, limit }) => (tight.some((o) => o.name === name) ? {} : limit))
      .catch(toastError);
  const [first] = population;
  return [
    h(
      "h2",
      {},
      isMet ? "Your limits leave nothing to compare" : "Nothing found so far meets your limits",
    ),
    h("p", {}, `You asked for ${listed(wanted)}.`),
    first &&
      h(
        "p",
        {},
        `The ${isMet ? "best" : "nearest"}${first.name && `, ${first.name},`} has ${scores(first.objectives, run, [])}.`,
      ),
    h(
      "div",
      { class: "actions" },
      button(tight.length > 1 ? "Lift these limits" : "Lift this limit", lift, {
        class: "primary",
      }),
      isHeld &&
        button(run.isTable ? "Keep and finish" : "Search anyway", () => session.searchAnyway()),
    ),
  ];
}

/** @param {Run} run */
function obstacle(run) {
  if (run.unmetConstraints.length) {
    return `Nothing meets the problem's constraints. The nearest breaks ${listed(run.unmetConstraints)}.`;
  }
  return `Every evaluation failed${run.latestFailure ? `; the latest: ${run.latestFailure}` : "."}`;
}
