// The layout of a run's view.

import { followStatus } from "../../api/evaluations.js";
import { Session } from "../../api/session.js";
import { button, h, redraw } from "../../ui/dom.js";
import { counted, listedUpTo } from "../../ui/format.js";
import { toastError } from "../../ui/overlays.js";
import { historyPanel } from "../answers/history.js";
import { questionPanel } from "../answers/question.js";
import { evaluationsPanel } from "../evaluations/status.js";
import { findingsPanel } from "../results/findings.js";
import { populationPanel } from "../results/population.js";
import { recommendationPanel } from "../results/recommendation.js";
import { rowsDialog } from "../rows/rows.js";
import { downloadRanking } from "./download.js";
import { renameDialog } from "./managing.js";
import { progressPanel } from "./progress.js";
import { reportDialog } from "./report.js";
import { shareDialog } from "./sharing.js";
import { awaitsWorkers, waitingPanel } from "./waiting.js";

/** @import { Status } from "../../api/evaluations.js" */
/** @import { Run } from "../../api/messages.js" */
/** @import { State } from "../../api/session.js" */

const MOST_SKIPPED_ROWS_LISTED = 20;

/**
 * @param {string} runId
 * @param {Api.Reply<"GetAccess">} access
 * @param {AbortSignal} signal
 * @param {(error: unknown) => void} onEnd
 */
export function runView(runId, access, signal, onEnd) {
  const isOwner = !access.role;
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
  const view = h(
    "div",
    { class: "run" },
    heading,
    h("div", { class: "column" }, stage, population, best),
    h("div", { class: "column" }, workers, progress, findings, history),
  );

  let staged = ""; // What the main panel last showed.
  let hasActed = false; // Whether the person's latest press was in the main panel.
  /** @param {Event} event */
  const notePress = ({ target }) => {
    if (target instanceof Node && view.contains(target)) hasActed = stage.contains(target);
  };
  addEventListener("click", notePress, { signal, capture: true });

  const session = new Session(runId, signal, {
    onEnd,
    onBusy: (isBusy) => view.setAttribute("aria-busy", String(isBusy)),
    onState(state) {
      const { run, query } = state;
      const isResult = hasResult(state);
      document.title = `${run.name} · bcemo`;
      redraw(heading, title(run), tools(run));
      const hadFocus = stage.contains(document.activeElement);
      showQuestion(state);
      if (isResult) showResult(state);
      shown = state;
      showWaiting();
      if (run.isExternal) refreshStatus();
      if (hadFocus && !stage.contains(document.activeElement)) stage.focus({ preventScroll: true });
      if (isResult || !run.answerCount) redraw(best);
      else showBest(state);
      showPopulation(state);
      redraw(progress, progressPanel(state, session, isOwner));
      redraw(findings, findingsPanel(state, session));
      showHistory(state);
      const now =
        query?.id ?? (isResult ? `result ${state.recommendation?.solutions[0].id}` : run.state);
      if (now !== staged && hasActed) reveal(stage);
      staged = now;
    },
  });
  /** @type {State} */
  let shown;
  /** @type {Status | null} An external run's, which changes more often than the run does. */
  let status = null;
  const onStatus = (/** @type {Status} */ latest) => {
    status = latest;
    showWaiting();
  };
  const refreshStatus = followStatus(runId, signal, onStatus, onEnd);

  function showWaiting() {
    const viewer = { session, access };
    if (!shown.query && !hasResult(shown)) redraw(stage, waitingPanel(shown, status, viewer));
    redraw(workers, status && !awaitsWorkers(shown) && evaluationsPanel(shown.run, status, viewer));
  }

  const showQuestion = questionPanel(stage, session);
  const showResult = recommendationPanel(stage, session, isOwner);
  const showBest = recommendationPanel(best, session, isOwner);
  const showPopulation = populationPanel(population, session);
  const showHistory = historyPanel(history, session);

  /** @param {Run} run */
  const title = (run) =>
    h(
      "div",
      {},
      isOwner && h("a", { class: "back", href: "#", "data-key": "back" }, "‹ All runs"),
      h(
        "div",
        { class: "title" },
        h("h1", {}, run.name),
        isOwner && button("Rename", () => renameDialog(run), { class: "link" }),
      ),
      run.skippedRows.length > 0 && h("p", { class: "soft" }, skipped(run.skippedRows)),
    );

  /** @param {Run} run */
  const tools = (run) =>
    h(
      "div",
      { class: "actions" },
      isOwner && run.isTable && button("Edit rows", () => rowsDialog(run, session)),
      isOwner && button("Share", () => shareDialog(run, access)),
      button("Report", () => reportDialog(run)),
      button("Download CSV", () => downloadRanking(run, signal).catch(toastError)),
    );

  return view;
}

/** @param {State} state */
const hasResult = ({ run, recommendation }) => run.state === "finished" && recommendation !== null;

/** On a phone the buttons are below the fold, and what follows them would start off screen.
 * @param {HTMLElement} stage */
function reveal(stage) {
  if (stage.getBoundingClientRect().top < 0) stage.scrollIntoView();
}

/** @param {number[]} rows */
function skipped(rows) {
  const named = listedUpTo(rows.map(String), MOST_SKIPPED_ROWS_LISTED);
  return `${counted(rows.length, "row")} left out for a missing value: ${named}.`;
}
