// Renaming and deleting a run.

import { call, requestId } from "../../api/calls.js";
import { h } from "../../ui/dom.js";
import { counted } from "../../ui/format.js";
import { formDialog } from "../../ui/overlays.js";

/** @import { Run } from "../../api/messages.js" */

export const LONGEST_NAME = 200; // Characters. The server takes no more.

// `onSent` is called even after Cancel, since the change may have reached the server before it.

/** @param {Run} run @param {() => void} [onSent] */
export function renameDialog({ id: runId, name }, onSent) {
  const input = h("input", { value: name, required: true, maxlength: LONGEST_NAME });
  formDialog(
    "Rename this run",
    h("label", { class: "field" }, "Name", input),
    "Rename",
    (signal) => {
      const request = { runId, displayName: input.value.trim(), requestId: requestId() };
      return call("UpdateRun", request, signal).finally(onSent);
    },
  );
  input.select();
}

/** @param {Run} run @param {() => void} [onSent] */
export function deleteDialog({ id: runId, name, answerCount }, onSent) {
  const warning = `“${name}” and its ${counted(answerCount, "answer")} will be gone for good.`;
  formDialog("Delete this run?", h("p", {}, warning), "Delete", (signal) =>
    call("DeleteRun", { runId }, signal)
      .catch((error) => {
        if (error.code !== "not_found") throw error;
      })
      .finally(onSent),
  );
}
