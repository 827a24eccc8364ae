// The public API, over the Connect protocol. Every request that the page sends is safe to repeat.

import { token } from "../address.js";
import { connection } from "./connection.js";

const ACCESS_METHODS = /Access|Token|Ticket/;
const TABLE_METHODS = ["ListRows", "UpdateRows"];
const GROUP_METHODS = /Group|Participant|^JoinRun/;
const TRANSIENT_CODES = ["unavailable", "resource_exhausted", "deadline_exceeded", "canceled"];
const CALL_TIMEOUT_MS = 60_000;
// Retries use exponential backoff with jitter, between these two pauses.
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;
const OFFLINE_PAUSE_MS = 400; // Once the pause exceeds this, the page says that it is offline.
const SILENCE_MS = 4000; // As it does when a call that should be quick has had no reply this long.
const QUICK_METHODS = /^(GetAccess|GetRun$|List|Delete|Revoke|Submit|Retract|UpdateRun|JoinRun)/;
const READS = /^(Get|List|Export|Read|Score|Preview)/;
const ENVELOPE_BYTES = 5; // Before each message of a stream: a byte of flags, and a 32-bit length.

/** An error from the server, with its Connect code. */
export class Refusal extends Error {
  /** @param {{code: string, message?: string, details?: {value: string}[]}} error */
  constructor({ code, message, details = [] }) {
    super(message ?? code);
    this.code = code;
    this.details = details;
  }

  /** Details are protobuf in base64, where text stands as it is. @param {string} reason */
  hasReason(reason) {
    return this.details.some(({ value }) => atob(value).includes(reason));
  }
}

export function requestId() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** It ends early if `signal` is aborted. @param {number} ms @param {AbortSignal} [signal] */
export function sleep(ms, signal) {
  return new Promise((resolve) => {
    const wake = () => {
      signal?.removeEventListener("abort", wake);
      resolve(null);
    };
    signal?.addEventListener("abort", wake);
    setTimeout(wake, signal?.aborted ? 0 : ms);
  });
}

/**
 * Retries until the server replies or refuses, or `signal` is aborted. That should be the signal of
 * whatever started the call: a dialog's, or else the view's. The person is told of an aborted change.
 * @template {Api.Method} M
 * @param {M} method
 * @param {Api.Request<M>} request
 * @param {AbortSignal} signal
 * @returns {Promise<Api.Reply<M>>}
 */
export async function call(method, request, signal) {
  signal.throwIfAborted();
  const attempt = async () => {
    const withTimeout = AbortSignal.any([signal, AbortSignal.timeout(CALL_TIMEOUT_MS)]);
    return (await post(method, JSON.stringify(request), "json", withTimeout)).json();
  };
  const onSilence = () => QUICK_METHODS.test(method) && connection.noteTrouble(onSilence, false);
  const silence = setTimeout(onSilence, SILENCE_MS);
  try {
    const reply = retrying(signal, attempt);
    const { validateOnly, stopAsking, stopSearching } = Object(request);
    const onlySearches = method === "Step" && !stopAsking && !stopSearching;
    const isRead = READS.test(method) || validateOnly || onlySearches;
    return await (isRead ? reply : connection.follow(method, signal, reply));
  } finally {
    clearTimeout(silence);
    connection.clearTrouble(onSilence);
  }
}

/**
 * Every page of a list.
 * @template {"ExportEvaluations" | "ExportRanking" | "GetGroupOverview" | "ListPreferences" | "ListRunTokens"} M
 * @param {M} method
 * @param {Api.Request<M>} request
 * @param {AbortSignal} signal
 */
export async function allPages(method, request, signal) {
  const pages = [await call(method, request, signal)];
  for (let pageToken = pages[0].nextPageToken; pageToken; pageToken = pages.at(-1)?.nextPageToken) {
    pages.push(await call(method, { ...request, pageToken }, signal));
  }
  return pages;
}

/**
 * Reports each newer state of a run, across restarts of the server, until it is aborted or refused.
 * @param {Api.Request<"GetRun">} whose
 * @param {(run: Api.Run) => void} onRun
 * @param {AbortSignal} signal
 */
export function watch(whose, onRun, signal) {
  const request = new TextEncoder().encode(JSON.stringify(whose));
  const head = new DataView(new ArrayBuffer(ENVELOPE_BYTES));
  head.setUint32(1, request.length);
  return retrying(signal, async (onReply) => {
    const reply = await post("WatchRun", new Blob([head, request]), "connect+json", signal);
    for await (const message of envelopes(reply)) {
      if (message.error) throw new Refusal(message.error);
      onReply();
      if (message.run) onRun(message.run);
    }
    throw new Refusal({ code: "unavailable" });
  });
}

/**
 * @template Result
 * @param {AbortSignal} signal
 * @param {(onReply: () => void) => Promise<Result>} attempt A stream calls `onReply` while it works.
 */
async function retrying(signal, attempt) {
  let pause = FIRST_PAUSE_MS;
  const onReply = () => {
    pause = FIRST_PAUSE_MS;
    connection.clearTrouble(attempt);
  };
  try {
    for (; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      const started = performance.now();
      try {
        return await attempt(onReply);
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof Refusal && !TRANSIENT_CODES.includes(error.code)) throw error;
        // A late failure is a long search timing out or a proxy cutting a stream, not an outage.
        if (performance.now() - started > CALL_TIMEOUT_MS / 2) pause = FIRST_PAUSE_MS;
        if (pause > OFFLINE_PAUSE_MS) connection.noteTrouble(attempt, error instanceof TypeError);
      }
      await sleep(pause * (0.5 + Math.random() / 2), signal);
    }
  } finally {
    connection.clearTrouble(attempt);
  }
}

/**
 * @param {Api.Method} method
 * @param {BodyInit} body
 * @param {string} encoding
 * @param {AbortSignal} signal
 */
async function post(method, body, encoding, signal) {
  const headers = new Headers({ "Content-Type": `application/${encoding}` });
  if (token()) headers.set("Authorization", `Bearer ${token()}`);
  const reply = await fetch(`bcemo.v1.${serviceOf(method)}/${method}`, {
    method: "POST",
    headers,
    body,
    signal,
  });
  if (reply.ok) return reply;
  const error = await reply.json().catch(() => null);
  // An error without a Connect code comes from a proxy, so its HTTP status has to decide.
  const code = reply.status === 429 || reply.status > 501 ? "unavailable" : "unknown";
  throw new Refusal(error?.code ? error : { code, message: `the server said ${reply.status}` });
}

/** @param {Api.Method} method */
function serviceOf(method) {
  if (ACCESS_METHODS.test(method)) return "AccessService";
  if (TABLE_METHODS.includes(method)) return "TableService";
  if (GROUP_METHODS.test(method)) return "GroupService";
  return method.includes("Evaluation") ? "EvaluationService" : "RunService";
}

/** The messages of a streaming reply, parsed as they arrive. @param {Response} reply */
async function* envelopes(reply) {
  const reader = reply.body?.getReader();
  let buffered = new Uint8Array();
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    buffered = new Uint8Array(await new Blob([buffered, chunk.value]).arrayBuffer());
    while (buffered.length >= ENVELOPE_BYTES) {
      const end = ENVELOPE_BYTES + new DataView(buffered.buffer, buffered.byteOffset).getUint32(1);
      if (buffered.length < end) break;
      yield JSON.parse(new TextDecoder().decode(buffered.subarray(ENVELOPE_BYTES, end)));
      buffered = buffered.subarray(end);
    }
  }
}
