// What the person sees and types.
import { createInterface } from "node:readline";

const lines = createInterface({ input: process.stdin, terminal: false })[Symbol.asyncIterator]();

/** Prints a line without control characters, so that labels cannot send escape sequences. */
export function say(line, stream = process.stdout) {
  stream.write(`${line.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ")}\n`);
}

/** Shows a query, and returns the person's Answer. The server validates it. */
export async function ask(run, { solutions }) {
  const { spentQueryCount: spent, remainingQueryCount: left } = run;
  const whom = run.participant ? ` for ${run.participant.displayName}` : "";
  say(`Question ${spent + 1} of at most ${spent + left}${whom}: ${run.wording.learning}`);
  for (const [i, solution] of solutions.entries()) say(`  ${i + 1}) ${describe(run, solution)}`);
  while (true) {
    process.stdout.write("The best (2), an order (2 1 3), or s to skip: ");
    const { value, done } = await lines.next();
    if (done) throw new Error(`no more input; go on with --resume ${run.id}`);
    if (value.trim() === "s") return { skip: {} };
    const words = value.trim().split(/\s+/);
    const ids = words.map((word) => solutions[Number(word) - 1]?.id);
    if (ids.includes(undefined)) say(`Use the numbers 1 to ${solutions.length}.`);
    else if (ids.length === 1) return { bestId: ids[0] };
    else return { ranking: { tiers: ids.map((id) => ({ solutionIds: [id] })) } };
  }
}

export function recommend(run, { solution, wording, exchangeRates }) {
  const whose = run.group && !run.participant ? " to the group" : "";
  const soFar = run.state === "RUN_STATE_FINISHED" ? "" : " so far";
  say(`Recommended${whose}${soFar}: ${describe(run, solution)}`);
  for (const [i, { name, unit }] of run.definitions.entries()) {
    say(`  ${amount(name, solution.definitions[i], unit)}`);
  }
  for (const [i, { name, unit, categorical }] of run.variables.entries()) {
    if (solution.inactiveVariables.includes(i)) continue;
    const value = solution.variables[i];
    say(`  ${categorical ? `${name} = ${categorical.choices[value]}` : amount(name, value, unit)}`);
  }
  // The server words all of this, so that every client says the same.
  const { learning, questions, search } = run.wording;
  const rates = exchangeRates.filter((rate) => rate.informative);
  const findings = [wording.priorities, ...rates.map((rate) => rate.wording.join(""))];
  const standing = [wording.source, wording.reason, learning, wording.outlook, questions, search];
  for (const sentence of [...standing, ...findings]) if (sentence) say(sentence);
}

function describe(run, { label, objectives, ranges, estimateNote }) {
  const amounts = run.objectives.map(({ name, unit, grades }, i) => {
    const word = Number.isNaN(objectives[i]) ? "unknown" : grades[objectives[i]];
    if (word) return `${name} = ${word}`;
    const { low, high } = ranges[i] ?? {}; // Only an estimated solution has them.
    const likely = low < high ? ` (likely ${figure(low)} to ${figure(high)})` : "";
    return amount(name, objectives[i], unit) + likely;
  });
  const note = estimateNote && ` [${estimateNote}]`;
  return [label, ...amounts].filter(Boolean).join(", ") + note;
}

function amount(name, value, unit) {
  return `${name} = ${figure(value)} ${unit}`.trimEnd();
}

function figure(value) {
  return Number.isInteger(value) ? value : Number(value.toPrecision(6));
}
