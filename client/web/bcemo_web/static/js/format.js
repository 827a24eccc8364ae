// Numbers with as many digits as a person needs, and small pieces of English.

/** @import { Limit, Objective, Run, Solution } from "./model.js" */

const NEGLIGIBLE = 1e-5; // Of a range. A search leaves such crumbs where it means zero.

export const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {number} value */
const exponent = (value) => Math.floor(Math.log10(Math.abs(value)));

/** @type {Map<string, Intl.NumberFormat>} */
const formats = new Map();

/** @param {Intl.NumberFormatOptions} options */
function formatOf(options) {
  const key = JSON.stringify(options);
  const known =
    formats.get(key) ?? new Intl.NumberFormat(undefined, { signDisplay: "negative", ...options });
  formats.set(key, known);
  return (/** @type {number} */ value) => known.format(value);
}

/**
 * One format for `values`: three digits of the `span` that they lie in, or a few more if that tells
 * them apart.
 * @param {number[]} values
 * @param {number} [span]
 * @param {boolean} [keepsZeros] Even if every value is whole.
 */
export function formatFor(values, span = 0, keepsZeros = false) {
  const largest = Math.max(...values.map(Math.abs));
  const size = largest < span * NEGLIGIBLE ? span : largest;
  if (!(size > 0 && size < Infinity)) return exact;
  const isExtreme = size >= 1e9 || size < 1e-5;
  const usual = Math.max(2 - exponent(Math.min(span || size, size)), isExtreme ? -Infinity : 0);
  const separates = (/** @type {number} */ decimals) =>
    new Set(values.map((value) => Math.round(value * 10 ** decimals))).size ===
    new Set(values).size;
  let decimals = Math.min(
    [usual, usual + 1, usual + 2].find(separates) ?? usual,
    14 - exponent(size),
  );
  if (isExtreme)
    return (/** @type {number} */ value) =>
      significant(value, decimals + exponent(size) + 1, size >= 1e9);
  const fits = (/** @type {number} */ value) => value === Number(value.toFixed(decimals - 1));
  while (!keepsZeros && decimals > 0 && values.every(fits)) decimals -= 1;
  return formatOf({ minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

/** @param {number} value @param {number} maximumSignificantDigits @param {boolean} [isCompact] */
function significant(value, maximumSignificantDigits, isCompact = false) {
  const isExtreme = value !== 0 && (Math.abs(value) >= 1e15 || Math.abs(value) < 1e-6);
  const notation = isExtreme ? "scientific" : isCompact ? "compact" : "standard";
  return formatOf({ notation, maximumSignificantDigits })(value);
}

/** @param {number} value */
export const short = (value) => significant(value, 12, Math.abs(value) >= 1e6);

/** @param {number} value */
export const exact = (value) => significant(value, 12);

/** @param {number} value */
export const rough = (value) => significant(value, 2);

/** A power of ten, so many digits below the first of `span`. @param {number} span @param {number} digits */
export const stepIn = (span, digits) => Number(`1e${exponent(span) - digits}`);

/** To three digits of `span`. @param {number} value @param {number} span */
export function roundedIn(value, span) {
  const step = stepIn(span, 2);
  return Number((Math.round(value / step) * step).toPrecision(15));
}

/** Out of 100, for a loss from 0 to 1. @param {number} loss */
export const score = (loss) => significant(100 - 100 * Math.max(loss, 0.001), loss < 0.05 ? 3 : 2);

/** @param {number} share */
export function percent(share) {
  const format = formatOf({ style: "percent" });
  if (share < 0.01) return `under ${format(0.01)}`;
  return share > 0.99 ? `over ${format(0.99)}` : format(share);
}

/** @param {{name: string, unit: string}} named */
export const titleOf = ({ name, unit }) => (unit ? `${name} (${unit})` : name);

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
