// Shows the view that the address names.

import { addressOf, readAddress, token } from "./address.js";
import { answerOtherTabs, enter, signOut } from "./api/access.js";
import { connection } from "./api/connection.js";
import { forgetSeat } from "./api/seats.js";
import { button, h, redraw } from "./ui/dom.js";
import { closeDialogs, toast } from "./ui/overlays.js";
import { ignoreRepeats } from "./ui/repeats.js";
import { endedView, errorView } from "./views/error.js";
import { isSeated, joinView, leaveSeatDialog, seatButton } from "./views/group/joining.js";
import { homeView } from "./views/home/home.js";
import { showConnection } from "./views/offline.js";
import { runView } from "./views/run/run.js";

const [view, account, banner] = ["view", "account", "offline"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);
// Aborting it cancels the requests and listeners of the view that is shown.
let currentView = new AbortController();
let isTemporary = false; // Whether the server ends for good with the command that started it.

/** Ends the view that is shown, and gives the next one's signal. */
function leave() {
  currentView.abort();
  currentView = new AbortController();
  closeDialogs();
  redraw(view);
  return currentView.signal;
}

async function navigate() {
  const signal = leave();
  const { runId, participantId, isJoining } = readAddress();
  document.title = "bcemo";
  redraw(account);
  view.replaceChildren(h("p", { class: "loading" }, "Loading…"));

  const fail = (/** @type {unknown} */ error) => {
    if (signal.aborted) return;
    leave();
    const isGone = ["unauthenticated", "not_found"].includes(Object(error).code);
    if (isGone && isSeated(runId, participantId)) forgetSeat(runId);
    view.replaceChildren(errorView(error, navigate, seatButton(runId, navigate)));
  };
  const onConnection = () => {
    if (!isTemporary || !connection.isUnreachable) return;
    leave();
    view.replaceChildren(endedView(runId, navigate));
  };
  connection.addEventListener("change", onConnection, { signal });
  try {
    const { access, isOwnLink } = await enter(runId, signal);
    isTemporary = access.temporary ?? false;
    redraw(account, accountControls(access, runId));
    if (isOwnLink) toast("This run is your own, so you stay signed in as its owner.");
    if (!runId && access.runId) location.replace(addressOf(access.runId));
    else if (!runId) view.replaceChildren(homeView(signal));
    else if (isJoining || access.role === "ROLE_INVITATION") {
      view.replaceChildren(joinView(runId, access, signal, navigate));
    } else {
      const whose = { runId, participantId: access.participantId || participantId || undefined };
      view.replaceChildren(runView(whose, access, signal, fail));
    }
  } catch (error) {
    fail(error);
  }
}

/** @param {Api.Reply<"GetAccess">} access @param {string} runId */
function accountControls({ role, temporary }, runId) {
  if (role === "ROLE_INVITATION") return [];
  const leaveAccount = () => {
    signOut();
    navigate();
  };
  const onPress = () =>
    isSeated(runId, "") ? leaveSeatDialog(runId, leaveAccount) : leaveAccount();
  return [
    role && h("span", { class: "tag" }, "Guest"),
    token() !== "" && !temporary && button("Sign out", onPress, { class: "quiet" }),
  ];
}

showConnection(banner);
ignoreRepeats();
answerOtherTabs(navigate);
history.scrollRestoration = "manual"; // The browser would try before the view has been drawn.
addEventListener("hashchange", navigate);
navigate();
