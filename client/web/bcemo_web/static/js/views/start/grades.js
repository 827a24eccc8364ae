// A list of words to put in order: by dragging with a mouse or a finger, by buttons, or by arrow keys.

import { button, h, redraw } from "../../ui/dom.js";
import { counted } from "../../ui/format.js";
import { wordsOf } from "./marks.js";

/** @import { Mark } from "./marks.js" */

/** @type {Record<string, number>} How far each key moves a word. */
const KEY_STEPS = { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity };

/** @param {Api.Column} column @param {Mark} mark @param {() => void} onChange */
export function gradeList(column, mark, onChange) {
  const counts = new Map(column.words?.map(({ text, count }) => [text, count ?? 0]));
  const status = h("p", { class: "unseen", role: "status" });
  let dragged = "";
  const list = h("ol", {
    "aria-label": `The grades of ${column.name}, the best first`,
    "data-repeats": true,
    onpointermove: (/** @type {PointerEvent} */ { clientY }) => {
      const { top, height } = list.getBoundingClientRect();
      if (dragged) move(dragged, Math.floor(((clientY - top) / height) * counts.size));
    },
    onlostpointercapture: (/** @type {PointerEvent} */ { target }) => {
      if (target === list) dragged = "";
      draw();
    },
  });

  /** @param {string[]} order @param {string} news */
  function arrange(order, news) {
    mark.order = order;
    status.textContent = news;
    draw();
    onChange();
  }

  /** @param {string} word @param {number} wanted */
  function move(word, wanted) {
    const order = wordsOf(column, mark);
    const [from, to] = [order.indexOf(word), Math.max(0, Math.min(order.length - 1, wanted))];
    const news = `${word} is now number ${to + 1} of ${order.length}`;
    if (from !== to) arrange(order.toSpliced(from, 1).toSpliced(to, 0, word), news);
  }

  /** @param {string} word @param {PointerEvent} event */
  function grab(word, event) {
    const isGrip = /** @type {Element} */ (event.target).closest(".grip");
    // Elsewhere a finger scrolls the page.
    const isMouse = event.pointerType === "mouse" && !event.button;
    if (!isGrip && (!isMouse || event.target instanceof HTMLButtonElement)) return;
    dragged = word;
    list.setPointerCapture(event.pointerId); // The word's own element would lose it when it moves.
    draw();
  }

  /** @param {string} word @param {number} place */
  function entry(word, place) {
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      if (!(event.key in KEY_STEPS)) return;
      event.preventDefault();
      move(word, place + KEY_STEPS[event.key]);
    };
    /** @param {string} sign @param {string} way @param {number} to */
    const step = (sign, way, to) =>
      button(sign, () => move(word, to), {
        class: "quiet",
        "aria-label": `Move ${word} ${way}`,
        "aria-disabled": (to < 0 || to === counts.size) && "true",
      });
    const end = place === 0 ? "best" : place === counts.size - 1 && "worst";
    return h(
      "li",
      {
        "data-key": word,
        class: word === dragged && "dragged",
        onkeydown,
        onpointerdown: (/** @type {PointerEvent} */ event) => grab(word, event),
      },
      h("span", { class: "grip", "aria-hidden": true }, "≡"),
      h("span", { class: "grade" }, word, end && h("span", { class: "tag" }, end)),
      h("span", { class: "soft" }, counted(counts.get(word) ?? 0, "row")),
      step("↑", "up", place - 1),
      step("↓", "down", place + 1),
    );
  }

  const draw = () => redraw(list, wordsOf(column, mark).map(entry));
  const reverse = () => arrange(wordsOf(column, mark).reverse(), "The order is reversed");
  draw();
  return h(
    "div",
    { class: "grades" },
    h(
      "p",
      { class: "soft" },
      "Drag into order, the best on top. ",
      button("Reverse", reverse, {
        class: "link",
        "aria-label": `Reverse the grades of ${column.name}`,
      }),
    ),
    list,
    status,
  );
}
