// Dialogs and toasts. They are outside the view's element, so redrawing the view keeps them.

import { button, h } from "./dom.js";
import { sentence } from "./format.js";

/** @import { Child } from "./dom.js" */
/** @typedef {(close: () => void, signal: AbortSignal) => Child} Content Closing the dialog aborts
 * `signal`. Give it to every call that the dialog makes, so that none outlives it. */

const TOAST_MS = 6000;
const READING_MS_PER_CHARACTER = 40; // Added, so that a long message stays long enough to read.
const toasts = /** @type {HTMLElement} */ (document.getElementById("toasts"));

/** @param {string} message */
export function toast(message) {
  toasts.querySelector(".toast:not(.lasting)")?.remove();
  const shown = raised(h("p", { class: "toast" }, message));
  setTimeout(() => shown.remove(), TOAST_MS + READING_MS_PER_CHARACTER * message.length);
}

/** For what must not be missed: it stays until the person dismisses it. @param {string} message */
export function lastingToast(message) {
  if ([...toasts.children].some((shown) => shown.firstChild?.textContent === message)) return;
  const dismiss = button("OK", () => shown.remove());
  const shown = raised(h("p", { class: "toast lasting" }, message, dismiss));
}

/** Opening the popover afresh puts it above any dialog. @param {HTMLElement} shown */
function raised(shown) {
  toasts.hidePopover();
  toasts.showPopover();
  return toasts.appendChild(shown);
}

/** Says what went wrong, unless the person has only left the view. @param {unknown} error */
export function toastError(error) {
  if (!(error instanceof DOMException && error.name === "AbortError")) toast(sentence(error));
}

/** @param {string} title @param {Content} content @param {string} [size] */
export function dialog(title, content, size = "") {
  const life = new AbortController();
  /** @type {() => void} */
  const close = () => {
    life.abort();
    shown.close();
    shown.remove();
  };
  const shown = h(
    "dialog",
    { class: size, "aria-label": title, oncancel: close, onclose: close },
    // The focus starts here unless there is a field, so that a stray Enter presses no button.
    h("h2", { tabindex: -1 }, title),
    h("p", { class: "notice while-offline" }, "The server is away. Close this to stop trying."),
    content(close, life.signal),
    button("×", close, { class: "quiet close", "aria-label": "Close" }),
  );
  document.body.append(shown);
  shown.showModal();
  /** @type {HTMLElement} */ (shown.querySelector("input") ?? shown.firstChild).focus();
}

/**
 * A dialog that stays open, with the reason, if `submit` fails.
 * @param {string} title
 * @param {Child} content
 * @param {string} label
 * @param {(signal: AbortSignal) => unknown} submit Cancelling aborts `signal`.
 * @param {Content} [otherActions]
 */
export function formDialog(title, content, label, submit, otherActions) {
  dialog(title, (close, signal) => {
    const errorText = h("p", { class: "trouble", role: "alert" });
    const send = h("button", { class: "primary" }, label);
    const onsubmit = async (/** @type {Event} */ event) => {
      event.preventDefault();
      send.disabled = true;
      try {
        await submit(signal);
        close();
      } catch (error) {
        errorText.textContent = sentence(error);
      }
      send.disabled = false;
    };
    const actions = [otherActions?.(close, signal), button("Cancel", close), send];
    return h(
      "form",
      { onsubmit },
      content,
      errorText,
      h("div", { class: "actions end" }, ...actions),
    );
  });
}

export function closeDialogs() {
  for (const open of document.querySelectorAll("dialog")) open.close();
}
