// A recorded answer, in words.

import { listed, optionName } from "../../ui/format.js";

/** @import { Preference } from "../../api/messages.js" */

const MOST_PAIRS_LISTED = 3;

/** The answer in words, and the solution that came out on top. @param {Preference} preference */
export function describeAnswer({ answer, solutions }) {
  const names = new Map(solutions.map((solution, i) => [solution.id, optionName(solution, i)]));
  const name = (/** @type {string | undefined} */ id) => names.get(id ?? "") ?? "";
  const withWinner = (/** @type {string} */ text, /** @type {string | undefined} */ id) => ({
    text,
    winner: solutions.find((solution) => solution.id === id),
  });
  if (answer.bestId) return withWinner(`Chose ${name(answer.bestId)}`, answer.bestId);
  if (answer.observed) {
    const chosen = answer.observed.chosen ?? 0;
    return { text: `Chose Option ${chosen + 1} elsewhere`, winner: solutions[chosen] };
  }
  if (answer.ranking) {
    const tiers = (answer.ranking.tiers ?? []).map((tier) => tier.solutionIds ?? []);
    const phrases = tiers.map((tier) => listed(tier.map(name)));
    if (tiers.length === 1) return withWinner(`${phrases[0]} are about equal`, undefined);
    return withWinner(phrases.join(", then "), tiers[0].length === 1 ? tiers[0][0] : undefined);
  }
  if (answer.comparisons) {
    const pairs = answer.comparisons.pairs ?? [];
    const phrases = pairs
      .slice(0, MOST_PAIRS_LISTED)
      .map(
        (pair) => `${name(pair.betterId)} ${pair.tie ? "equals" : "over"} ${name(pair.worseId)}`,
      );
    if (pairs.length > phrases.length) phrases.push(`${pairs.length - phrases.length} more`);
    return withWinner(
      listed(phrases),
      pairs.length === 1 && !pairs[0].tie ? pairs[0].betterId : undefined,
    );
  }
  return withWinner(
    answer.aspiration ? "Described what would be good" : "Could not say",
    undefined,
  );
}
