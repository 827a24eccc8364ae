// Shows the view that the address names.

import { addressOf, readAddress } from "./address.js";
import { call, connection } from "./api.js";
import { redraw } from "./dom.js";
import { closeDialogs } from "./overlays.js";
import { homeView } from "./views/home.js";
import { runView } from "./views/run.js";
import { troubleView } from "./views/trouble.js";

const view = /** @type {HTMLElement} */ (document.getElementById("view"));
let leaving = new AbortController();

async function navigate() {
  leaving.abort();
  closeDialogs();
  const left = new AbortController();
  leaving = left;
  const { signal } = left;
  const runId = readAddress();
  document.title = "bcemo";
  redraw(view);

  const fail = (/** @type {unknown} */ error) => {
    if (signal.aborted) return;
    left.abort();
    closeDialogs();
    redraw(view, troubleView(error, navigate));
  };
  try {
    const access = await call("GetAccess", {}, signal);
    if (!runId && access.runId) location.replace(addressOf(access.runId));
    else redraw(view, runId ? runView(runId, access, signal, fail) : await homeView(signal));
  } catch (error) {
    fail(error);
  }
}

connection.addEventListener("change", () => {
  document.getElementById("offline")?.toggleAttribute("hidden", !connection.isLost);
});
addEventListener("hashchange", navigate);
navigate();
