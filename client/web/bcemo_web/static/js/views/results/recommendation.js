// The recommendation beside its runners-up.

import { button, h } from "../../ui/dom.js";
import { counted, localised, percent, points, solutionText } from "../../ui/format.js";
import { latestAnswer, takeBack } from "../answers/history.js";
import { volunteer } from "../answers/steering.js";
import { caption, comparison } from "./comparison.js";
import { picture } from "./pictures.js";
import { searchStatus } from "./search-status.js";

/** @import { Recommendation, Run } from "../../api/messages.js" */
/** @import { Viewer } from "../evaluations/status.js" */
/** @import { Session, State } from "../../api/session.js" */

/** @param {State} state @param {Viewer} viewer
 * @param {string} remark It follows the reason. @param {import("../../ui/dom.js").Leaf} [note] */
export function recommendationPanel(state, { session, isOwner }, remark, note) {
  const { run, recommendation, ranges } = state;
  if (!recommendation) return null;
  const { solutions, chances } = recommendation;
  const isFinal = run.state === "finished";
  const options = solutions.map((solution, i) => {
    const share = chances[i];
    const role = i
      ? "Runner-up"
      : h(
          "span",
          { class: "recommended" },
          "★ ",
          h("span", {}, run.memberName ? "Your favourite" : "Recommended"),
        );
    return {
      solution,
      isMarked: i === 0,
      heading: [
        solution.name !== "" && h("span", { class: "role" }, role),
        caption(solution, role),
        share !== undefined &&
          solutions.length > 1 &&
          h("span", { class: "soft" }, `${percent(share)} likely`),
      ],
      action:
        i > 0 &&
        run.takesAnswers &&
        button("I prefer this", () => volunteer([[solution], [solutions[0]]], session), {
          "aria-label": `I prefer ${solution.name || `runner-up ${i}`}`,
          "data-key": `prefer ${solution.id}`,
        }),
    };
  });
  const { source = "", reason } = recommendation.wording;
  const why = [reason, remark].filter(Boolean).join(" ");
  const hasChances = solutions.length > 1 && chances[0] !== undefined;
  const likelyTo = run.isWholeGroup ? "suit the group best" : "be your favourite";
  return [
    isFinal && h("p", { class: "eyebrow" }, "Finished"),
    h("h2", {}, title(run, solutions[0].value !== undefined)),
    h(
      "p",
      { class: "soft" },
      localised(source),
      hasChances && ` Each shows how likely it is to ${likelyTo} of these.`,
      run.failureCount > 0 && ` ${counted(run.failureCount, "evaluation")} failed.`,
    ),
    why !== "" && h("p", {}, why),
    note,
    searchStatus(run, session, isOwner),
    comparison(options, run, ranges),
    recommendation.shortlist.length > 0 && shortlist(recommendation, run),
    isFinal && run.takesAnswers && undoLast(state, session),
  ];
}

/** @param {Run} run @param {boolean} hasLearned */
function title({ state, isWholeGroup, memberName }, hasLearned) {
  if ((isWholeGroup || memberName) && !hasLearned) return "The most balanced";
  if (isWholeGroup)
    return state === "finished" ? "The group's choice" : "The group's choice so far";
  if (memberName) return state === "finished" ? "Your own favourite" : "Your favourite so far";
  return state === "finished" ? "Your recommendation" : "Best so far";
}

/** For the answer that ended the questions. @param {State} state @param {Session} session */
function undoLast(state, session) {
  const latest = latestAnswer(state);
  if (!latest?.wasAsked || state.run.wasStopped) return null;
  const undo = button("Undo the last answer", () => takeBack(latest, session), {
    class: "quiet",
    "data-key": `undo ${latest.id}`,
  });
  return h("div", { class: "actions end" }, undo);
}

/** @param {Recommendation} recommendation @param {Run} run */
function shortlist({ shortlist: entries, ranges }, run) {
  const items = entries.map(({ solution, chance }) => {
    const title = [
      solution.name,
      solution.score !== undefined && `score ${points(solution.score)}`,
      chance !== undefined && `${percent(chance)} likely to belong`,
    ];
    return h(
      "li",
      {},
      h("strong", {}, title.filter(Boolean).join(" · ")),
      h("span", { class: "soft" }, solutionText(solution, run, ranges)),
      picture(solution, run, solution.name || "this solution"),
    );
  });
  return [
    h("h3", {}, `${run.isWholeGroup ? "The" : "Your"} best ${entries.length}`),
    h("ol", { class: "shortlist" }, items),
  ];
}
