// Saves the whole ranking, or all evaluations, as a file that the server writes.

import { allPages, call, Refusal } from "../../api/calls.js";
import { h } from "../../ui/dom.js";

/** @import { Run } from "../../api/messages.js" */

const KEEP_FILE_MS = 60_000; // No event says when the browser has finished saving it.

/** @param {Run} run @param {string | undefined} participantId Whose, in a group. @param {AbortSignal} signal */
export async function downloadRanking(run, participantId, signal) {
  const request = { runId: run.id, participantId };
  const pages = await allPages("ExportRanking", request, signal).catch((error) => {
    if (!(error instanceof Refusal && error.code === "aborted")) throw error;
    throw new Error("the ranking changed meanwhile; download it when the search pauses");
  });
  saveCsv(pages, `${run.name}.csv`);
}

/** @param {Run} run @param {AbortSignal} signal */
export async function downloadEvaluations(run, signal) {
  const pages = await allPages("ExportEvaluations", { runId: run.id }, signal);
  saveCsv(pages, `${run.name}-evaluations.csv`);
}

/** @param {Run} run @param {AbortSignal} signal */
export async function downloadEvaluationsWorkbook(run, signal) {
  const request = { runId: run.id, workbook: true };
  const { workbook = "" } = await call("ExportEvaluations", request, signal);
  saveBase64(workbook, `${run.name}-evaluations.xlsx`);
}

/** @param {{csv?: string}[]} pages @param {string} name */
function saveCsv(pages, name) {
  const parts = pages.map((page) => page.csv ?? "");
  save(new Blob(parts, { type: "text/csv" }), name);
}

/** JSON carries a file's bytes in this form. @param {string} content @param {string} name */
export function saveBase64(content, name) {
  const bytes = Uint8Array.from(atob(content), (character) => character.charCodeAt(0));
  save(new Blob([bytes], { type: "application/octet-stream" }), name);
}

/** @param {Blob} file @param {string} name */
function save(file, name) {
  const href = URL.createObjectURL(file);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}
