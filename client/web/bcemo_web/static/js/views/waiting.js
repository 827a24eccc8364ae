// The stage while there is neither a question nor a result.

import { bar, button, h } from "../dom.js";
import { counted, exact, limitText, listed, scores } from "../format.js";
import { toastError } from "../overlays.js";

/** @import { Run } from "../model.js" */
/** @import { Session, State } from "../session.js" */

/** @param {State} state @param {Session} session */
export function waitingPanel(state, session) {
  const { run } = state;
  if (state.isHeld || (run.state === "finished" && run.unmetLimits.length)) {
    return unmetLimits(state, session);
  }
  if (run.state === "finished")
    return [h("h2", {}, "No solution was found"), h("p", {}, obstacle(run))];
  if (run.state === "evaluating") return evaluating(run);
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
function unmetLimits({ run, population, isHeld }, session) {
  const unmet = run.objectives.filter(({ name }) => run.unmetLimits.includes(name));
  const wanted = unmet.map(
    (objective) => `${objective.name} ${limitText(objective.limit, objective)}`,
  );
  const lift = () =>
    session
      .setLimits(({ name, limit }) => (run.unmetLimits.includes(name) ? {} : limit))
      .catch(toastError);
  return [
    h("h2", {}, "Nothing found so far meets your limits"),
    h("p", {}, `You asked for ${listed(wanted)}.`),
    population.length > 0 &&
      h("p", {}, `The nearest has ${scores(population[0].objectives, run, [])}.`),
    h(
      "div",
      { class: "actions" },
      button(unmet.length > 1 ? "Lift these limits" : "Lift this limit", lift, {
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
