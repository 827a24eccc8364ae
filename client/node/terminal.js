// What the person sees and types.
import { createInterface } from "node:readline";

const lines = createInterface({ input: process.stdin, terminal: false })[Symbol.asyncIterator]();

/** Prints a line without control characters, so that labels cannot send escape sequences. */
export function say(line, stream = process.stdout) {
  stream.write(`${line.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ")}\n`);
}

/** Shows a query, and returns the person's Answer. The server validates it. */
export async function ask(run, { solutions }) {
  say(`Question ${run.spentQueryCount + 1} of at most ${run.settings.maxQueries}:`);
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

export function recommend(run, solution) {
  say(`Recommended: ${describe(run, solution)}`);
  for (const [i, { name, unit }] of run.definitions.entries()) {
    say(`  ${amount(name, solution.definitions[i], unit)}`);
  }
  for (const [i, { name, unit, categorical }] of run.variables.entries()) {
    if (solution.inactiveVariables.includes(i)) continue;
    const value = solution.variables[i];
    say(`  ${categorical ? `${name} = ${categorical.choices[value]}` : amount(name, value, unit)}`);
  }
  if (run.variables.length) say(`Search: ${run.searchStatus}`);
}

function describe(run, { label, objectives }) {
  const amounts = run.objectives.map(({ name, unit, grades }, i) => {
    const word = Number.isNaN(objectives[i]) ? "unknown" : grades[objectives[i]];
    return word ? `${name} = ${word}` : amount(name, objectives[i], unit);
  });
  return [label, ...amounts].filter(Boolean).join(", ");
}

function amount(name, value, unit) {
  const rounded = Number.isInteger(value) ? value : Number(value.toPrecision(6));
  return `${name} = ${rounded} ${unit}`.trimEnd();
}
