// The layout of a run's view. A card that has nothing to show for this run and viewer is hidden.

import { followStatus } from "../../api/evaluations.js";
import { Session } from "../../api/session.js";
import { h, redraw } from "../../ui/dom.js";
import { historyPanel } from "../answers/history.js";
import { questionPanel } from "../answers/question.js";
import { evaluationsPanel } from "../evaluations/status.js";
import { noGroupChoice, ownPlace } from "../group/member.js";
import { groupsObstacle, otherRule, ownersPanels, ownersState } from "../group/owner.js";
import { findingsPanel } from "../results/findings.js";
import { populationPanel } from "../results/population.js";
import { recommendationPanel } from "../results/recommendation.js";
import { runHeading } from "./heading.js";
import { progressPanel } from "./progress.js";
import { awaitsWorkers, waitingPanel } from "./waiting.js";

/** @import { Status } from "../../api/evaluations.js" */
/** @import { State } from "../../api/session.js" */

/**
 * @param {{runId: string, participantId?: string}} whose In a group, the owner's view has no participant.
 * @param {Api.Reply<"GetAccess">} access
 * @param {AbortSignal} signal
 * @param {(error: unknown) => void} onEnd
 */
export function runView(whose, access, signal, onEnd) {
  const isOwner = !access.role && !whose.participantId;
  const card = (/** @type {string} */ name, /** @type {string} */ label) =>
    h("section", { class: `card ${name}`, "aria-label": label });
  const heading = h("div", { class: "heading" });
  redraw(heading, h("p", { class: "loading" }, "Loading…"));
  // The main panel, which shows the question, the progress of the search, or the result.
  const stage = card("stage", "Now");
  stage.tabIndex = -1;
  const best = card("best", "Best so far");
  const population = card("population", "All solutions");
  const workers = card("workers", "Evaluations");
  const progress = card("progress", "How settled");
  const findings = card("findings", "What your answers show");
  const history = card("history", "Your answers");
  // A participant's results, when the main panel has something else.
  const [own, together] = [
    card("own", "Your own favourite"),
    card("together", "The group's choice"),
  ];
  const group = {
    people: card("participants", "Participants"),
    differences: card("differences", "What matters to whom"),
    turnout: card("turnout", "Turnout"),
    limits: card("limits", "Limits that bind"),
  };
  const main = [stage, own, together, group.people, group.differences, population, best];
  const side = [group.turnout, group.limits, workers, progress, findings, history];
  const view = h(
    "div",
    { class: "run" },
    heading,
    h("div", { class: "column" }, main),
    h("div", { class: "column" }, side),
  );

  let staged = ""; // What the main panel last showed.
  let hasActed = false; // Whether the person's latest press was in the main panel.
  /** @param {Event} event */
  const notePress = ({ target }) => {
    if (target instanceof Node && view.contains(target)) hasActed = stage.contains(target);
  };
  addEventListener("click", notePress, { signal, capture: true });

  const session = new Session(whose, signal, {
    onEnd,
    onBusy: (isBusy) => view.setAttribute("aria-busy", String(isBusy)),
    onState(state) {
      const { run, query } = state;
      const [isResult, owners] = [hasResult(state), ownersState(state)];
      document.title = `${run.name} · bcemo`;
      redraw(heading, runHeading(run, viewer));
      const hadFocus = stage.contains(document.activeElement);
      showQuestion(state);
      showResults(state);
      shown = state;
      showWaiting();
      // A participant is not told of the workers, whose results show where the group is heading.
      if (run.isExternal && !run.memberName) refreshStatus();
      if (hadFocus && !stage.contains(document.activeElement)) stage.focus({ preventScroll: true });
      showPopulation(state);
      if (owners) findings.ariaLabel = "What the answers show";
      if (owners) showGroup(owners);
      else redraw(progress, progressPanel(state, session, isOwner));
      redraw(findings, findingsPanel(state, session));
      showHistory(state);
      const now =
        query?.id ?? (isResult ? `result ${state.recommendation?.solutions[0].id}` : run.state);
      if (now !== staged && hasActed && !owners) reveal(stage);
      staged = now;
    },
  });
  const viewer = { session, access, isOwner };
  /** @type {State} */
  let shown;
  /** @type {Status | null} An external run's, which changes more often than the run does. */
  let status = null;
  const onStatus = (/** @type {Status} */ latest) => {
    status = latest;
    showWaiting();
  };
  const refreshStatus = followStatus(whose.runId, signal, onStatus, onEnd);

  function showWaiting() {
    const [owners, isWaiting] = [ownersState(shown), !shown.query && !hasResult(shown)];
    const obstacle = owners && groupsObstacle(owners, viewer);
    if (isWaiting) redraw(stage, obstacle ?? waitingPanel(shown, status, viewer));
    const isStaged = isWaiting && !obstacle && awaitsWorkers(shown);
    redraw(workers, status && !isStaged && evaluationsPanel(shown.run, status, viewer));
  }

  /** A participant who has finished has the group's choice in the main panel. @param {State} state */
  function showResults(state) {
    const [{ run, groupResult }, owners] = [state, ownersState(state)];
    const isResult = hasResult(state);
    const ownCard = isResult ? (groupResult ? own : stage) : run.answerCount && !owners && best;
    const groupCard = groupResult && (isResult ? stage : groupResult.recommendation && together);
    for (const spare of [own, together, best]) {
      if (spare !== ownCard && spare !== groupCard) redraw(spare);
    }
    const costs = owners?.overview.wording.choice ?? "";
    if (ownCard)
      redraw(
        ownCard,
        recommendationPanel(state, viewer, costs, owners && otherRule(owners, viewer)),
      );
    if (!groupCard) return;
    const ranges = groupResult.recommendation?.ranges ?? [];
    const place = ownPlace(state, groupResult);
    const content = recommendationPanel({ ...state, ...groupResult, ranges }, viewer, place);
    redraw(groupCard, content ?? noGroupChoice(groupResult));
  }

  const showQuestion = questionPanel(stage, session);
  const showPopulation = populationPanel(population, session);
  const showHistory = historyPanel(history, session);
  const showGroup = ownersPanels(group, viewer);

  return view;
}

/** A group has one as soon as anyone's answers count. @param {State} state */
const hasResult = ({ run, recommendation, overview }) =>
  recommendation !== null && (run.state === "finished" || overview?.choice !== undefined);

/** On a phone the buttons are below the fold, and what follows them would start off screen.
 * @param {HTMLElement} stage */
function reveal(stage) {
  if (stage.getBoundingClientRect().top < 0) stage.scrollIntoView();
}
