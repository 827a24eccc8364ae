// The open question, and every way to answer it.

import { button, h, redraw } from "../../ui/dom.js";
import { optionName } from "../../ui/format.js";
import { toastError } from "../../ui/overlays.js";
import { failureNotice } from "../evaluations/status.js";
import { caption, comparison } from "../results/comparison.js";
import { confirmFinish } from "../run/progress.js";
import { latestAnswer, takeBack } from "./history.js";

/** @import { Query, Solution } from "../../api/messages.js" */
/** @import { Session, State } from "../../api/session.js" */

const DEBOUNCE_MS = 400; // A second press of the same key within this time is ignored.
const DIGIT_KEYS = 9; // Only the first options have a key, 1 to 9.
const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
/** @type {Record<string, string>} */
const ORDINAL_SUFFIXES = { one: "st", two: "nd", few: "rd", other: "th" };
const ordinal = (/** @type {number} */ place) =>
  `${place}${ORDINAL_SUFFIXES[ORDINALS.select(place)]}`;

/**
 * Gives the function that shows a state's question in `stage`, if it has one.
 * @param {HTMLElement} stage
 * @param {Session} session
 */
export function questionPanel(stage, session) {
  /** @type {State} */
  let state;
  /** @type {Solution["id"][][] | null} While the person ranks: the order so far. */
  let order = null;
  let isTying = false;
  let last = { key: "", timeStamp: 0 };
  /** @type {Map<string, () => unknown>} */
  const shortcuts = new Map();

  /**
   * A button with a keyboard shortcut.
   * @param {string} label
   * @param {string} key As KeyboardEvent names it, or empty.
   * @param {() => unknown} action
   * @param {import("../../ui/dom.js").Attributes} [more]
   */
  function control(label, key, action, more = {}) {
    const unlessBusy = () => stage.closest("[aria-busy=true]") || action();
    if (key && !more.disabled) shortcuts.set(key.toLowerCase(), unlessBusy);
    const hint = key !== "" && h("kbd", { "aria-hidden": true }, key === "Escape" ? "Esc" : key);
    const attributes = { "data-key": key || label, "aria-keyshortcuts": key || null, ...more };
    return button([label, hint], unlessBusy, attributes);
  }

  /** @param {Query} query @param {Solution["id"][][]} tiers */
  function send(query, tiers) {
    const topRanking = { tiers: tiers.map((solutionIds) => ({ solutionIds })) };
    return session.answer({ topRanking }, query.id).catch(toastError);
  }

  /** @param {Solution["id"][][] | null} tiers */
  function setOrder(tiers, tying = false) {
    const hadFocus = stage.contains(document.activeElement);
    [order, isTying] = [tiers, tying];
    draw();
    if (hadFocus && !stage.contains(document.activeElement))
      focus(tiers ? `${state.query?.id} option 0` : "R");
  }

  /** @param {string} key */
  function focus(key) {
    /** @type {HTMLElement | null} */ (stage.querySelector(`[data-key="${key}"]`))?.focus();
  }

  /** @param {Query} query @param {Solution} solution @param {number} i */
  function optionAction(query, solution, i) {
    const [key, name, tiers] = [
      i < DIGIT_KEYS ? String(i + 1) : "",
      optionName(solution, i),
      order,
    ];
    const keyed = { "data-key": `${query.id} option ${i}` };
    if (!tiers) {
      const more = { ...keyed, class: "primary", "aria-label": `Choose ${name}` };
      return control("Choose", key, () => send(query, [[solution.id]]), more);
    }
    const place = tiers.findIndex((tier) => tier.includes(solution.id)) + 1;
    if (place) {
      const others = tiers.map((tier) => tier.filter((id) => id !== solution.id));
      const more = {
        ...keyed,
        class: "primary",
        "aria-label": `${name} is ${ordinal(place)}; clear`,
      };
      return control(
        ordinal(place),
        key,
        () => setOrder(others.filter((tier) => tier.length)),
        more,
      );
    }
    const next = isTying
      ? [...tiers.slice(0, -1), [...tiers[tiers.length - 1], solution.id]]
      : [...tiers, [solution.id]];
    const label = `${isTying ? "Also" : "Put"} ${ordinal(next.length)}`;
    return control(label, key, () => setOrder(next), {
      ...keyed,
      "aria-label": `${label}: ${name}`,
    });
  }

  /** @param {Query} query */
  function otherActions(query) {
    const [tiers, all] = [order, query.solutions.map(({ id }) => id)];
    if (tiers) {
      const disabled = !tiers.length;
      return [
        control("Tie with the last", "=", () => setOrder(tiers, !isTying), {
          disabled,
          "aria-pressed": String(isTying),
        }),
        control("Cancel", "Escape", () => setOrder(null)),
        control("Send ranking", "Enter", () => send(query, tiers), { class: "primary", disabled }),
      ];
    }
    const latest = latestAnswer(state);
    const quiet = { class: "quiet" };
    // Each question has buttons of its own, so that no press or focus carries over to the next.
    const once = (/** @type {string} */ key) => ({ "data-key": `${query.id} ${key}` });
    return [
      all.length > 2 && control("Rank them", "R", () => setOrder([])),
      control("About equal", "E", () => send(query, [all]), once("E")),
      control(
        "Can't say",
        "S",
        () => session.answer({ skip: {} }, query.id).catch(toastError),
        once("S"),
      ),
      h("span", { class: "spacer" }),
      control("Undo", "U", () => latest && takeBack(latest, session), {
        ...quiet,
        ...once("U"),
        disabled: !latest,
      }),
      control("Finish now", "F", () => confirmFinish(state, session), quiet),
    ];
  }

  function draw() {
    const { query, run, ranges } = state;
    shortcuts.clear();
    if (!query) return;
    const options = query.solutions.map((solution, i) => ({
      solution,
      heading: [
        h("span", { class: "badge", "aria-hidden": true }, i + 1),
        caption(solution, optionName(solution, i)),
      ],
      action: optionAction(query, solution, i),
      isMarked: order?.flat().includes(solution.id),
    }));
    const most = run.spentQueryCount + run.remainingQueryCount;
    const number = `Question ${run.spentQueryCount + 1} of at most ${most}`;
    if (announcer.textContent !== number) announcer.textContent = number;
    redraw(
      stage,
      h("p", { class: "eyebrow" }, number),
      h("h2", {}, order ? "Put them in order, best first" : "Which do you prefer?"),
      h(
        "p",
        { class: "soft" },
        order
          ? "Any that you leave out count as worse than those you place."
          : "A longer bar is nearer to the best that can be reached.",
      ),
      failureNotice(run),
      // The next question often comes at once and looks like the last, so an animation marks it.
      h("div", { class: "arriving", "data-key": query.id }, comparison(options, run, ranges)),
      h("div", { class: "actions" }, otherActions(query)),
    );
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const activatesElement =
      event.key === "Enter" &&
      event.target instanceof HTMLElement &&
      event.target.matches("a, button, summary");
    const isShortcut = !(
      event.repeat ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      activatesElement
    );
    const action = shortcuts.get(event.key.toLowerCase());
    if (!action || !isShortcut || event.defaultPrevented || document.querySelector("dialog"))
      return;
    event.preventDefault();
    // An accidental double press would answer the next question before it has been seen.
    const isDouble = event.key === last.key && event.timeStamp - last.timeStamp < DEBOUNCE_MS;
    last = order ? { key: "", timeStamp: 0 } : event;
    if (isDouble && !order) return;
    action();
    if (order && event.key !== "Enter") focus("Enter"); // Otherwise Enter would press another button.
  }

  const announcer = h("p", { class: "unseen", "aria-live": "polite" });
  stage.after(announcer);
  document.addEventListener("keydown", onKey, { signal: session.signal });

  return (/** @type {State} */ next) => {
    const isNew = next.query?.id !== state?.query?.id;
    state = next;
    if (isNew) [order, isTying] = [null, false];
    draw();
  };
}
