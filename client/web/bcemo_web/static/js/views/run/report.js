// Offers the report, which the server writes, as a file to keep.

import { call } from "../../api/calls.js";
import { button, h } from "../../ui/dom.js";
import { dialog, toastError } from "../../ui/overlays.js";
import { saveBase64 } from "./download.js";

/** @import { Run } from "../../api/messages.js" */

const FORMATS = /** @type {const} */ ({ html: "REPORT_FORMAT_HTML", xlsx: "REPORT_FORMAT_XLSX" });

/** @param {Run} run @param {string} [participantId] Whose, in a group. */
export function reportDialog(run, participantId) {
  const isOwners = run.isWholeGroup && !participantId;
  dialog("Report", (close, signal) => {
    /** @param {keyof typeof FORMATS} kind */
    const download = (kind) =>
      call("GetReport", { runId: run.id, participantId, format: FORMATS[kind] }, signal).then(
        ({ file = "" }) => {
          saveBase64(file, `${run.name} report.${kind}`);
          close();
        },
        toastError,
      );
    return [
      h(
        "p",
        {},
        "It explains the result to someone who was not there: the choice, why it beat the others, ",
        "what would change it, what was ruled out, and ",
        isOwners
          ? "by name, what it costs each participant and what matters to them. "
          : "the answers given. ",
        "It is one file, which opens in any browser and prints well.",
      ),
      run.state !== "finished" &&
        h("p", { class: "soft" }, "The run has not finished, so it will be marked as interim."),
      h(
        "div",
        { class: "actions end" },
        button("As a workbook", () => download("xlsx")),
        button("Download the report", () => download("html"), { class: "primary" }),
      ),
    ];
  });
}
