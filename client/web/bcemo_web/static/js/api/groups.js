// What the page reads of a group, beside what it reads of any run.

import { allPages, call } from "./calls.js";
import { readLimit, readNamed, readRecommendation, readRun, readSolution } from "./messages.js";

/** @import { Recommendation, Run } from "./messages.js" */

/** @typedef {ReturnType<typeof readOverview>} Overview */
/** @typedef {Overview["people"][number]} Person */
/** @typedef {Overview["limits"][number]} StatedLimit */
/** @typedef {{id: string, name: string}} Named */
/** @typedef {{search: string, missingOnly: boolean, pageToken: string}} Listing Whom to list. */
/** @typedef {{run: Run, recommendation: Recommendation | null}} GroupResult */

export const PEOPLE_PER_PAGE = 20;
// A participant asks for the group's result this often. In a large group it is less often, so that
// all of them together ask at most five times a second.
const [POLL_MS, POLL_MS_PER_PERSON] = [3000, 200];

/** @param {Api.Reply<"GetGroupOverview">} reply */
export function readOverview(reply) {
  const [choice, otherChoice] = [reply.choice, reply.otherChoice].map(
    (one) => one && readSolution(one.solution),
  );
  return {
    wording: reply.wording ?? {},
    choice,
    otherChoice: otherChoice?.id === choice?.id ? undefined : otherChoice,
    disagreements: (reply.disagreements ?? []).map(({ wording = "" }) => wording),
    limits: (reply.limits ?? []).map(({ limit, participant }) => ({
      objective: limit?.objective ?? "",
      limit: readLimit(limit),
      holder: participant && readNamed(participant),
    })),
    nextPageToken: reply.nextPageToken ?? "",
    people: (reply.participants ?? []).map((one) => ({
      ...readNamed(one.participant),
      weight: Number(one.participant?.weight ?? 1),
      wording: one.wording ?? {},
      isMissing: one.missing ?? false,
      hasFinished: one.state === "PARTICIPANT_STATE_FINISHED",
      answerCount: one.answerCount ?? 0,
      loss: one.loss === undefined ? undefined : Number(one.loss),
      lossRange: one.lossRange && [one.lossRange.low ?? 0, one.lossRange.high ?? 0].map(Number),
      favourite: one.favourite && readSolution(one.favourite),
      importances: (one.importances ?? []).map(Number),
      limits: (one.limits?.items ?? []).map((item) => ({
        objective: item.objective ?? "",
        limit: readLimit(item),
      })),
    })),
  };
}

/**
 * Gives a function that reads the group's result, if the participant whose run it gets may see it.
 * Their stream tells nothing of the others, so `onDue` is called when it should be read again.
 * @param {{runId: string, participantId?: string}} whose
 * @param {AbortSignal} signal
 * @param {() => void} onDue
 * @param {(error: unknown) => void} onError
 */
export function followGroupResult(whose, signal, onDue, onError) {
  let [timer, isSearching] = [0, false];
  document.addEventListener("visibilitychange", () => timer && !document.hidden && onDue(), {
    signal,
  });

  /** A small group's search goes on within its members' calls, so its owner need not be there. */
  async function search() {
    isSearching = true;
    await call("GetQuery", whose, signal).catch(onError);
    isSearching = false;
  }

  /** @param {Run} own @returns {Promise<GroupResult | null>} */
  return async (own) => {
    clearTimeout(timer);
    timer = 0;
    if (!own.memberName || !own.group?.isResultVisible) return null;
    const { run: message, recommendation } = await call(
      "GetRecommendation",
      { runId: whose.runId },
      signal,
    );
    const run = readRun(message);
    if (!run.isWholeGroup) return null; // They have just gone back to answering.
    if (run.state === "searching" && !run.unmetLimits.length && !isSearching) search();
    if (run.state !== "finished" || !run.group?.isClosed) {
      const pause = Math.max(POLL_MS, POLL_MS_PER_PERSON * (run.group?.size ?? 0));
      timer = setTimeout(() => document.hidden || onDue(), pause);
    }
    return { run, recommendation: recommendation ? readRecommendation(recommendation) : null };
  };
}

/** @param {string} runId @param {AbortSignal} signal @returns {Promise<Named[]>} */
export async function missingPeople(runId, signal) {
  const request = { runId, missingOnly: true, pageSize: 200 };
  const pages = await allPages("GetGroupOverview", request, signal);
  return pages.flatMap((page) => page.participants ?? []).map((one) => readNamed(one.participant));
}

/** The id is random, so that nobody gets the seat of an earlier person of the same name.
 * @param {string} displayName */
export function newParticipant(displayName) {
  const id = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  return { id, displayName };
}
