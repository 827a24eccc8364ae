// Brings a table up to date from its edited spreadsheet, once the person has seen what would change.

import { call } from "../../api/calls.js";
import { button, h, redraw } from "../../ui/dom.js";
import { count, counted, sentence } from "../../ui/format.js";
import { dialog, formDialog, toast } from "../../ui/overlays.js";
import { base64 } from "../start/files.js";

/** @import { Session } from "../../api/session.js" */

const TITLE = "Update from the spreadsheet";
const MOST_NAMED = 10; // Of each kind of change.

/** @param {Session} session @param {() => void} onSent */
export function syncButton(session, onSent) {
  return button(`${TITLE}…`, () => {
    const onchange = () => input.files?.length && preview(input.files[0], session, onSent);
    const input = h("input", {
      type: "file",
      accept: ".csv,.tsv,.txt,.xlsx,.xlsm,.xls,.ods",
      onchange,
    });
    input.click();
  });
}

/** @param {File} file @param {Session} session @param {() => void} onSent */
function preview(file, session, onSent) {
  dialog(TITLE, (close, signal) => {
    const status = h("div", { role: "status" }, `Reading ${file.name}…`);
    async function read() {
      const tableFile = { name: file.name, content: await base64(file) };
      const request = { runId: session.runId, tableFile, validateOnly: true };
      const reply = await call("UpdateRows", request, signal);
      close();
      formDialog(TITLE, changeList(reply), "Update", async (life) =>
        toast(await session.updateRows({ tableFile }, life).finally(onSent)),
      );
    }
    read().catch((error) => redraw(status, h("p", { class: "trouble" }, fault(error))));
    return status;
  });
}

/** Without the name of the request's field. @param {unknown} error */
const fault = (error) => sentence(sentence(error).replace(/^Table\S*: /, ""));

/** @param {Api.Reply<"UpdateRows">} reply */
function changeList({ changes = [], notes = [], ...reply }) {
  const kinds = /** @type {const} */ ([
    ["ROW_CHANGE_KIND_ADDED", "to add", reply.addedCount ?? 0],
    ["ROW_CHANGE_KIND_CORRECTED", "to correct", reply.correctedCount ?? 0],
    ["ROW_CHANGE_KIND_REMOVED", "to remove", reply.removedCount ?? 0],
  ]);
  const groups = kinds.map(([kind, verb, total]) => {
    const named = changes.filter((change) => change.kind === kind).slice(0, MOST_NAMED);
    const items = named.map(({ label, rowNumber, description, leftOut }) => {
      const remarks = [description, leftOut && "lacks a value"].filter(Boolean).join(", ");
      return h("li", {}, label || `Row ${rowNumber}`, " ", h("span", { class: "soft" }, remarks));
    });
    const more = total > named.length && h("li", {}, `and ${count(total - named.length)} more`);
    return (
      total > 0 &&
      h("div", {}, h("h3", {}, `${counted(total, "row")} ${verb}`), h("ul", {}, items, more))
    );
  });
  return [
    changes.length ? groups : h("p", {}, "No row has changed."),
    reply.recommendationChanged && h("p", {}, "Another row will then be the best."),
    notes.map((note) => h("p", { class: "notice" }, sentence(note))),
  ];
}
