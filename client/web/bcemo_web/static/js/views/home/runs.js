// The list of runs, which can be searched. It is as it was left when the person comes back to it.

import { addressOf } from "../../address.js";
import { call } from "../../api/calls.js";
import { readRun } from "../../api/messages.js";
import { button, h, redraw } from "../../ui/dom.js";
import { count, counted, DATE_AND_TIME, sentence } from "../../ui/format.js";
import { deleteDialog, renameDialog } from "../run/managing.js";

/** @import { Run } from "../../api/messages.js" */

const RUNS_PER_PAGE = 20;
const LONGEST_SEARCH = 200; // Characters, as in a run's name.
/** @type {Record<Run["state"], string>} */
const STATE_LABELS = {
  searching: "In progress",
  asking: "Question waiting",
  evaluating: "Evaluating",
  finished: "Finished",
};

const place = { search: "", count: RUNS_PER_PAGE, scrollY: 0 };

/** @param {AbortSignal} signal */
export function runList(signal) {
  const results = h("div");
  /** @type {Run[] | null} */
  let runs = null;
  let [pageToken, trouble] = ["", ""];
  let loading = new AbortController();

  /** Loads up to `place.count` runs, in place of any load under way. @param {boolean} goesOn */
  async function load(goesOn = false) {
    loading.abort();
    loading = new AbortController();
    const life = AbortSignal.any([signal, loading.signal]);
    let [found, next] = goesOn ? [runs ?? [], pageToken] : [[], ""];
    try {
      do {
        const pageSize = Math.max(place.count - found.length, 1);
        const page = await call(
          "ListRuns",
          { search: place.search, pageSize, pageToken: next },
          life,
        );
        [found, next] = [[...found, ...(page.runs ?? []).map(readRun)], page.nextPageToken ?? ""];
      } while (next && found.length < place.count);
      [runs, pageToken, trouble] = [found, next, ""];
    } catch (error) {
      if (life.aborted) return;
      trouble = sentence(error);
    }
    draw();
  }

  function showOlder() {
    place.count = (runs?.length ?? 0) + RUNS_PER_PAGE;
    load(true);
  }

  function draw() {
    const none = place.search.trim() ? "No run has such a name or label." : "There are none yet.";
    const note = runs ? !runs.length && none : !trouble && "Loading…";
    redraw(
      results,
      note && h("p", { class: "soft", role: "status" }, note),
      trouble !== "" && h("p", { class: "trouble", role: "alert" }, trouble),
      trouble !== "" && button("Try again", () => load()),
      h(
        "ul",
        { class: "runs" },
        runs?.map((run) => entry(run, () => load())),
      ),
      pageToken !== "" && button("Show older runs", showOlder),
    );
  }

  const search = h("input", {
    type: "search",
    value: place.search,
    maxlength: LONGEST_SEARCH,
    placeholder: "Search by name or label",
    "aria-label": "Search your runs",
    oninput() {
      Object.assign(place, { search: search.value, count: RUNS_PER_PAGE });
      load();
    },
  });
  draw();
  load().then(() => signal.aborted || scrollY || scrollTo(0, place.scrollY));
  signal.addEventListener("abort", () => {
    if (runs) place.scrollY = scrollY;
  });
  return h(
    "section",
    { class: "card", "aria-label": "Your runs" },
    h(
      "div",
      { class: "list-heading" },
      h("h2", {}, "Your runs"),
      h("div", { class: "field" }, search),
    ),
    results,
  );
}

/** No question waits for a group's owner. @param {Run} run */
const stateLabel = ({ group, state }) =>
  group && state === "asking" ? "Open" : STATE_LABELS[state];

/** @param {Run} run @param {() => void} reload */
function entry(run, reload) {
  const started = DATE_AND_TIME.format(run.createTime);
  /** @param {string} label @param {typeof renameDialog} open */
  const action = (label, open) =>
    button(label, () => open(run, reload), {
      class: "quiet",
      "aria-label": `${label} ${run.name}`,
      "data-key": `${label} ${run.id}`,
    });
  return h(
    "li",
    { "data-key": run.id },
    h(
      "a",
      { href: addressOf(run.id) },
      h("strong", {}, run.name),
      h("span", { class: "soft" }, `Started ${started} · ${counted(run.answerCount, "answer")}`),
      run.group && h("span", { class: "soft" }, run.wording.questions ?? ""),
      run.labels.length > 0 && h("span", { class: "soft" }, run.labels.join(" · ")),
    ),
    run.group && h("span", { class: "tag group" }, `Group of ${count(run.group.size)}`),
    h("span", { class: `tag ${run.state}` }, stateLabel(run)),
    action("Rename", renameDialog),
    action("Delete", deleteDialog),
  );
}
