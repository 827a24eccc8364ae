// The first screen.

import { h } from "../../ui/dom.js";
import { runList } from "./runs.js";
import { startView } from "./start.js";

/** @param {AbortSignal} signal */
export function homeView(signal) {
  return h(
    "div",
    { class: "home" },
    h("h1", {}, "Find the option you like best"),
    h(
      "p",
      { class: "lead" },
      "When goals pull against each other, there is no single best. Compare a few options, and " +
        "bcemo learns what you value and searches there.",
    ),
    startView(signal),
    runList(signal),
  );
}
