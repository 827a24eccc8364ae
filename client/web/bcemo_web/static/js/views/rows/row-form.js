// One row of a table: a new one, or one to correct or remove.

import { button, h } from "../../ui/dom.js";
import { GAP, titleOf } from "../../ui/format.js";
import { formDialog, toast } from "../../ui/overlays.js";
import { sendable, valueField } from "../../ui/value-field.js";
import { base64, shrunk } from "../start/files.js";

/** @import { Row, Run } from "../../api/messages.js" */
/** @import { Session } from "../../api/session.js" */

/**
 * @param {Row | undefined} row
 * @param {string[]} columns The table's other columns.
 * @param {Run} run
 * @param {Session} session
 * @param {() => void} onSent
 */
export function rowDialog(row, columns, run, session, onSent) {
  const name = textField("Name", row?.label);
  const values = run.objectives.map((o) =>
    valueField(o, titleOf(o), row?.objectives[o.index], GAP),
  );
  const others = columns.map((column) => textField(column, row?.attributes.get(column)));
  const picture = h("input", { type: "file", accept: "image/*" });
  const shown = values.map(({ read }) => read());

  /** Only what the person has changed, so that nothing else is rounded or set back. */
  async function changes() {
    const cells = values.map(({ read }) => read());
    const lacking = run.objectives.find(({ index }) => cells[index] === undefined);
    if (!row && lacking && !run.keepsGaps) throw new Error(`give a value for ${lacking.name}`);
    if (cells.every((cell) => cell === undefined)) throw new Error("give at least one value");
    const [file] = picture.files ?? [];
    const texts = others.filter(({ isChanged }) => isChanged());
    const shared = {
      label: name.isChanged() ? name.input.value.trim() : undefined,
      attributes: Object.fromEntries(texts.map(({ label, input }) => [label, input.value.trim()])),
      picture: file && { content: await base64(await shrunk(file)) },
    };
    if (!row) return { add: [{ ...shared, objectives: cells.map(sendable) }] };
    const changed = run.objectives.filter(({ index }) => cells[index] !== shown[index]);
    const objectives = Object.fromEntries(changed.map((o) => [o.name, sendable(cells[o.index])]));
    return { correct: [{ ...shared, id: row.id, objectives }] };
  }

  const fields = [name, ...values, ...others].map(({ element }) => element);
  formDialog(
    row ? `Edit ${row.name}` : "Add a row",
    [
      h("div", { class: "fields" }, fields),
      h(
        "label",
        { class: "field" },
        row ? "A new picture (optional)" : "Picture (optional)",
        picture,
      ),
    ],
    row ? "Save" : "Add",
    async (signal) => toast(await session.updateRows(await changes(), signal).finally(onSent)),
    (close) =>
      row &&
      button(
        "Remove",
        () => {
          close();
          removeDialog(row, session, onSent);
        },
        { class: "quiet" },
      ),
  );
}

/** @param {Row} row @param {Session} session @param {() => void} onSent */
function removeDialog({ id, name }, session, onSent) {
  const warning = `“${name}” will no longer be an option. What you said about it still counts.`;
  formDialog("Remove this row?", h("p", {}, warning), "Remove", async (signal) =>
    toast(await session.updateRows({ removeIds: [id] }, signal).finally(onSent)),
  );
}

/** @param {string} label */
function textField(label, value = "") {
  const input = h("input", { value, autocomplete: "off" });
  const shown = input.value; // A field drops line breaks.
  const element = h("label", { class: "field" }, label, input);
  return { label, input, element, isChanged: () => input.value !== shown };
}
