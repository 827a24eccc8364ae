// One open run: it follows the server, drives the search, and sends what the person does.

import { allPages, call, Refusal, requestId, sleep, watch } from "./calls.js";
import { followGroupResult, PEOPLE_PER_PAGE, readOverview } from "./groups.js";
import { hasLimit, readPreference, readRecommendation, readRun, readSolution } from "./messages.js";

/** @import { GroupResult, Listing, Overview } from "./groups.js" */
/** @import { Limit, Objective, Preference, Query, Recommendation, Run, Solution } from "./messages.js" */

/**
 * @typedef {object} State
 * @property {Run} run
 * @property {Query | null} query
 * @property {Solution[]} population The best solutions, in the order of the ranking.
 * @property {number} twinCount Those left out of `population` for being almost a better one.
 * @property {boolean} hasMore Whether the ranking goes on beyond `population`.
 * @property {Recommendation | null} recommendation
 * @property {number[][]} ranges The best and the worst of each objective, if any is feasible.
 * @property {Preference[]} preferences
 * @property {(Overview & {pageToken: string}) | null} overview For a group's owner.
 * @property {GroupResult | null} groupResult For a participant who may see it.
 * @property {boolean} isPausedByLimits The page has stopped the search, because the person's limits
 *   leave nothing to compare.
 */

const MOST_SHOWN = 1000; // Solutions in the chart. The server keeps a page of this size ready.
const REFRESH_MS = 400; // The least time between redraws while the run advances by itself.
const BRIEF_SEARCH_MS = 700; // A search that ends sooner shows no progress, to avoid flicker.

export class Session {
  /** @type {Run} The newest revision seen in any reply. */
  #run = readRun();
  /** @type {Preference[]} */
  #preferences = [];
  /** @type {{done: Promise<unknown>, stop: AbortController} | null} */
  #search = null;
  /** @type {Promise<void> | null} */
  #reading = null;
  #isStale = false;
  #isActing = false;
  #searchesAnyway = false;
  #answersMayHaveChanged = true;
  /** @type {Listing} */
  #listing = { search: "", missingOnly: false, pageToken: "" };
  #hurry = new AbortController(); // Aborting it ends the wait between two reads of a group.
  #readGroupResult;

  /**
   * @param {{runId: string, participantId?: string}} whose
   * @param {AbortSignal} signal
   * @param {{onState(state: State): void, onBusy(is: boolean): void, onEnd(error: unknown): void}} listener
   */
  constructor(whose, signal, listener) {
    this.whose = whose;
    this.runId = whose.runId;
    this.signal = signal;
    this.listener = listener;
    const onDue = () => this.#requestRefresh();
    this.#readGroupResult = followGroupResult(whose, signal, onDue, this.#endUnlessAborted(signal));
    this.#watchWhileVisible();
    this.#refresh();
  }

  // A change that a dialog makes takes that dialog's `signal`, so that Cancel ends it.

  /** Resolves to what a statement did to the recommendation, as a sentence.
   * @param {Api.Answer} answer @param {string} [queryId] Left out to volunteer it. @param {AbortSignal} [signal] */
  async answer(answer, queryId, signal) {
    const request = { queryId, answer, requestId: requestId() };
    return (await this.change("SubmitPreference", request, signal)).explanation ?? "";
  }

  /** @param {Preference} preference @param {AbortSignal} [signal] */
  retract({ id }, signal) {
    return this.change("RetractPreference", { preferenceId: id, askAgain: true }, signal);
  }

  /** @param {AbortSignal} [signal] */
  stopAsking(signal) {
    return this.change(
      "Step",
      { stopAsking: true, generations: 0, requestId: requestId() },
      signal,
    );
  }

  /** Finishes with the best so far. @param {AbortSignal} [signal] */
  stopSearching(signal) {
    return this.change("Step", { stopSearching: true, requestId: requestId() }, signal);
  }

  /** @param {(objective: Objective) => Limit} limitOf @param {AbortSignal} [signal] */
  setLimits(limitOf, signal) {
    const items = this.#run.objectives
      .map((objective) => ({ objective: objective.name, ...limitOf(objective) }))
      .filter((limit) => hasLimit({ limit }));
    this.#searchesAnyway = false;
    return this.update({ limits: { items } }, signal);
  }

  /** @param {number} count */
  askMore(count) {
    return this.update({ moreQueries: count });
  }

  /** @param {number} [budget] A new max_evaluations, if the run has spent its own. @param {AbortSignal} [signal] */
  searchMore(budget, signal) {
    this.#searchesAnyway = true;
    return this.update({ searchMore: true, maxEvaluations: budget?.toString() }, signal);
  }

  /** Resolves to what has happened, in words.
   * @param {Api.Request<"UpdateRows">} changes @param {AbortSignal} signal */
  async updateRows(changes, signal) {
    const request = { requestId: requestId(), ...changes };
    return (await this.change("UpdateRows", request, signal)).explanation ?? "";
  }

  searchAnyway() {
    this.#searchesAnyway = true;
    this.#refresh();
  }

  /** @param {Api.Request<"UpdateRun">} changes @param {AbortSignal} [signal] */
  update(changes, signal) {
    return this.change("UpdateRun", { requestId: requestId(), ...changes }, signal);
  }

  /** @param {Api.Request<"UpdateGroup">} changes @param {AbortSignal} [signal] */
  updateGroup(changes, signal) {
    return this.change("UpdateGroup", { requestId: requestId(), ...changes }, signal);
  }

  /** Chooses the participants that the overview lists. @param {Listing} listing */
  list(listing) {
    this.#listing = listing;
    this.#hurry.abort();
    this.#requestRefresh();
  }

  /** Sends one change of this run at a time, and resolves once its result is shown.
   * @template {Api.Method} M @param {M} method @param {Api.Request<M>} request */
  async change(method, request, signal = this.signal) {
    if (this.#isActing) throw new Error("your last change is still on its way");
    this.#isActing = true;
    this.listener.onBusy(true);
    const life = AbortSignal.any([this.signal, signal]);
    try {
      const reply = await call(method, { ...this.whose, .../** @type {any} */ (request) }, life);
      this.#keepIfNewer(/** @type {{run?: Api.Run}} */ (reply).run);
      this.#driveSearch();
      await Promise.race([this.#search?.done, sleep(BRIEF_SEARCH_MS)]);
      return reply;
    } catch (error) {
      const isOutdated =
        error instanceof Refusal &&
        error.code === "failed_precondition" &&
        !(this.#run.isWholeGroup || error.hasReason("RUN_CLOSED"));
      throw isOutdated && this.#run.state !== "evaluating" && !("retryFailed" in request)
        ? new Error("the run has moved on meanwhile, so that was not recorded")
        : error;
    } finally {
      this.#answersMayHaveChanged = true;
      this.#hurry.abort();
      const shown = this.#refresh();
      if (!life.aborted) await shown;
      this.#isActing = false;
      this.listener.onBusy(false);
      if (this.#isStale) this.#refresh();
    }
  }

  /** A browser allows few connections to a server, so only a visible tab watches the run. */
  #watchWhileVisible() {
    let stop = new AbortController();
    const onRun = (/** @type {Api.Run} */ run) => this.#keepIfNewer(run) && this.#requestRefresh();
    const follow = () => {
      stop.abort();
      stop = new AbortController();
      const signal = AbortSignal.any([this.signal, stop.signal]);
      if (!document.hidden) watch(this.whose, onRun, signal).catch(this.#endUnlessAborted(signal));
    };
    document.addEventListener("visibilitychange", follow, { signal: this.signal });
    follow();
  }

  /** An error handler that ends the session, unless `signal` was aborted. @param {AbortSignal} signal */
  #endUnlessAborted(signal) {
    return (/** @type {unknown} */ error) => signal.aborted || this.listener.onEnd(error);
  }

  /** Keeps the run if it is newer than the one known, and returns whether it was. @param {Api.Run | undefined} message */
  #keepIfNewer(message) {
    const [old, run] = [this.#run, readRun(message)];
    if (old.id && run.revision <= old.revision) return false;
    const hasOnlySearched = run.state === old.state && run.generation > old.generation;
    this.#answersMayHaveChanged ||= !hasOnlySearched || run.answerCount !== old.answerCount;
    this.#run = run;
    return true;
  }

  get #isPausedByLimits() {
    const { state, unmetLimits, isTable, objectives } = this.#run;
    // A table has nothing to search, and pauses only when its limits leave nothing to ask.
    const hasNothingToCompare = unmetLimits.length > 0 || (isTable && objectives.some(hasLimit));
    return state === "searching" && hasNothingToCompare && !this.#searchesAnyway;
  }

  /** Starts or stops the GetQuery call, since the server searches only during such a call. */
  #driveSearch() {
    if (this.#isPausedByLimits) this.#search?.stop.abort();
    if (this.#isPausedByLimits || this.#search || this.#run.state !== "searching") return;
    const stop = new AbortController();
    const signal = AbortSignal.any([this.signal, stop.signal]);
    // Nobody asks a whole group, so Step searches for it.
    const done = call(this.#run.isWholeGroup ? "Step" : "GetQuery", this.whose, signal)
      .then((reply) => this.#keepIfNewer(reply.run), this.#endUnlessAborted(signal))
      .finally(() => {
        this.#search = null;
        this.#requestRefresh();
      });
    this.#search = { done, stop };
  }

  #requestRefresh() {
    this.#isStale = true;
    if (!this.#isActing) this.#refresh();
  }

  /** Resolves once a state has been shown that is at least as new as what is known now. */
  async #refresh() {
    this.#isStale = true;
    while (this.#reading) await this.#reading;
    if (!this.#isStale || this.signal.aborted) return;
    this.#isStale = false;
    this.#hurry = new AbortController();
    const started = performance.now();
    const shown = this.#read().catch(this.#endUnlessAborted(this.signal));
    this.#reading = shown
      .then(() => this.#throttle(performance.now() - started))
      .finally(() => {
        this.#reading = null;
      });
    await shown;
  }

  /** Waits between redraws while the run advances by itself, so that they can be followed.
   * @param {number} readMs A busy group's page rests longer than it reads, to leave the server to them. */
  async #throttle(readMs) {
    if (this.#run.isWholeGroup) await sleep(Math.max(REFRESH_MS, 2 * readMs), this.#hurry.signal);
    else if (this.#search) await Promise.race([this.#search.done, sleep(REFRESH_MS)]);
    else if (this.#run.state === "evaluating") await sleep(REFRESH_MS);
  }

  /** @returns {Promise<void>} */
  async #read() {
    const { whose, signal } = this;
    const recommending = call("GetRecommendation", whose, signal);
    const known = this.#run.id
      ? Promise.resolve(this.#run)
      : recommending.then((r) => readRun(r.run));
    const [found, page, asked, overview] = await Promise.all([
      recommending,
      call("GetPopulation", { ...whose, pageSize: MOST_SHOWN, withoutTwins: true }, signal),
      isAsking(this.#run) ? call("GetQuery", whose, signal) : null,
      known.then(async (run) =>
        run.isWholeGroup ? this.#readOverview() : this.#readPreferences().then(() => null),
      ),
    ]);
    const run = readRun(found.run);
    const isNewer = this.#keepIfNewer(found.run);
    if (asked) this.#keepIfNewer(asked.run);
    this.#driveSearch();
    const query = isAsking(run) ? asked?.query : null;
    // A query is shown only with a ranking and a recommendation of the same revision.
    const revisionsDiffer = [page.revision, asked?.run?.revision].some(
      (r) => Number(r) !== run.revision,
    );
    if (isAsking(run) && revisionsDiffer) return this.#read();
    if (isNewer) this.#requestRefresh(); // The other replies may be older.
    const recommendation = found.recommendation ? readRecommendation(found.recommendation) : null;
    const groupResult = await this.#readGroupResult(run);
    this.listener.onState({
      run,
      query: query
        ? { id: query.id ?? "", solutions: (query.solutions ?? []).map(readSolution) }
        : null,
      population: (page.solutions ?? []).map(readSolution),
      twinCount: page.twinCount ?? 0,
      hasMore: Boolean(page.nextPageToken),
      recommendation,
      ranges: recommendation?.ranges ?? [],
      preferences: this.#preferences,
      overview,
      groupResult,
      isPausedByLimits: this.#isPausedByLimits,
    });
  }

  async #readPreferences() {
    if (!this.#answersMayHaveChanged) return;
    this.#answersMayHaveChanged = false;
    const request = { ...this.whose, pageSize: 1000 };
    const pages = await allPages("ListPreferences", request, this.signal);
    this.#preferences = pages.flatMap((page) => page.preferences ?? []).map(readPreference);
  }

  async #readOverview() {
    const request = { runId: this.runId, pageSize: PEOPLE_PER_PAGE, ...this.#listing };
    const reply = await call("GetGroupOverview", request, this.signal);
    return { ...readOverview(reply), pageToken: request.pageToken };
  }
}

/** Whether a question is open to the viewer. @param {Run} run */
const isAsking = ({ state, isWholeGroup }) => state === "asking" && !isWholeGroup;
