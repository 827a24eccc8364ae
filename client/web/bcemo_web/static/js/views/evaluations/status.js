// How an external run's evaluations are getting on, and the way on from each hitch.

import { button, h } from "../../ui/dom.js";
import { count, counted, DATE_AND_TIME, roughDuration } from "../../ui/format.js";
import { toastError } from "../../ui/overlays.js";
import { evaluationsDialog } from "./listing.js";
import { progressPlots } from "./plot.js";

/** @import { Status } from "../../api/evaluations.js" */
/** @import { Run } from "../../api/messages.js" */
/** @import { Session } from "../../api/session.js" */
/** @typedef {{session: Session, access: Api.Reply<"GetAccess">, isOwner: boolean}} Viewer */

/** For the main panel, while the run waits for workers. @param {Run} run @param {Status} status @param {Viewer} viewer */
export function waitingStatus(run, status, viewer) {
  return [
    h("h2", { class: troubleOf(status), "aria-live": "polite" }, status.headline),
    h("p", { class: "soft" }, status.detail),
    wayOn(run, status, viewer),
    tally(run, status),
    progressPlots(run, status),
  ];
}

/** For a side panel, while the main one has a question or the result. @param {Run} run @param {Status} status @param {Viewer} viewer */
export function evaluationsPanel(run, status, viewer) {
  const isTroubled = troubleOf(status) !== "";
  const mayRetry = viewer.isOwner && status.failed > 0 && !run.isPaused;
  return [
    h("p", { class: "eyebrow" }, "Evaluations"),
    isTroubled && h("h2", { class: troubleOf(status) }, status.headline),
    isTroubled && wayOn(run, status, viewer),
    tally(run, status),
    h(
      "div",
      { class: "actions" },
      listButton(run),
      mayRetry && retryButton(status, viewer.session),
    ),
  ];
}

/** @param {Run} run */
export const listButton = (run) => button("All evaluations", () => evaluationsDialog(run));

/** @param {{failed: number}} status @param {Session} session */
export const retryButton = ({ failed }, session, style = "") =>
  button(
    `Retry ${counted(failed, "failed design")}`,
    () => session.update({ retryFailed: true }).catch(toastError),
    { class: style, "data-key": "retry" },
  );

/** @param {Run} run */
export const failureNotice = ({ hasManyFailures, failureCount, evaluationCount }) =>
  hasManyFailures &&
  h(
    "p",
    { class: "notice" },
    `${count(failureCount)} of ${count(evaluationCount)} evaluations have failed, so better options may be missing.`,
  );

/** @param {Status} status */
function troubleOf({ activity }) {
  if (activity === "ACTIVITY_WORKING" || activity === "ACTIVITY_NOT_NEEDED") return "";
  return activity === "ACTIVITY_PAUSED" ? "trouble" : "hitch";
}

/** @param {Run} run @param {Status} status */
function tally({ maxEvaluations }, status) {
  const parts = /** @type {const} */ (["done", "failed", "running"]);
  const total = Math.max(maxEvaluations ?? 0, status.done + status.failed + status.running, 1);
  const notes = [
    maxEvaluations !== undefined && `The budget is ${count(maxEvaluations)}.`,
    status.starting > 0 && `It started from ${counted(status.starting, "known result")}.`,
    lastResult(status),
  ];
  return h(
    "div",
    { class: "tally" },
    h(
      "div",
      { class: "shares", "aria-hidden": true },
      parts.map((part) => h("span", { class: part, style: { "--share": status[part] / total } })),
    ),
    h(
      "ul",
      {},
      parts.map((part) =>
        h("li", { class: part }, h("strong", {}, count(status[part])), ` ${part}`),
      ),
    ),
    h("p", { class: "soft" }, notes.filter(Boolean).join(" ")),
    status.failed > 0 &&
      status.latestFailure !== "" &&
      h("p", { class: "soft reason" }, `The latest failure: ${status.latestFailure}`),
  );
}

/** @param {Status} status */
function lastResult({ lastResultTime, secondsSinceResult = 0 }) {
  if (!lastResultTime) return "";
  const time = DATE_AND_TIME.format(lastResultTime);
  return `The last result came ${roughDuration(secondsSinceResult)} ago (${time}).`;
}

/** @param {Run} run @param {Status} status @param {Viewer} viewer */
function wayOn(run, status, { session, access }) {
  const say = (/** @type {import("../../ui/dom.js").Leaf[]} */ ...text) =>
    h("p", { class: "way-on" }, text);
  if (!troubleOf(status)) return say("You can leave, and come back later.");
  if (access.role)
    return say("The run's owner can see to this. You can leave, and come back later.");
  if (status.activity === "ACTIVITY_SLOW") {
    return say("If it hangs, stop its worker and start one with ", h("code", {}, "--timeout"), ".");
  }
  if (status.activity !== "ACTIVITY_PAUSED") return workerAdvice(run, access);
  const goOn = () => session.update({ resume: true }).catch(toastError);
  return [
    say("Mend the simulator, and then retry. Retried designs cost no budget."),
    h(
      "div",
      { class: "actions", "data-key": "pause" },
      retryButton(status, session, "primary"),
      button("Go on without them", goOn),
    ),
  ];
}

/** @param {Run} run @param {Api.Reply<"GetAccess">} access */
function workerAdvice(run, { temporary, open, grpcPort, grpcTls, publicUrl }) {
  // A command's own server takes no other callers; a worker starts its own on the same database.
  const address = `${grpcTls ? "grpcs://" : ""}${new URL(publicUrl || location.href).hostname}:${grpcPort}`;
  const where = `${run.id}${temporary ? "" : ` --server ${address}`}`;
  return [
    h("p", { class: "way-on" }, "Start a worker, with your simulator in place of COMMAND:"),
    command(`bcemo worker ${where} --command COMMAND`),
    !(temporary || open) &&
      h(
        "p",
        { class: "soft", "data-key": "token" },
        "On another computer it needs a token in BCEMO_TOKEN: see ",
        h("code", {}, "bcemo tokens issue --help"),
        ".",
      ),
  ];
}

/** A narrow screen would otherwise break a line within "--server". @param {string} text */
function command(text) {
  const words = text.split(" ").flatMap((word) => [" ", h("span", { class: "word" }, word)]);
  return h("code", { class: "command" }, words.slice(1));
}
