// The answers so far, with those that may be mistakes (slips) marked.

import { button, h, redraw } from "../../ui/dom.js";
import { knownObjectives, objectivesText, percent, solutionText } from "../../ui/format.js";
import { dialog, toast, toastError } from "../../ui/overlays.js";
import { caption, comparison } from "../results/comparison.js";

/** @import { Preference } from "../../api/messages.js" */
/** @import { Session, State } from "../../api/session.js" */

const SHOWN_AT_FIRST = 5;

/** @param {HTMLElement} panel @param {Session} session */
export function historyPanel(panel, session) {
  let showsAll = false;
  return function draw(/** @type {State} */ state) {
    const all = state.preferences.toReversed();
    if (!all.length) return redraw(panel);
    const shown = all.filter(
      ({ id }, i) => showsAll || i < SHOWN_AT_FIRST || state.recommendation?.slips.has(id),
    );
    const toggle = () => {
      showsAll = !showsAll;
      draw(state);
    };
    redraw(
      panel,
      h("p", { class: "eyebrow" }, "Your answers"),
      h(
        "ol",
        {},
        shown.map((preference) => entry(preference, state, session)),
      ),
      (showsAll || shown.length < all.length) &&
        button(showsAll ? "Show fewer" : `Show all ${all.length}`, toggle, {
          class: "link",
          "data-key": "all",
        }),
    );
  };
}

/** @param {Preference} preference @param {State} state @param {Session} session */
function entry(preference, state, session) {
  const slips = state.recommendation?.slips;
  const slipChance = slips?.get(preference.id);
  const tags = [
    slips?.has(preference.id) &&
      h(
        "span",
        { class: "tag slip" },
        `⚠ Possible slip${slipChance ? `, ${percent(slipChance)} likely` : ""}`,
      ),
    preference.retracted && h("span", { class: "tag" }, "Taken back"),
    preference.changedIds.length > 0 && h("span", { class: "tag" }, "Rows changed since"),
    !preference.wasAsked &&
      h("span", { class: "tag" }, preference.isInherited ? "From an earlier run" : "Volunteered"),
  ];
  return h(
    "li",
    { class: preference.retracted && "retracted", "data-key": `entry ${preference.id}` },
    button(
      [
        h("span", { class: "number" }, preference.number),
        h(
          "span",
          {},
          h("strong", {}, preference.summary),
          figures(preference, state).map((text) => h("span", { class: "soft" }, text)),
          tags,
        ),
      ],
      () => answerDialog(preference, state, session),
      { "data-key": preference.id },
    ),
  );
}

/** The values that the answer was about. Solutions that had no names are known by these alone.
 * @param {Preference} preference @param {State} state */
function figures({ answer, solutions, winner, wasAsked }, { run, ranges }) {
  const text = (/** @type {Preference["solutions"][0]} */ one) => solutionText(one, run, ranges);
  if (answer.aspiration)
    return [wishText((answer.aspiration.objectives ?? []).map(Number), run, ranges)];
  if (wasAsked || solutions.length !== 2 || solutions[0].name) {
    return winner === undefined ? [] : [text(solutions[winner])];
  }
  const [first, second] = winner ? solutions.toReversed() : solutions;
  const link = winner === undefined ? "and" : "over";
  return [text(first), `${link} ${text(second)}`];
}

/** @param {Preference} preference @param {State} state @param {Session} session */
export function answerDialog(preference, { run, ranges }, session) {
  const aspiration = preference.answer.aspiration?.objectives?.map(Number);
  const options = preference.solutions.map((solution, i) => ({
    solution,
    heading: [
      caption(solution, preference.optionNames[i]),
      preference.changedIds.includes(solution.id) && h("span", { class: "soft" }, "as it was then"),
    ],
    isMarked: i === preference.winner,
  }));
  dialog(
    `Answer ${preference.number}`,
    (close, signal) => [
      h("p", {}, preference.summary, aspiration && `: ${wishText(aspiration, run, ranges)}`, "."),
      options.length > 0 &&
        comparison(
          options,
          { ...run, objectives: knownObjectives(preference.solutions[0].objectives, run) },
          ranges,
        ),
      !preference.retracted &&
        run.takesAnswers &&
        h(
          "div",
          { class: "actions end" },
          button("Take this answer back", () => takeBack(preference, session, signal).then(close)),
        ),
    ],
    "wide",
  );
}

/** A wish leaves out what does not matter to it. @type {typeof objectivesText} */
const wishText = (values, run, ranges) =>
  objectivesText(values, { ...run, keepsGaps: false }, ranges);

/** @param {State} state */
export function latestAnswer({ preferences }) {
  return preferences.findLast(({ retracted }) => !retracted);
}

/** @param {Preference} preference @param {Session} session @param {AbortSignal} [signal] */
export function takeBack(preference, session, signal) {
  return session
    .retract(preference, signal)
    .then(() => toast(`Answer ${preference.number} was taken back.`), toastError);
}
