"""Numbers with as many digits as a comparison needs."""

import math
from collections.abc import Sequence

from bcemo_formats.criteria import GAP

# All digit counts are significant digits.
_FEWEST_DIGITS, _MOST_DIGITS = 4, 15  # For values that are compared in a column.
_RANGE_DIGITS = 3  # How finely a column resolves the range of its values.
_SINGLE_DIGITS = 6  # For a value that stands alone.
_SPAN_DIGITS = 4  # How finely such a value resolves the range of its variable.
_FLOAT_DIGITS = 17  # A float holds no more.
_LARGEST_IN_FULL = 1e16  # From here on a float's last digits are noise, so it gets an exponent.


def single(value: float, span: float = 0) -> str:
    """`value` to six digits, or to four digits of the `span` that it lies in if that is more."""
    if math.isnan(value):
        return "undefined"
    digits = _SINGLE_DIGITS
    if value and 0 < span < math.inf:
        digits = max(digits, _exponent(value) - _exponent(span) + _SPAN_DIGITS)
    if 1e5 <= abs(value) < _LARGEST_IN_FULL:  # Shows the whole part, not an exponent.
        digits = max(digits, _exponent(value) + 1)
    return f"{value:z,.{min(digits, _FLOAT_DIGITS)}g}"


def brief(value: float) -> str:
    """`value` to four digits, or its whole part if that has more. Only zero is shown as 0."""
    if math.isnan(value):
        return "undefined"
    is_long = 10**_FEWEST_DIGITS - 1 <= abs(value) < _LARGEST_IN_FULL
    return f"{value:,.0f}" if is_long else f"{value:z,.{_FEWEST_DIGITS}g}"


def _exponent(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def comparable(values: Sequence[float], extra_digits: int = 0) -> list[str]:
    """`values` in one format, precise enough to show three digits of their range."""
    if any(map(math.isnan, values)):
        known = [value for value in values if not math.isnan(value)]
        texts = iter(comparable(known, extra_digits) if known else ())
        return [GAP if math.isnan(value) else next(texts) for value in values]
    largest = max(map(abs, values))
    if largest < _LARGEST_IN_FULL and all(value == round(value) for value in values):
        return [f"{value:,.0f}" for value in values]
    exponent = _exponent(largest)
    digits = _FEWEST_DIGITS
    if 0 < (span := max(values) - min(values)) < math.inf:
        digits = max(digits, exponent - _exponent(span) + _RANGE_DIGITS)
    digits = min(digits + extra_digits, _MOST_DIGITS)
    if not -5 < exponent < 12:  # Fixed notation would have too many zeros or digits to read.
        return [f"{value:.{digits - 1}e}" for value in values]
    return [f"{value:z,.{max(digits - 1 - exponent, 0)}f}" for value in values]


def distinguishable(columns: Sequence[Sequence[float]]) -> list[list[str]]:
    """`comparable` for each column, with more digits if two different rows would look alike."""
    row_count = len(set(map(repr, zip(*columns, strict=True))))  # As text, NaN equals NaN.
    for extra in range(_MOST_DIGITS):
        texts = [comparable(column, extra) for column in columns]
        if len(set(zip(*texts, strict=True))) == row_count:
            break
    return texts
