// Who the person is: an owner of runs, or the guest of one.

import { setToken, storedToken, token } from "../address.js";
import { isFramed, setFrameToken, ticket } from "../frame.js";
import { call, Refusal, sleep } from "./calls.js";

const ANSWER_MS = 1000; // How long other tabs get to answer. One in the background can be slow.

// Tokens last only as long as their tab, so a tab that is opened from another asks it for its own.
// Only pages at this same address can hear this channel.
const tabs = new BroadcastChannel(`bcemo ${location.pathname}`);
let mayBorrow = document.referrer.startsWith(`${location.origin}/`);

/** @param {() => void} onSignOut For when another tab has signed the same owner out. */
export function answerOtherTabs(onSignOut) {
  tabs.addEventListener("message", ({ data }) => {
    const own = storedToken("own");
    if (own && data.isAsking) tabs.postMessage({ own });
    if (own && data.signedOut === own) {
      setToken("own", "");
      onSignOut();
    }
  });
}

/** Settles which of the tab's tokens to use. `isOwnLink` says that a guest's link was not needed.
 * @param {string} runId @param {AbortSignal} signal */
export async function enter(runId, signal) {
  if (isFramed && token() === ticket) {
    setFrameToken((await call("RedeemTicket", {}, signal)).secret ?? "");
  }
  let access = await accessOrRefusal(signal);
  if (access instanceof Refusal && !token() && mayBorrow) {
    await borrowToken();
    access = await accessOrRefusal(signal);
  }
  const link = storedToken("link");
  if (link && !(access instanceof Refusal) && !access.role) {
    setToken("own", link);
    setToken("link", "");
  } else if (link && runId && (await ownsRun(runId, signal))) {
    return { access: await call("GetAccess", {}, signal), isOwnLink: true };
  }
  if (access instanceof Refusal) throw access;
  return { access, isOwnLink: false };
}

/** A guest goes back to being whoever they were before. An owner is signed out of every tab. */
export function signOut() {
  mayBorrow = Boolean(storedToken("link"));
  if (mayBorrow) return setToken("link", "");
  tabs.postMessage({ signedOut: storedToken("own") });
  setToken("own", "");
}

/** @param {AbortSignal} signal */
function accessOrRefusal(signal) {
  return call("GetAccess", {}, signal).catch((error) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
}

/** If so, the link's token is dropped. @param {string} runId @param {AbortSignal} signal */
async function ownsRun(runId, signal) {
  if (!storedToken("own")) return false;
  const link = storedToken("link");
  setToken("link", "");
  try {
    return Boolean(await call("GetRun", { runId }, signal));
  } catch {
    signal.throwIfAborted();
    setToken("link", link);
    return false;
  }
}

async function borrowToken() {
  mayBorrow = false;
  const done = new AbortController();
  const take = (/** @type {MessageEvent} */ { data }) => {
    if (!data.own) return;
    setToken("own", data.own);
    done.abort();
  };
  tabs.addEventListener("message", take, { signal: done.signal });
  tabs.postMessage({ isAsking: true });
  await sleep(ANSWER_MS, done.signal);
  done.abort();
}
