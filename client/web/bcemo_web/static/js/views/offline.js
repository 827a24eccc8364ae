// Tells the person when the server is away, and what has become of their changes.

import { connection } from "../api/connection.js";
import { redraw } from "../ui/dom.js";
import { listed } from "../ui/format.js";
import { lastingToast } from "../ui/overlays.js";

/** @param {HTMLElement} banner */
export function showConnection(banner) {
  connection.addEventListener("change", () => {
    document.body.classList.toggle("offline", connection.isOffline);
    redraw(banner, connection.isOffline && offlineText());
  });
  connection.addEventListener("abandon", (event) => {
    const name = /** @type {CustomEvent<string>} */ (event).detail;
    lastingToast(
      `The server did not confirm ${name}, and the page has stopped trying. Check whether it took effect.`,
    );
  });
  addEventListener("beforeunload", (event) => {
    if (connection.unconfirmed.length) event.preventDefault();
  });
}

function offlineText() {
  const waiting = listed(connection.unconfirmed);
  return [
    "The server is away or busy, and this page keeps trying. ",
    waiting ? `Keep it open until it has confirmed ${waiting}.` : "Your answers are safe.",
  ];
}
