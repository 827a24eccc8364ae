// The main panel while there is neither a question nor a result.

import { hasLimit } from "../../api/messages.js";
import { bar, button, h } from "../../ui/dom.js";
import {
  counted,
  limitText,
  listed,
  localised,
  objectivesText,
  sentence,
} from "../../ui/format.js";
import { toastError } from "../../ui/overlays.js";
import { latestAnswer, takeBack } from "../answers/history.js";
import { listButton, waitingStatus } from "../evaluations/status.js";
import { searchMoreButton } from "../results/search-status.js";
import { confirmFinish } from "./progress.js";

/** @import { Status } from "../../api/evaluations.js" */
/** @import { Viewer } from "../evaluations/status.js" */
/** @import { Run } from "../../api/messages.js" */
/** @import { Session, State } from "../../api/session.js" */

/** Whether the panel tells of workers. @param {State} state */
export const awaitsWorkers = ({ run, query }) => run.state === "evaluating" && !query;

/** @param {State} state @param {Status | null} status An external run's. @param {Viewer} viewer */
export function waitingPanel(state, status, viewer) {
  const [{ run }, { session, isOwner }] = [state, viewer];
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
  const hasResult = Boolean(status && status.done + status.starting);
  const mayFinish = run.isExternal ? hasResult : run.phase !== "RUN_PHASE_FINAL_SEARCH";
  const actions = [
    awaitsWorkers(state) && !run.memberName && listButton(run),
    latest && button("Undo", () => takeBack(latest, session)),
    mayFinish && run.takesAnswers && button("Finish now", () => confirmFinish(state, session)),
  ];
  const loading = [h("p", { class: "loading" }, "Loading…")];
  const early = [
    h("h2", {}, "Waiting for the first results"),
    h("p", {}, "Your questions start once there are designs to compare. You can come back later."),
  ];
  const evaluating = status ? waitingStatus(run, status, viewer) : run.memberName ? early : loading;
  return [
    ...(awaitsWorkers(state) ? evaluating : searching(run)),
    h("div", { class: "actions" }, actions),
  ];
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

/** @param {State} state @param {Session} session */
function tightLimits({ run, population, isPausedByLimits }, session) {
  const isMet = !run.unmetLimits.length;
  const tight = run.objectives.filter((o) =>
    isMet ? hasLimit(o) : run.unmetLimits.includes(o.name),
  );
  const wanted = tight.map(
    (objective) => `${objective.name} ${limitText(objective.limit, objective)}`,
  );
  const unmet = (run.wording.unmetLimits ?? []).map((piece, i) =>
    i % 2 ? localised(piece) : piece,
  );
  const lift = () =>
    session
      .setLimits(({ name, limit }) => (tight.some((o) => o.name === name) ? {} : limit))
      .catch(toastError);
  const [first] = population;
  const whose = tight.some(hasLimit) ? "Your" : "The owner's";
  return [
    h("h2", {}, `${whose} limits ${isMet ? "leave nothing to compare" : "are too tight"}`),
    h("p", {}, isMet ? `You asked for ${listed(wanted)}.` : sentence(unmet.join(""))),
    first &&
      h(
        "p",
        {},
        `The ${isMet ? "best" : "nearest"}${first.name && `, ${first.name},`} has ${objectivesText(first.objectives, run, [])}.`,
      ),
    h(
      "div",
      { class: "actions" },
      tight.some(hasLimit) &&
        button(tight.length > 1 ? "Lift these limits" : "Lift this limit", lift, {
          class: "primary",
        }),
      isPausedByLimits &&
        tight.some(hasLimit) &&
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
