// Numbers with as many digits as a person needs, by the rules of `bcemo_formats/numbers.py`.
// A figure that someone may have typed is never rounded. Any other is, but never into a round number
// that it is not: 499.96 is not 500, since prices, limits and thresholds lie at round numbers.

// All digit counts are significant digits.
const FEWEST_DIGITS = 4; // For values that are compared, or listed.
const RANGE_DIGITS = 3; // How finely compared values resolve the range that they lie in.
const SINGLE_DIGITS = 6; // For a variable, which someone may build from.
const SPAN_DIGITS = 4; // How finely that resolves its own range.
const TYPED_DIGITS = 10; // A value with no more may have been typed; a computed one rarely has so few.
const ROUND_DIGITS = 2; // A value with no more looks round.
const DOUBLE_DIGITS = 15; // Any further ones may be rounding error.
const [SMALLEST_PLAIN, LARGEST_PLAIN] = [1e-6, 1e15]; // Beyond these, notation is scientific.
const SMALLEST_COMPACT = 1e6; // From here, ticks are abbreviated, as in "1.5M".
const YEARS = [1500, 2200]; // Whole numbers that may be years get no separator for thousands.

/** @type {Map<string, Intl.NumberFormat>} */
const formats = new Map();

/** @param {number} value @param {Intl.NumberFormatOptions} options */
function written(value, options) {
  const key = JSON.stringify(options);
  const known =
    formats.get(key) ?? new Intl.NumberFormat(undefined, { signDisplay: "negative", ...options });
  formats.set(key, known);
  return known.format(value);
}

/** @param {number} value */
const exponent = (value) => Math.floor(Math.log10(Math.abs(value)));

/** How many are left of `value` when it is rounded to `digits`, without trailing zeros.
 * @param {number} value @param {number} digits */
const digitCount = (value, digits) =>
  Math.abs(value)
    .toExponential(digits - 1)
    .replace(/\.|0*e.*/g, "").length;

/** @param {number} value */
const isTyped = (value) => digitCount(value, DOUBLE_DIGITS) <= TYPED_DIGITS;

/** @param {number[]} values */
const grouping = (values) =>
  values.every((v) => Number.isInteger(v) && v >= YEARS[0] && v <= YEARS[1])
    ? { useGrouping: false }
    : {};

/** The fewest digits, from `digits` on, that do not make `value` seem another number.
 * @param {number} value @param {number} digits @param {number[]} [bounds] It stays on its side of these. */
function faithful(value, digits, bounds = []) {
  if (isTyped(value)) return Math.max(digits, digitCount(value, TYPED_DIGITS));
  for (let count = digits; count <= TYPED_DIGITS; count += 1) {
    const shown = Number(value.toPrecision(count));
    const keepsSide = bounds.every(
      (bound) => Math.sign(shown - bound) === Math.sign(value - bound),
    );
    if (keepsSide && digitCount(value, count) > ROUND_DIGITS) return count;
  }
  return Math.min(digits, DOUBLE_DIGITS);
}

/** @param {number} value @param {number} digits @param {Intl.NumberFormatOptions} [more] */
function significant(value, digits, more = grouping([value])) {
  const isExtreme =
    value !== 0 && (Math.abs(value) >= LARGEST_PLAIN || Math.abs(value) < SMALLEST_PLAIN);
  const options = { ...more, maximumSignificantDigits: digits };
  return written(value, isExtreme ? { ...options, notation: "scientific" } : options);
}

/** @param {number} value @param {number} digits */
function alone(value, digits) {
  if (Number.isNaN(value)) return "undefined";
  const wholeDigits = Math.abs(value) < LARGEST_PLAIN ? exponent(value) + 1 : 0;
  return significant(value, faithful(value, Math.max(digits, wholeDigits)));
}

/** Six digits, or four of the `span` that it lies in if that is more. @param {number} value */
export function single(value, span = 0) {
  const resolving = value && span ? exponent(value) - exponent(span) + SPAN_DIGITS : 0;
  return alone(value, Math.max(SINGLE_DIGITS, resolving || 0));
}

/** Four digits, or the whole part if that has more. Only zero is shown as 0. @param {number} value */
export const brief = (value) => alone(value, FEWEST_DIGITS);

/** @param {number} value */
export const exact = (value) => significant(value, DOUBLE_DIGITS);

/** @param {number} value */
export const count = (value) => written(value, {});

/**
 * One format for `values`: three digits of the `span` that they lie in, or a few more if that tells
 * them apart. Its `difference` writes how far apart two of them are.
 * @param {number[]} values
 * @param {number} [span]
 * @param {number[]} [bounds] No value is rounded onto or across one of these.
 */
export function formatFor(values, span = 0, bounds = []) {
  const known = values.filter(Number.isFinite);
  const size = Math.max(span < Infinity ? span : 0, ...known.map(Math.abs));
  if (!(size >= SMALLEST_PLAIN && size < LARGEST_PLAIN)) {
    const difference = (/** @type {number} */ a, /** @type {number} */ b) => brief(Math.abs(a - b));
    return Object.assign((/** @type {number} */ value) => brief(value), { difference });
  }
  /** A value that is next to nothing may show as zero. @param {number} value @param {number} least */
  const decimalsOf = (value, least) => {
    if (!(Math.abs(value) > size * 10 ** -TYPED_DIGITS)) return least;
    const digits = faithful(value, Math.max(least + exponent(value) + 1, 1), bounds);
    return Math.max(least, digits - 1 - exponent(value));
  };
  const usual = known.every(isTyped)
    ? Math.max(0, ...known.map((value) => decimalsOf(value, 0)))
    : separating(known, span || size);
  /** @param {number} value @param {number} decimals */
  const fixed = (value, decimals, more = {}) =>
    written(value, { ...more, minimumFractionDigits: decimals, maximumFractionDigits: decimals });
  /** @param {number} a @param {number} b */
  const difference = (a, b) => fixed(Math.abs(a - b), Math.max(...[a, b].map(needed)));
  const needed = (/** @type {number} */ value) => decimalsOf(value, usual);
  const format = (/** @type {number} */ value) => fixed(value, needed(value), grouping(known));
  return Object.assign(format, { difference });
}

/** The decimals for computed values. @param {number[]} values @param {number} span */
function separating(values, span) {
  const largest = Math.max(span, ...values.map(Math.abs));
  const least = Math.max(RANGE_DIGITS - 1 - exponent(span), 0);
  const separates = (/** @type {number} */ decimals) =>
    new Set(values.map((value) => Math.round(value * 10 ** decimals))).size ===
    new Set(values).size;
  const decimals = [least, least + 1, least + 2].find(separates) ?? least;
  return Math.min(decimals, DOUBLE_DIGITS - 1 - exponent(largest));
}

/** The labels of an axis. @param {number[]} ticks */
export function tickLabels(ticks) {
  const isLarge = ticks.some((tick) => Math.abs(tick) >= SMALLEST_COMPACT);
  return ticks.map((tick) =>
    significant(tick, DOUBLE_DIGITS, isLarge ? { notation: "compact" } : grouping(ticks)),
  );
}

/** Rounds `value` at the third significant digit of `span`. @param {number} value @param {number} span */
export function roundedWithin(value, span) {
  const step = Number(`1e${exponent(span) - 2}`);
  return Number((Math.round(value / step) * step).toPrecision(DOUBLE_DIGITS));
}

/** A value to offer in a field. @param {number} value @param {number} span */
export const suggested = (value, span) => (isTyped(value) ? value : roundedWithin(value, span));

/** @param {number} share */
export function percent(share) {
  const format = (/** @type {number} */ value) => written(value, { style: "percent" });
  if (share < 0.01) return `under ${format(0.01)}`;
  return share > 0.99 ? `over ${format(0.99)}` : format(share);
}

/** A solution's score from 0 to 100, of which only the best shows as 100. @param {number} score */
export const points = (score) =>
  written(score === 100 ? score : Math.min(score, 99.9), {
    minimumFractionDigits: 1,
    maximumFractionDigits: 1,
  });

/** A sentence of the server's, with its figures in the person's locale. It must hold no names.
 * @param {string} text */
export const localised = (text) =>
  text.replace(/\d+(?:[.,]\d+)+/g, (figure) =>
    significant(Number(figure.replaceAll(",", "")), DOUBLE_DIGITS, {}),
  );
