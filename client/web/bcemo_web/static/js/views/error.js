// The error or sign-in form that replaces a view which has failed.

import { setToken, storedToken, token } from "../address.js";
import { Refusal } from "../api/calls.js";
import { isFramed } from "../frame.js";
import { button, h } from "../ui/dom.js";
import { sentence } from "../ui/format.js";

/** @param {unknown} error @param {() => void} retry @param {Node | null} wayIn One that needs no token. */
export function errorView(error, retry, wayIn) {
  const code = error instanceof Refusal ? error.code : "";
  if (isFramed && ["unauthenticated", "permission_denied"].includes(code)) return frameEndedView();
  if (code === "unauthenticated" || code === "permission_denied") return signIn(retry, wayIn);
  const isGone = code === "not_found";
  if (error instanceof Refusal && error.hasReason("PARTICIPANT_NOT_FOUND")) {
    const text = "The run's owner has removed this participant, with their answers.";
    return h(
      "section",
      { class: "card alone" },
      h("h1", {}, "This link no longer works"),
      h("p", {}, text),
    );
  }
  return h(
    "section",
    { class: "card alone" },
    h("h1", {}, isGone ? "This run is not here" : "Something went wrong"),
    h("p", {}, isGone ? "It has been deleted, or it is someone else's." : sentence(error)),
    isGone
      ? h("a", { class: "button primary", href: "#" }, "Go to your runs")
      : button("Try again", retry, { class: "primary" }),
  );
}

/** For a server that has ended with its command. @param {string} runId @param {() => void} retry */
export function endedView(runId, retry) {
  if (isFramed) return frameEndedView();
  const command = /^\w+$/.test(runId) ? `bcemo resume ${runId} --web` : "bcemo web";
  return h(
    "section",
    { class: "card alone" },
    h("h1", {}, "The command behind this page has ended"),
    h("p", {}, "Your answers are saved. To go on, run this, which opens a new tab:"),
    h("p", {}, h("code", { class: "command" }, command)),
    h(
      "p",
      { class: "soft" },
      "If it is still running, ",
      button("try again", retry, { class: "link" }),
      ".",
    ),
  );
}

/** @param {() => void} retry @param {Node | null} wayIn */
function signIn(retry, wayIn) {
  const input = h("input", { type: "password", required: true, autocomplete: "off" });
  const hasBoth = storedToken("link") !== "" && storedToken("own") !== "";
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    setToken("own", "");
    setToken("link", input.value); // It becomes the person's own if it proves to be an owner's.
    retry();
  };
  return h(
    "form",
    { class: "card alone", onsubmit },
    h("h1", {}, token() ? "This link or token does not work" : "Open your link, or sign in"),
    h(
      "p",
      {},
      token()
        ? "It may have expired or been withdrawn. Ask whoever sent it for a new one. If you started the server yourself, open the link that it printed last."
        : "Open the whole link that you were sent, or that the bcemo command printed. Or enter your token.",
    ),
    wayIn,
    h("label", { class: "field" }, "Token", input),
    h(
      "div",
      { class: "actions" },
      h("button", { class: !wayIn && "primary" }, "Sign in"),
      hasBoth && h("a", { class: "button", href: "#" }, "Go to your runs"),
    ),
  );
}

function frameEndedView() {
  return h(
    "section",
    { class: "card alone" },
    h("h1", {}, "This view has ended"),
    h("p", {}, "Your answers are saved. Run the notebook's cell again to go on."),
  );
}
