// The main panel while there is neither a question nor a result.

import { hasLimit } from "../../api/messages.js";
import { bar, button, h } from "../../ui/dom.js";
import { counted, exact, limitText, listed, objectivesText, sentence } from "../../ui/format.js";
import { toastError } from "../../ui/overlays.js";
import { latestAnswer, takeBack } from "../answers/history.js";
import { searchMoreButton } from "../results/search-status.js";
import { confirmFinish } from "./progress.js";

/** @import { Run } from "../../api/messages.js" */
/** @import { Session, State } from "../../api/session.js" */

/** @param {State} state @param {Session} session @param {boolean} isOwner */
export function waitingPanel(state, session, isOwner) {
  const { run } = state;
  if (run.searchStatus === "SEARCH_STATUS_PROVEN_IMPOSSIBLE") return impossible(run);
  if (state.isPausedByLimits || (run.state === "finished" && run.unmetLimits.length)) {
    return tightLimits(state, session);
  }
  if (run.state === "finished") {
    const mayGoOn = isOwner && run.unmetConstraints.length > 0;
    return [
      h("h2", {}, "No solution was found"),
      h("p", {}, sentence(run.wording.obstacle)),
      mayGoOn && h("div", { class: "actions" }, searchMoreButton(run, session)),
    ];
  }
  const latest = latestAnswer(state);
  const actions = [
    latest && button("Undo", () => takeBack(latest, session)),
    run.phase !== "RUN_PHASE_FINAL_SEARCH" &&
      button("Finish now", () => confirmFinish(state, session)),
  ];
  const status = run.state === "evaluating" ? evaluating(run) : searching(run);
  return [...status, h("div", { class: "actions" }, actions)];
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
function tightLimits({ run, population, isPausedByLimits }, session) {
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
    h(
      "p",
      {},
      `You asked for ${listed(wanted)}${!isMet && wanted.length > 1 ? ", which nothing meets together" : ""}.`,
    ),
    first &&
      h(
        "p",
        {},
        `The ${isMet ? "best" : "nearest"}${first.name && `, ${first.name},`} has ${objectivesText(first.objectives, run, [])}.`,
      ),
    h(
      "div",
      { class: "actions" },
      button(tight.length > 1 ? "Lift these limits" : "Lift this limit", lift, {
        class: "primary",
      }),
      isPausedByLimits &&
        button(run.isTable ? "Keep and finish" : "Search anyway", () => session.searchAnyway()),
    ),
  ];
}

/** @param {Run} run */
function impossible({ wording }) {
  return [
    h("h2", {}, "The problem is impossible"),
    h("p", {}, sentence(wording.obstacle)),
    h("p", { class: "soft" }, "Loosen one of these, or a bound, and start a new run."),
  ];
}
