// The place that a person has taken in a group through its shared link. Unlike any other token it
// outlives the tab, since opening that link again must not count them twice.

import { call, requestId } from "./calls.js";

/** @typedef {{name: string, participantId: string, secret: string}} Seat */

const seatKey = (/** @type {string} */ runId) => `bcemo-seat ${runId}`;

/** @param {string} runId @returns {Seat | null} */
export const storedSeat = (runId) => JSON.parse(localStorage.getItem(seatKey(runId)) ?? "null");

/** @param {string} runId */
export const forgetSeat = (runId) => localStorage.removeItem(seatKey(runId));

/** The request's id is kept until the reply, so that trying again after a reload adds nobody.
 * @param {string} runId @param {string} name @param {AbortSignal} signal */
export async function join(runId, name, signal) {
  const attemptKey = `bcemo-joining ${runId} ${name}`;
  const id = localStorage.getItem(attemptKey) ?? requestId();
  localStorage.setItem(attemptKey, id);
  const request = { runId, displayName: name, requestId: id };
  const { participant, secret = "" } = await call("JoinRun", request, signal);
  /** @type {Seat} */
  const seat = { name, participantId: participant?.id ?? "", secret };
  localStorage.setItem(seatKey(runId), JSON.stringify(seat));
  localStorage.removeItem(attemptKey);
  return seat;
}
