// What a comparison shows below the objectives: shown definitions, variables and a row's columns.

import { attributeNames } from "../../api/messages.js";
import { brief, single, titleOf, withUnit } from "../../ui/format.js";

/** @import { ArrayLayout, Run, Solution, Variable } from "../../api/messages.js" */

/**
 * @typedef {object} Detail
 * @property {string} name
 * @property {string[][]} cells For each solution, one value or the entries of an array.
 * @property {"amounts" | "names" | "order"} [listing] Set for an array.
 * @property {boolean} [isFeatured] Whether to show it even if the solutions agree in it.
 */

const INACTIVE = "not used";

/** @param {Solution[]} solutions @param {Run} run @returns {Detail[]} */
export function detailsOf(solutions, run) {
  const attributes = attributeNames(solutions)
    .filter((name) => solutions.some((solution) => solution.attributes.get(name)))
    .map((name) => ({
      name,
      cells: solutions.map((solution) => [solution.attributes.get(name) ?? ""]),
    }));
  if (!solutions.every((solution) => solution.variables.length)) return attributes;
  const featured = [
    ...singles(run.definitions, run.definitionArrays).map((definition) => ({
      name: definition.name,
      cells: solutions.map(({ definitions }) => [
        withUnit(brief(definitions[definition.index]), definition),
      ]),
    })),
    ...run.variableArrays.map((array) => variableArray(array, solutions, run)),
    ...run.definitionArrays.map((array) => definitionArray(array, solutions, run)),
  ];
  return [
    ...featured.map((detail) => ({ ...detail, isFeatured: true })),
    ...singles(run.variables, run.variableArrays).map((v) => singleVariable(v, solutions)),
    ...attributes.map((detail) => ({ ...detail, isFeatured: true })),
  ];
}

/** Those that are in no array. @template Element @param {Element[]} elements @param {ArrayLayout[]} arrays */
function singles(elements, arrays) {
  const isSingle = elements.map(() => true);
  for (const { start, end } of arrays) isSingle.fill(false, start, end);
  return elements.filter((_, index) => isSingle[index]);
}

/** @param {Variable} variable @param {Solution[]} solutions @returns {Detail} */
function singleVariable(variable, solutions) {
  const { index, span } = variable;
  const words = variable.isBinary ? ["no", "yes"] : variable.choices;
  const cells = solutions.map(({ variables, inactive }) => [
    inactive.has(index)
      ? INACTIVE
      : (words?.[variables[index]] ?? withUnit(single(variables[index], span), variable)),
  ]);
  return { name: variable.name, cells };
}

/** @param {ArrayLayout} array @param {Solution[]} solutions @param {Run} run @returns {Detail} */
function variableArray(array, solutions, run) {
  const { name, start, end, labels } = array;
  if (array.isPermutation) {
    const stops = (/** @type {Solution} */ { variables }) =>
      variables.slice(start, end).map((item) => labels[item] ?? String(item));
    return { name, cells: solutions.map(stops), listing: "order" };
  }
  const { unit, isBinary, choices } = run.variables[start];
  const cells = solutions.map(({ variables, inactive }) => {
    const active = named(array, run.variables, variables).filter((x) => !inactive.has(x.index));
    if (!active.length) return [INACTIVE];
    if (isBinary) return active.filter(({ value }) => value).map(({ label }) => label);
    return choices
      ? active.map((x) => `${x.label}: ${choices[x.value]}`)
      : largestFirst(active, single);
  });
  return {
    name: titleOf({ name, unit }),
    cells,
    listing: isBinary || choices ? "names" : "amounts",
  };
}

/** @param {ArrayLayout} array @param {Solution[]} solutions @param {Run} run @returns {Detail} */
function definitionArray(array, solutions, run) {
  return {
    name: titleOf({ name: array.name, unit: run.definitions[array.start].unit }),
    cells: solutions.map((s) => largestFirst(named(array, run.definitions, s.definitions), brief)),
    listing: "amounts",
  };
}

/** The array's values, each with its label or else its name.
 * @param {ArrayLayout} array @param {{name: string, index: number}[]} elements @param {number[]} values */
function named({ start, end, labels }, elements, values) {
  return elements
    .slice(start, end)
    .map(({ name, index }, i) => ({ index, label: labels[i] ?? name, value: values[index] }));
}

/** Zeros are left out. @param {{label: string, value: number}[]} entries @param {(value: number) => string} format */
function largestFirst(entries, format) {
  return entries
    .filter(({ value }) => value !== 0)
    .sort((a, b) => Math.abs(b.value || 0) - Math.abs(a.value || 0))
    .map(({ label, value }) => `${label}: ${format(value)}`);
}
