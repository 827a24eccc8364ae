// Saves the whole ranking as a CSV file, which the server writes.

import { allPages, Refusal } from "../../api/calls.js";
import { h } from "../../ui/dom.js";

/** @import { Run } from "../../api/messages.js" */

const KEEP_FILE_MS = 60_000; // No event says when the browser has finished saving it.

/** @param {Run} run @param {AbortSignal} signal */
export async function downloadRanking(run, signal) {
  const pages = await allPages("ExportRanking", { runId: run.id }, signal).catch((error) => {
    if (!(error instanceof Refusal && error.code === "aborted")) throw error;
    throw new Error("the ranking changed meanwhile; download it when the search pauses");
  });
  const parts = pages.map((page) => page.csv ?? "");
  save(new Blob(parts, { type: "text/csv" }), `${run.name}.csv`);
}

/** @param {Blob} file @param {string} name */
export function save(file, name) {
  const href = URL.createObjectURL(file);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}
