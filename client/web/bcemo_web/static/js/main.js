// Shows the view that the address names.

import { addressOf, readAddress } from "./address.js";
import { call } from "./api/calls.js";
import { redraw } from "./ui/dom.js";
import { closeDialogs } from "./ui/overlays.js";
import { ignoreRepeats } from "./ui/repeats.js";
import { errorView } from "./views/error.js";
import { homeView } from "./views/home/home.js";
import { showConnection } from "./views/offline.js";
import { runView } from "./views/run/run.js";

const view = /** @type {HTMLElement} */ (document.getElementById("view"));
// Aborting it cancels the requests and listeners of the view that is shown.
let currentView = new AbortController();

async function navigate() {
  currentView.abort();
  closeDialogs();
  const controller = new AbortController();
  currentView = controller;
  const { signal } = controller;
  const runId = readAddress();
  document.title = "bcemo";
  redraw(view);

  const fail = (/** @type {unknown} */ error) => {
    if (signal.aborted) return;
    controller.abort();
    closeDialogs();
    redraw(view, errorView(error, navigate));
  };
  try {
    const access = await call("GetAccess", {}, signal);
    if (!runId && access.runId) location.replace(addressOf(access.runId));
    else redraw(view, runId ? runView(runId, access, signal, fail) : await homeView(signal));
  } catch (error) {
    fail(error);
  }
}

showConnection(/** @type {HTMLElement} */ (document.getElementById("offline")));
ignoreRepeats();
addEventListener("hashchange", navigate);
navigate();
