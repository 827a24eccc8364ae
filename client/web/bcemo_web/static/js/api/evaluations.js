// What an external run's workers are doing. No stream reports it, so the page asks now and then.

import { call, sleep } from "./calls.js";

/** @typedef {ReturnType<typeof readStatus>} Status */
/** @typedef {ReturnType<typeof readEvaluation>} Evaluation */

const POLL_MS = 1500;

/** A duration such as "1.5s". @param {string | undefined} duration */
const seconds = (duration) => (duration === undefined ? undefined : Number.parseFloat(duration));

/** @param {string | undefined} time */
const date = (time) => (time === undefined ? undefined : new Date(time));

/** @param {Api.Reply<"GetEvaluationStatus">} reply */
function readStatus({ status = {}, progress = {} }) {
  return {
    activity: status.activity,
    headline: status.headline ?? "",
    detail: status.detail ?? "",
    done: Number(status.doneCount ?? 0),
    failed: Number(status.failedCount ?? 0),
    running: Number(status.runningCount ?? 0),
    starting: Number(status.startingCount ?? 0),
    latestFailure: status.latestFailure ?? "",
    lastResultTime: date(status.lastResultTime),
    secondsSinceResult: seconds(status.sinceLastResult),
    resultCount: Number(progress.resultCount ?? 0),
    failures: (progress.failures ?? []).map(Number),
    curves: (progress.curves ?? []).map(({ resultNumbers = [], bestValues = [] }) =>
      resultNumbers.map((number, i) => ({ number: Number(number), value: Number(bestValues[i]) })),
    ),
  };
}

/** @param {NonNullable<Api.Reply<"ListEvaluations">["evaluations"]>[number]} one */
export function readEvaluation(one) {
  return {
    id: one.id ?? "",
    state: (one.state ?? "").replace("EVALUATION_STATE_", "").toLowerCase(),
    variables: (one.variables ?? []).map(Number),
    inactive: new Set(one.inactiveVariables),
    objectives: (one.objectives ?? []).map(Number),
    feasible: one.feasible ?? false,
    failure: one.failure ?? "",
    attributes: Object.entries(one.attributes ?? {}).sort(),
    label: one.label ?? "",
    reportTime: date(one.reportTime),
    seconds: seconds(one.duration),
    retriedAs: one.retriedAs ?? "",
  };
}

/**
 * Returns a function to call whenever the run changes. From then on the status is reported at once,
 * and again while the tab is visible, until the run has finished and nothing is running.
 * @param {string} runId
 * @param {AbortSignal} signal
 * @param {(status: Status) => void} onStatus
 * @param {(error: unknown) => void} onError
 */
export function followStatus(runId, signal, onStatus, onError) {
  let pause = new AbortController();
  let isFollowing = false;

  async function follow() {
    for (let isOver = false; !isOver || pause.signal.aborted; ) {
      pause = new AbortController();
      if (!document.hidden) {
        const reply = await call("GetEvaluationStatus", { runId }, signal);
        const status = readStatus(reply);
        isOver = reply.run?.state === "RUN_STATE_FINISHED" && !status.running;
        onStatus(status);
      }
      if (!pause.signal.aborted) await sleep(POLL_MS, AbortSignal.any([signal, pause.signal]));
      signal.throwIfAborted();
    }
    isFollowing = false;
  }

  return () => {
    pause.abort();
    if (!isFollowing) follow().catch((error) => signal.aborted || onError(error));
    isFollowing = true;
  };
}
