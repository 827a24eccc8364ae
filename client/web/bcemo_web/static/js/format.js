// Numbers with as many digits as a person needs, and small pieces of English.

/** @import { Limit, Objective, Run, Solution } from "./model.js" */

const MOST_EXTRA_DIGITS = 3;

/** @param {number} value */
const exponent = (value) => Math.floor(Math.log10(Math.abs(value)));

/** @type {Map<string, Intl.NumberFormat>} */
const formats = new Map();

/** @param {Intl.NumberFormatOptions} options */
function formatOf(options) {
  const key = JSON.stringify(options);
  const known = formats.get(key) ?? new Intl.NumberFormat(undefined, options);
  formats.set(key, known);
  return (/** @type {number} */ value) => known.format(value + 0);
}

/**
 * One format for `values`: three digits of the `span` that they lie in, or a few more if that tells
 * them apart.
 * @param {number[]} values
 * @param {number} [span]
 */
export function formatFor(values, span = 0) {
  const largest = Math.max(...values.map(Math.abs));
  if (!(largest > 0 && largest < Infinity)) return exact;
  const usual = 2 - exponent(Math.min(span || largest, largest));
  const distinct = new Set(values).size;
  /** @param {number} decimals */
  const rounded = (decimals) => values.map((value) => Math.round(value * 10 ** decimals));
  let decimals = usual;
  while (new Set(rounded(decimals)).size < distinct && decimals <= usual + MOST_EXTRA_DIGITS) {
    decimals += 1;
  }
  if (decimals > usual + MOST_EXTRA_DIGITS) decimals = usual;
  decimals = Math.min(decimals, 14 - exponent(largest));
  if (largest >= 1e13 || largest < 1e-5) {
    const maximumSignificantDigits = decimals + exponent(largest) + 1;
    return formatOf({ notation: "scientific", maximumSignificantDigits });
  }
  while (decimals > 0 && values.every((value) => value === Number(value.toFixed(decimals - 1)))) {
    decimals -= 1;
  }
  const digits = Math.max(decimals, 0);
  return formatOf({ minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/** @param {number} value @param {number} maximumSignificantDigits */
function significant(value, maximumSignificantDigits) {
  const isExtreme = value !== 0 && (Math.abs(value) >= 1e13 || Math.abs(value) < 1e-6);
  const notation = isExtreme ? "scientific" : "standard";
  return formatOf({ notation, maximumSignificantDigits })(value);
}

/** @param {number} value */
export const exact = (value) => significant(value, 12);

/** @param {number} value */
export const rough = (value) => significant(value, 2);

/** A power of ten, so many digits below the first of `span`. @param {number} span @param {number} digits */
export const stepIn = (span, digits) => Number(`1e${exponent(span) - digits}`);

/** @param {number} share @returns {string} */
export function percent(share) {
  if (share < 0.001) return `under ${percent(0.001)}`;
  return formatOf({ style: "percent", maximumSignificantDigits: share < 0.01 ? 1 : 2 })(share);
}

/** @param {number} share */
export function chance(share) {
  if (share < 0.01) return `under ${percent(0.01)}`;
  if (share > 0.99) return `over ${percent(0.99)}`;
  return formatOf({ style: "percent" })(share);
}

/** @param {string} amount @param {{unit: string}} of */
export const withUnit = (amount, { unit }) => (unit ? `${amount}\u00a0${unit}` : amount);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${exact(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string[]} items */
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);

/** @param {Objective} objective */
export const direction = ({ maximize }) => `${maximize ? "higher" : "lower"} is better`;

/** Empty if there is no bound. @param {Limit} limit @param {Objective} objective */
export function limitText({ lower, upper }, objective) {
  const parts = [
    lower !== undefined && `at least ${exact(lower)}`,
    upper !== undefined && `at most ${exact(upper)}`,
  ].filter(Boolean);
  return parts.length ? withUnit(parts.join(" and "), objective) : "";
}

/** @param {number[] | undefined} range */
export const spanOf = (range) => (range ? Math.abs(range[1] - range[0]) : 0);

/** Such as "mass 1,670 kg · cost 12". @param {number[]} values @param {Run} run @param {number[][]} ranges */
export function scores(values, run, ranges) {
  const parts = run.objectives.map((objective, i) => {
    const amount = formatFor([values[i]], spanOf(ranges[i]))(values[i]);
    return `${objective.name} ${withUnit(amount, objective)}`;
  });
  return parts.join(" · ");
}

/** @param {Solution} solution @param {number} index */
export const optionName = (solution, index) => solution.name || `Option ${index + 1}`;

/** The server's message as a sentence. @param {unknown} error */
export function sentence(error) {
  const text = error instanceof Error ? error.message : String(error);
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.?]$/.test(text) ? "" : "."}`;
}
