// The list of runs.

import { addressOf } from "../../address.js";
import { call } from "../../api/calls.js";
import { readRun } from "../../api/messages.js";
import { button, h, redraw } from "../../ui/dom.js";
import { counted, DATE_AND_TIME } from "../../ui/format.js";
import { formDialog, toastError } from "../../ui/overlays.js";
import { startView } from "./start.js";

/** @import { Run } from "../../api/messages.js" */

const RUNS_PER_PAGE = 20;
const STATE_LABELS = {
  searching: "In progress",
  asking: "Question waiting",
  evaluating: "Evaluating",
  finished: "Finished",
};

/** @param {AbortSignal} signal */
export async function homeView(signal) {
  const section = h("section", { class: "card", "aria-label": "Your runs" });
  /** @type {Run[]} */
  let runs = [];
  let pageToken = "";

  async function loadMore() {
    const page = await call("ListRuns", { pageSize: RUNS_PER_PAGE, pageToken }, signal);
    runs.push(...(page.runs ?? []).map(readRun));
    pageToken = page.nextPageToken ?? "";
    draw();
  }

  /** @param {Run} run */
  function remove(run) {
    const warning = `“${run.name}” and its ${counted(run.answerCount, "answer")} will be gone for good.`;
    formDialog("Delete this run?", h("p", {}, warning), "Delete", async (signal) => {
      await call("DeleteRun", { runId: run.id }, signal).catch((error) => {
        if (error.code !== "not_found") throw error;
      });
      runs = runs.filter((other) => other !== run);
      draw();
    });
  }

  function draw() {
    redraw(
      section,
      h("h2", {}, "Your runs"),
      !runs.length && !pageToken && h("p", { class: "soft" }, "There are none yet."),
      h(
        "ul",
        { class: "runs" },
        runs.map((run) => entry(run, () => remove(run))),
      ),
      pageToken !== "" && button("Show older runs", () => loadMore().catch(toastError)),
    );
  }

  await loadMore();
  return h(
    "div",
    { class: "home" },
    h("h1", {}, "Find the option you like best"),
    h(
      "p",
      { class: "lead" },
      "When goals pull against each other, there is no single best. Compare a few options, and " +
        "bcemo learns what you value and searches there.",
    ),
    startView(signal),
    section,
  );
}

/** @param {Run} run @param {() => void} remove */
function entry(run, remove) {
  return h(
    "li",
    {},
    h(
      "a",
      { href: addressOf(run.id) },
      h("strong", {}, run.name),
      h(
        "span",
        { class: "soft" },
        `${counted(run.answerCount, "answer")} · ${DATE_AND_TIME.format(run.updateTime)}`,
      ),
    ),
    h("span", { class: `tag ${run.state}` }, STATE_LABELS[run.state]),
    button("Delete", remove, {
      class: "quiet",
      "aria-label": `Delete ${run.name}`,
      "data-key": run.id,
    }),
  );
}
