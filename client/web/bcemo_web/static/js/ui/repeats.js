// A double click or a double Enter is one action. Its second half would otherwise land on whatever
// the first has put there: the next question, or a button of a dialog.

const DOUBLE_PRESS_MS = 500; // The usual limit of a double click.

/** Applies to the whole page, apart from text fields and elements marked `data-repeats`. */
export function ignoreRepeats() {
  let last = { key: "", timeStamp: 0 };
  const forget = () => {
    last = { key: "", timeStamp: 0 };
  };

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const isQuick = event.key === last.key && event.timeStamp - last.timeStamp < DOUBLE_PRESS_MS;
    last = event;
    const acts =
      event.key === "Enter"
        ? !isWithin(event, "textarea")
        : event.key === " " && isWithin(event, "button");
    if (acts && (isQuick || event.repeat)) swallow(event);
  }

  /** @param {MouseEvent} event */
  function onClick(event) {
    if (event.detail > 1 && isWithin(event, "button, a")) swallow(event);
  }

  addEventListener("keydown", onKey, { capture: true });
  addEventListener("click", onClick, { capture: true });
  for (const type of ["input", "pointerdown"]) addEventListener(type, forget, { capture: true });
}

/** @param {Event} event @param {string} selector */
const isWithin = ({ target }, selector) =>
  target instanceof Element && target.closest(selector) !== null;

/** @param {Event} event */
function swallow(event) {
  if (isWithin(event, "[data-repeats]")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}
