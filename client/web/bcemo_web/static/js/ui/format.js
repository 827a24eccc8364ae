// Numbers with as many digits as a person needs, and small pieces of English.

/** @import { Limit, Objective, Run, Solution } from "../api/messages.js" */

// A value below this share of its range is shown as zero, since a search only gets close to zero.
const NEGLIGIBLE_SHARE = 1e-5;
// Values outside this range are shown with significant digits instead of fixed decimals.
const [SMALLEST_FIXED, LARGEST_FIXED] = [1e-5, 1e9];
// Values outside this range are shown in scientific notation.
const [SMALLEST_PLAIN, LARGEST_PLAIN] = [1e-6, 1e15];
const SMALLEST_COMPACT = 1e6; // From here, `short` abbreviates, as in "1.5M".
const DOUBLE_DIGITS = 15; // The decimal digits that a double always holds.
const EXACT_DIGITS = 12; // Few enough to hide the rounding errors of arithmetic.
const BRIEF_DIGITS = 3; // For a number in a list.
const SMALLEST_LOSS = 0.001; // Keeps an estimated score from reading as a perfect 100.
const SMALL_LOSS = 0.05; // Below this, a score needs a third digit to show progress.

export const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "short",
});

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
 * @param {boolean} [keepsZeros] Whether to keep trailing zeros that all the values share.
 */
export function formatFor(values, span = 0, keepsZeros = false) {
  const largest = Math.max(...values.map(Math.abs));
  const size = largest < span * NEGLIGIBLE_SHARE ? span : largest;
  if (!(size > 0 && size < Infinity)) return exact;
  const isExtreme = size >= LARGEST_FIXED || size < SMALLEST_FIXED;
  const usual = Math.max(2 - exponent(Math.min(span || size, size)), isExtreme ? -Infinity : 0);
  const separates = (/** @type {number} */ decimals) =>
    new Set(values.map((value) => Math.round(value * 10 ** decimals))).size ===
    new Set(values).size;
  let decimals = Math.min(
    [usual, usual + 1, usual + 2].find(separates) ?? usual,
    DOUBLE_DIGITS - 1 - exponent(size),
  );
  if (isExtreme)
    return (/** @type {number} */ value) =>
      significant(value, decimals + exponent(size) + 1, size >= LARGEST_FIXED);
  const endsInZero = (/** @type {number} */ value) => value === Number(value.toFixed(decimals - 1));
  while (!keepsZeros && decimals > 0 && values.every(endsInZero)) decimals -= 1;
  return formatOf({ minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

/** As `formatFor`, but a value that would round to zero gets digits of its own.
 * @param {number[]} values @param {number} span */
export function formatKeepingSmall(values, span) {
  const format = formatFor(values, span, true);
  const isLost = (/** @type {number} */ value) =>
    Math.abs(value) > span * NEGLIGIBLE_SHARE && format(value) === format(0);
  return (/** @type {number} */ value) => (isLost(value) ? rough(value) : format(value));
}

/** Three digits, or the whole part if that has more. Only zero is shown as 0. @param {number} value */
export function brief(value) {
  if (Number.isNaN(value)) return "undefined";
  const wholeDigits = Math.abs(value) < LARGEST_PLAIN ? exponent(value) + 1 : 0;
  return significant(value, Math.max(BRIEF_DIGITS, wholeDigits));
}

/** @param {number} value @param {number} maximumSignificantDigits @param {boolean} [isCompact] */
function significant(value, maximumSignificantDigits, isCompact = false) {
  const isExtreme =
    value !== 0 && (Math.abs(value) >= LARGEST_PLAIN || Math.abs(value) < SMALLEST_PLAIN);
  const notation = isExtreme ? "scientific" : isCompact ? "compact" : "standard";
  return formatOf({ notation, maximumSignificantDigits })(value);
}

/** @param {number} value */
export const short = (value) =>
  significant(value, EXACT_DIGITS, Math.abs(value) >= SMALLEST_COMPACT);

/** @param {number} value */
export const exact = (value) => significant(value, EXACT_DIGITS);

/** @param {number} value */
export const rough = (value) => significant(value, 2);

/** Rounds `value` at the third significant digit of `span`. @param {number} value @param {number} span */
export function roundedWithin(value, span) {
  const step = Number(`1e${exponent(span) - 2}`);
  return Number((Math.round(value / step) * step).toPrecision(DOUBLE_DIGITS));
}

/** An expected loss from 0 to 1, as a score from 100 to 0. @param {number} loss */
export const score = (loss) =>
  significant(100 - 100 * Math.max(loss, SMALLEST_LOSS), loss < SMALL_LOSS ? 3 : 2);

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

/** The first `most` items, and how many more there are. @param {string[]} items @param {number} most */
export const listedUpTo = (items, most) =>
  listed(items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items);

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

/** An answer from an earlier run has no value for one that was added since. @param {number[]} values @param {Run} run */
export const knownObjectives = (values, run) =>
  run.objectives.filter(({ index }) => !Number.isNaN(values[index]));

/** A solution's score from 0 to 100. @param {number} value */
export const points = formatOf({ minimumFractionDigits: 1, maximumFractionDigits: 1 });

/** Such as "mass 1,670 kg · cost 12". @param {number[]} values @param {Run} run @param {number[][]} ranges */
export function objectivesText(values, run, ranges) {
  const parts = knownObjectives(values, run).map((objective) => {
    const i = objective.index;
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
