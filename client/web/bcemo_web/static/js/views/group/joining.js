// What a group's shared link opens, and the way back to a seat that was taken there.

import { addressOf, setToken, token } from "../../address.js";
import { forgetSeat, join, storedSeat } from "../../api/seats.js";
import { button, h } from "../../ui/dom.js";
import { copyable } from "../../ui/fields.js";
import { sentence } from "../../ui/format.js";
import { formDialog } from "../../ui/overlays.js";
import { LONGEST_NAME } from "../run/managing.js";

/** @import { Seat } from "../../api/seats.js" */

/** @param {string} runId @param {Api.Reply<"GetAccess">} access @param {AbortSignal} signal @param {() => void} onSeated */
export function joinView(runId, access, signal, onSeated) {
  const back = seatButton(runId, onSeated);
  const input = h("input", { required: true, maxlength: LONGEST_NAME, autocomplete: "name" });
  const errorText = h("p", { class: "trouble", role: "alert" });
  const send = h("button", { class: !back && "primary" }, "Join");
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    [send.disabled, errorText.textContent] = [true, ""];
    try {
      if (!input.value.trim()) throw new Error("give your name");
      take(runId, await join(runId, input.value.trim(), signal), onSeated);
    } catch (error) {
      [send.disabled, errorText.textContent] = [false, sentence(error)];
    }
  };
  const welcome = [
    "You will compare a few options, and say which you prefer.",
    !access.open && " Only you and the run's owner see your name and your answers.",
  ];
  return h(
    "form",
    { class: "card alone joining", onsubmit },
    h("p", { class: "eyebrow" }, "You are invited to decide together"),
    h("h1", {}, access.runDisplayName || "A group's decision"),
    h("p", {}, back ? "You have joined from this browser before." : welcome),
    back,
    h(
      "label",
      { class: "field" },
      back ? "If you are someone else, your name" : "Your name",
      input,
    ),
    errorText,
    send,
  );
}

/** Null unless this browser has a seat in the run. @param {string} runId @param {() => void} onSeated */
export function seatButton(runId, onSeated) {
  const seat = storedSeat(runId);
  const goOn = () => seat && take(runId, seat, onSeated);
  return seat && button(`Continue as ${seat.name}`, goOn, { class: "primary" });
}

/** @param {string} runId @param {Seat} seat @param {() => void} onSeated */
function take(runId, { participantId, secret }, onSeated) {
  if (secret) setToken("link", secret);
  history.replaceState(null, "", addressOf(runId, { participant: secret ? "" : participantId }));
  onSeated();
}

/** Whether the person is in this browser's seat. @param {string} runId @param {string} participantId From the address. */
export function isSeated(runId, participantId) {
  const seat = storedSeat(runId);
  return (
    seat !== null && (seat.secret ? seat.secret === token() : seat.participantId === participantId)
  );
}

/** They were sent no link of their own, so they would have no way back.
 * @param {string} runId @param {() => void} onLeft */
export function leaveSeatDialog(runId, onLeft) {
  const address = new URL(addressOf(runId, { token: token() }), location.href).href;
  const content = [
    h("p", {}, "Your answers still count, but this browser will forget that they are yours."),
    copyable("To come back, or go on elsewhere, keep this link to yourself", address),
  ];
  formDialog("Sign out?", content, "Sign out", () => {
    forgetSeat(runId);
    onLeft();
  });
}
