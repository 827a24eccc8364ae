// The limits that bind a group, and whose they are.

import { call } from "../../api/calls.js";
import { hasLimit } from "../../api/messages.js";
import { button, h } from "../../ui/dom.js";
import { limitText } from "../../ui/format.js";
import { formDialog } from "../../ui/overlays.js";

/** @import { Overview, StatedLimit } from "../../api/groups.js" */
/** @import { Limit, Run } from "../../api/messages.js" */
/** @import { Session } from "../../api/session.js" */

/** Such as "rent at most 900 EUR". @param {{objective: string, limit: Limit}} stated @param {Run} run */
export function statedText({ objective, limit }, run) {
  const limited = run.objectives.find(({ name }) => name === objective);
  return limited ? `${objective} ${limitText(limit, limited)}` : objective;
}

/** @param {Run} run @param {Overview} overview @param {Session} session */
export function limitList(run, { limits }, session) {
  const entries = limits.map((stated) => {
    const [text, whose] = [statedText(stated, run), stated.holder?.name ?? "you"];
    return h(
      "li",
      { "data-key": `${text} ${stated.holder?.id}` },
      h("p", {}, h("strong", {}, text), h("span", { class: "soft" }, `Set by ${whose}`)),
      button("Lift", () => liftDialog(stated, text, session), {
        class: "quiet",
        "aria-label": `Lift ${text}`,
      }),
    );
  });
  return h("ul", { class: "links" }, entries);
}

/** @param {StatedLimit} stated @param {string} text @param {Session} session */
function liftDialog({ objective, limit, holder }, text, session) {
  const said = holder
    ? `${holder.name} asked for ${text}. They are not told, and can set it again while the run is open.`
    : `You asked for ${text}.`;
  formDialog("Lift this limit?", h("p", {}, said), "Lift it", async (signal) => {
    // Their other limits are read now, since an update replaces them all.
    const participantId = holder?.id;
    const { run } = await call("GetRun", { runId: session.runId, participantId }, signal);
    const side = limit.lower === undefined ? "upper" : "lower";
    const items = (run?.group?.ownLimits?.items ?? [])
      .map((item) => (item.objective === objective ? { ...item, [side]: undefined } : item))
      .filter((item) => hasLimit({ limit: item }));
    await session.update({ participantId, limits: { items } }, signal);
  });
}
