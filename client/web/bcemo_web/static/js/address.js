// The URL's fragment holds the run's id and the token, since browsers never send it to a server.

import { frameToken, isFramed, setFrameToken } from "./frame.js";

// A tab keeps two tokens, so that opening a link does not sign its owner out.
const STORAGE_KEYS = { own: "bcemo-token", link: "bcemo-link-token" };

/** @typedef {keyof typeof STORAGE_KEYS} TokenKind */

/** The token moves to this tab's storage, so a copied address holds none. Where no token says who
 * the person is in a group, the address names the participant, or says that they are to join. */
export function readAddress() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const runId = parameters.get("run") ?? "";
  const participantId = parameters.get("participant") ?? "";
  if (parameters.has("token")) {
    setToken("link", parameters.get("token") ?? "");
    history.replaceState(null, "", addressOf(runId, { participant: participantId }));
  } else if (!runId && storedToken("own")) setToken("link", "");
  return { runId, participantId, isJoining: parameters.has("join") };
}

/** @param {string} runId @param {{token?: string, participant?: string, join?: string}} [more] */
export function addressOf(runId, more = {}) {
  const given = Object.entries({ run: runId, ...more }).filter(([, value]) => value);
  return `#${new URLSearchParams(given)}`;
}

/** The token that calls are made with. */
export const token = () => storedToken("link") || storedToken("own");

/** @param {TokenKind} kind */
export function storedToken(kind) {
  if (isFramed) return kind === "link" ? frameToken() : "";
  return sessionStorage.getItem(STORAGE_KEYS[kind]) ?? "";
}

/** Drops characters that would make `fetch` throw in a header. The server then refuses the token.
 * @param {TokenKind} kind @param {string} secret */
export function setToken(kind, secret) {
  if (!isFramed) sessionStorage.setItem(STORAGE_KEYS[kind], secret.replace(/[^ -~]/g, "").trim());
  else if (kind === "link" && !secret) setFrameToken(""); // A frame can only sign out.
}
