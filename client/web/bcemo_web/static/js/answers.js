// Between what a person does with the options and the API's answers.

import { listed, optionName } from "./format.js";

/** @import { Preference, Solution } from "./model.js" */

const MOST_PAIRS_TOLD = 3;

/**
 * @param {Solution[][]} tiers Best first; each is a tie.
 * @param {Solution[]} shown Those in no tier count as worse.
 * @returns {Api.Answer}
 */
export function answerFor(tiers, shown) {
  const named = tiers.flat();
  const rest = shown.filter((solution) => !named.includes(solution));
  if (named.length === 1) return { bestId: named[0].id };
  const all = [...tiers, rest]
    .filter((tier) => tier.length)
    .map((tier) => tier.map(({ id }) => id));
  if (rest.length < 2) return { ranking: { tiers: all.map((solutionIds) => ({ solutionIds })) } };
  // As a last tier the rest would be tied, which the person did not say.
  const placed = all.flatMap((tier, place) => tier.map((id) => ({ id, place })));
  const pairs = placed.slice(0, named.length).flatMap((better, i) =>
    placed.slice(i + 1).map((worse) => ({
      betterId: better.id,
      worseId: worse.id,
      tie: better.place === worse.place,
    })),
  );
  return { comparisons: { pairs } };
}

/** The answer in words, and the solution that came out on top. @param {Preference} preference */
export function retell({ answer, solutions }) {
  const names = new Map(solutions.map((solution, i) => [solution.id, optionName(solution, i)]));
  const name = (/** @type {string | undefined} */ id) => names.get(id ?? "") ?? "";
  const topped = (/** @type {string} */ text, /** @type {string | undefined} */ id) => ({
    text,
    winner: solutions.find((solution) => solution.id === id),
  });
  if (answer.bestId) return topped(`Chose ${name(answer.bestId)}`, answer.bestId);
  if (answer.ranking) {
    const tiers = (answer.ranking.tiers ?? []).map((tier) => tier.solutionIds ?? []);
    const told = tiers.map((tier) => listed(tier.map(name)));
    if (tiers.length === 1) return topped(`${told[0]} are about equal`, undefined);
    return topped(told.join(", then "), tiers[0].length === 1 ? tiers[0][0] : undefined);
  }
  if (answer.comparisons) {
    const pairs = answer.comparisons.pairs ?? [];
    const told = pairs
      .slice(0, MOST_PAIRS_TOLD)
      .map(
        (pair) => `${name(pair.betterId)} ${pair.tie ? "equals" : "over"} ${name(pair.worseId)}`,
      );
    if (pairs.length > told.length) told.push(`${pairs.length - told.length} more`);
    return topped(
      listed(told),
      pairs.length === 1 && !pairs[0].tie ? pairs[0].betterId : undefined,
    );
  }
  return topped(answer.aspiration ? "Described what would be good" : "Could not say", undefined);
}
