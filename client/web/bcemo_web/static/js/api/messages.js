// The API's messages, with the zeros and empty lists that JSON leaves out put back.

/** @typedef {ReturnType<typeof readRun>} Run */
/** @typedef {Run["objectives"][number]} Objective */
/** @typedef {ReturnType<typeof readGroup>} Group */
/** @typedef {ReturnType<typeof readVariable>} Variable */
/** @typedef {ReturnType<typeof readArray>} ArrayLayout */
/** @typedef {{lower?: number, upper?: number}} Limit */
/** @typedef {ReturnType<typeof readSolution>} Solution */
/** @typedef {Solution} Row As the table has it now, even if it is left out. */
/** @typedef {ReturnType<typeof readRecommendation>} Recommendation */
/** @typedef {ReturnType<typeof readPreference>} Preference */
/** @typedef {{id: string, solutions: Solution[]}} Query */

const STATES = /** @type {const} */ ({
  RUN_STATE_UNSPECIFIED: "searching",
  RUN_STATE_READY: "searching",
  RUN_STATE_AWAITING_PREFERENCE: "asking",
  RUN_STATE_AWAITING_EVALUATIONS: "evaluating",
  RUN_STATE_FINISHED: "finished",
});

/** @param {number | string | undefined} value */
const optional = (value) => (value === undefined ? undefined : Number(value));

/** @param {Api.Run} [run] */
export function readRun(run = {}) {
  const { settings = {} } = run;
  return {
    id: run.id ?? "",
    name: run.displayName || `Run ${run.id}`,
    labels: Object.entries(run.labels ?? {})
      .map(([key, value]) => `${key}=${value}`)
      .sort(),
    state: STATES[run.state ?? "RUN_STATE_UNSPECIFIED"],
    phase: run.phase,
    wording: run.wording ?? {},
    wasStopped: run.finishReason === "FINISH_REASON_STOPPED_ASKING" && !run.noLongerSettled,
    searchStatus: run.searchStatus,
    learningStatus: run.learningStatus,
    learningProgress: optional(run.learningProgress),
    revision: Number(run.revision ?? 0),
    generation: run.generation ?? 0,
    pauseGeneration: run.pauseGeneration ?? 0,
    evaluationCount: Number(run.evaluationCount ?? 0),
    maxEvaluations: optional(settings.maxEvaluations),
    failureCount: Number(run.failureCount ?? 0),
    latestFailure: run.latestFailure ?? "",
    isExternal: run.external ?? false,
    isPaused: run.paused ?? false,
    hasManyFailures: run.manyFailures ?? false,
    answerCount: run.answerCount ?? 0,
    spentQueryCount: run.spentQueryCount ?? 0,
    remainingQueryCount: run.remainingQueryCount ?? 0,
    nothingToAsk: run.nothingToAsk ?? false,
    maxQueries: settings.maxQueries,
    group: run.group && readGroup(run.group, settings),
    isWholeGroup: Boolean(run.group && !run.participant),
    memberName: readNamed(run.participant).name, // In a participant's own view of a group.
    takesAnswers: !run.group || Boolean(run.participant && !run.group.closed),
    isTable: !run.variables,
    variables: (run.variables ?? []).map(readVariable),
    variableArrays: (run.variableArrays ?? []).map(readArray),
    definitions: (run.definitions ?? []).map(({ name = "", unit = "" }, index) => ({
      index,
      name,
      unit,
    })),
    definitionArrays: (run.definitionArrays ?? []).map(readArray),
    objectives: (run.objectives ?? []).map((objective, index) => {
      const { name = "", unit = "", direction, target, grades = [] } = objective;
      // In a group, `limit` is the one that the viewer can change, and others have `imposed` theirs.
      const [binding, limit] = [run.limits, run.group ? run.group.ownLimits : run.limits].map(
        (limits) => readLimit(limits?.items?.find((item) => item.objective === name)),
      );
      const imposed = readLimit({
        lower: binding.lower === limit.lower ? undefined : binding.lower,
        upper: binding.upper === limit.upper ? undefined : binding.upper,
      });
      const maximize = direction === "DIRECTION_MAXIMIZE";
      return { index, name, unit, maximize, target: optional(target), grades, limit, imposed };
    }),
    unmetConstraints: run.unmetConstraints ?? [],
    unmetLimits: run.unmetLimits ?? [],
    keepsGaps: run.keepGaps ?? false,
    skippedRows: run.skippedRows ?? [],
    createTime: new Date(run.createTime ?? 0),
  };
}

/** @param {NonNullable<Api.Run["group"]>} group @param {NonNullable<Api.Run["settings"]>} settings */
function readGroup(group, settings) {
  return {
    size: group.participantCount ?? 0,
    answered: group.answeredCount ?? 0,
    finished: group.finishedCount ?? 0,
    isClosed: group.closed ?? false,
    isResultVisible: group.resultVisible ?? false,
    isFairest: settings.groupRule === "GROUP_RULE_FAIREST",
    isOpenToJoin: settings.openToJoin ?? false,
    showsResult: settings.showGroupResult ?? false,
    maxParticipants: settings.maxParticipants,
  };
}

/** Without the characters that would turn the text after the name from right to left.
 * @param {Api.Participant} [participant] */
export const readNamed = ({ id = "", displayName = "" } = {}) => ({
  id,
  name: displayName.replace(/[\u202a-\u202e\u2066-\u2069]/g, " "),
});

/** @param {Api.Limit} [item] @returns {Limit} */
export const readLimit = (item) => ({ lower: optional(item?.lower), upper: optional(item?.upper) });

/** @param {Api.Variable} variable @param {number} index */
function readVariable({ name = "", unit = "", real, binary, categorical }, index) {
  const span = Number(real?.upper ?? 0) - Number(real?.lower ?? 0);
  return {
    index,
    name,
    unit,
    span,
    isBinary: Boolean(binary),
    choices: categorical?.choices,
  };
}

/** @param {Api.ArrayLayout} array */
function readArray({ name = "", start = 0, count = 0, labels = [], permutation = false }) {
  return { name, start, end: start + count, labels, isPermutation: permutation };
}

/** @param {Api.Solution} [solution] */
export function readSolution(solution = {}) {
  const row = solution.rowNumber ?? 0;
  return {
    id: solution.id ?? "",
    label: solution.label ?? "",
    pictureId: solution.pictureId ?? "",
    row,
    name: solution.label || (row ? `Row ${row}` : ""),
    attributes: new Map(Object.entries(solution.attributes ?? {})),
    variables: (solution.variables ?? []).map(Number),
    inactive: new Set(solution.inactiveVariables),
    definitions: (solution.definitions ?? []).map(Number),
    objectives: (solution.objectives ?? []).map(Number),
    feasible: solution.feasible ?? false,
    value: optional(solution.value),
    score: optional(solution.score),
    estimateNote: solution.estimateNote ?? "",
    likelyRanges: (solution.ranges ?? []).map(({ low = 0, high = 0 }) => [
      Number(low),
      Number(high),
    ]),
  };
}

/** @param {Api.Row} row */
export const readRow = ({ id, label, rowNumber, attributes, objectives }) =>
  readSolution({ id, label, rowNumber, attributes, objectives });

/** @param {Api.Recommendation} found */
export function readRecommendation(found) {
  const listed = [found, ...(found.runnersUp ?? [])];
  return {
    solutions: listed.map(({ solution }) => readSolution(solution)),
    chances: listed.map(({ chance }) => optional(chance)),
    wording: found.wording ?? {},
    shortlist: (found.shortlist ?? []).map((entry) => ({
      solution: readSolution(entry.solution),
      chance: optional(entry.chance),
    })),
    importances: (found.importances ?? []).map(Number),
    importanceOrder: found.importanceOrder ?? [],
    rates: (found.exchangeRates ?? []).flatMap((rate) =>
      rate.informative ? [rate.wording ?? []] : [],
    ),
    slips: new Map(found.suspectedSlips?.map((slip) => [slip.preferenceId, optional(slip.chance)])),
    ranges: (found.ranges ?? []).map(({ best = 0, worst = 0 }) => [Number(best), Number(worst)]),
  };
}

/** @param {Api.Preference} preference @param {number} index */
export function readPreference(preference, index) {
  return {
    id: preference.id ?? "",
    number: index + 1,
    wasAsked: Boolean(preference.queryId),
    isInherited: Boolean(preference.earlierRunId),
    retracted: preference.retracted ?? false,
    answer: preference.answer ?? {},
    summary: preference.wording?.summary ?? "",
    optionNames: preference.wording?.optionNames ?? [],
    changedIds: preference.changedIds ?? [],
    winner: preference.wording?.winner,
    solutions: (preference.answer?.observed?.options ?? preference.solutions ?? []).map(
      readSolution,
    ),
  };
}

/** The attributes that any of the solutions has, in alphabetical order. @param {Solution[]} solutions */
export function attributeNames(solutions) {
  return [...new Set(solutions.flatMap((solution) => [...solution.attributes.keys()]))].sort();
}

/** @param {{limit: Api.Limit}} objective */
export const hasLimit = ({ limit }) => limit.lower !== undefined || limit.upper !== undefined;
