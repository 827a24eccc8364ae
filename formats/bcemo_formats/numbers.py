"""Numbers with as many digits as a person needs. The page's `ui/numbers.js` has the same rules.

A figure that someone may have typed is never rounded. Any other is, but never into a round number
that it is not: 499.96 is not 500, since prices, limits and thresholds lie at round numbers.
"""

import math
from collections.abc import Sequence

from bcemo_formats.criteria import GAP

# All digit counts are significant digits.
_FEWEST_DIGITS = 4  # For values that are compared in a column.
_RANGE_DIGITS = 3  # How finely a column resolves the range of its values.
_SINGLE_DIGITS = 6  # For a value that stands alone.
_SPAN_DIGITS = 4  # How finely such a value resolves the range of its variable.
_TYPED_DIGITS = 10  # A value with no more may have been typed; a computed one rarely has so few.
_ROUND_DIGITS = 2  # A value with no more looks round.
_FLOAT_DIGITS = 15  # Any further ones may be rounding error.
_LARGEST_IN_FULL = 1e16  # From here on a float's last digits are noise, so it gets an exponent.
_YEARS = range(1500, 2201)  # Whole numbers that may be years get no separator for thousands.


def single(value: float, span: float = 0) -> str:
    """`value` to six digits, or to four digits of the `span` that it lies in if that is more."""
    digits = _SINGLE_DIGITS
    if value and math.isfinite(value) and 0 < span < math.inf:
        digits = max(digits, _exponent(value) - _exponent(span) + _SPAN_DIGITS)
    return _alone(value, digits)


def brief(value: float) -> str:
    """`value` to four digits, or its whole part if that has more. Only zero is shown as 0."""
    return _alone(value, _FEWEST_DIGITS)


def rough(value: float) -> str:
    """An estimate, to two digits, without an exponent for everyday sizes."""
    return f"{float(f'{value:.2g}'):z,.{_FLOAT_DIGITS}g}"


def points(score: float) -> str:
    """A score from 0 to 100, of which only the best shows as 100."""
    return f"{score if score == 100 else min(score, 99.9):.1f}"


def comparable(values: Sequence[float], extra_digits: int = 0) -> list[str]:
    """`values` in one format, precise enough to show three digits of their range."""
    if any(map(math.isnan, values)):
        known = [value for value in values if not math.isnan(value)]
        texts = iter(comparable(known, extra_digits) if known else ())
        return [GAP if math.isnan(value) else next(texts) for value in values]
    largest, grouping = max(map(abs, values)), _grouping(values)
    if largest < _LARGEST_IN_FULL and all(value == round(value) for value in values):
        return [f"{value:z{grouping}.0f}" for value in values]
    exponent = _exponent(largest)
    digits = _FEWEST_DIGITS
    if 0 < (span := max(values) - min(values)) < math.inf:
        digits = max(digits, exponent - _exponent(span) + _RANGE_DIGITS)
    digits = min(digits + extra_digits, _FLOAT_DIGITS)
    if not -5 < exponent < 12:  # Fixed notation would have too many zeros or digits to read.
        return [f"{value:.{_faithful(value, digits) - 1}e}" for value in values]
    decimals = max(digits - 1 - exponent, 0)
    if all(map(_is_typed, values)):
        decimals = max(_decimals(value, 0, largest) for value in values)
    return [f"{value:z,.{_decimals(value, decimals, largest)}f}" for value in values]


def distinguishable(columns: Sequence[Sequence[float]]) -> list[list[str]]:
    """`comparable` for each column, with more digits if two different rows would look alike."""
    row_count = len(set(map(repr, zip(*columns, strict=True))))  # As text, NaN equals NaN.
    for extra in range(_FLOAT_DIGITS):
        texts = [comparable(column, extra) for column in columns]
        if len(set(zip(*texts, strict=True))) == row_count:
            break
    return texts


def _alone(value: float, digits: int) -> str:
    if math.isnan(value):
        return "undefined"
    if 1 <= abs(value) < _LARGEST_IN_FULL:  # Shows the whole part, not an exponent.
        digits = max(digits, _exponent(value) + 1)
    return f"{value:z{_grouping([value])}.{_faithful(value, digits)}g}"


def _decimals(value: float, least: int, largest: float) -> int:
    """The decimals that `value` needs in a column. One that is next to nothing may show as zero."""
    if abs(value) <= largest * 10**-_TYPED_DIGITS:
        return least
    exponent = _exponent(value)
    return max(least, _faithful(value, max(least + exponent + 1, 1)) - 1 - exponent)


def _faithful(value: float, digits: int) -> int:
    """The fewest digits, from `digits` on, that do not make `value` seem another number."""
    if _is_typed(value):
        return max(digits, _digit_count(value, _TYPED_DIGITS))
    candidates = range(digits, _TYPED_DIGITS + 1)
    return next((n for n in candidates if _digit_count(value, n) > _ROUND_DIGITS), digits)


def _is_typed(value: float) -> bool:
    return _digit_count(value, _FLOAT_DIGITS) <= _TYPED_DIGITS


def _digit_count(value: float, digits: int) -> int:
    """How many are left of `value` when it is rounded to `digits`, without trailing zeros."""
    return len(f"{abs(value):.{digits - 1}e}".partition("e")[0].replace(".", "").rstrip("0"))


def _grouping(values: Sequence[float]) -> str:
    return "" if all(value % 1 == 0 and int(value) in _YEARS for value in values) else ","


def _exponent(value: float) -> int:
    return math.floor(math.log10(abs(value)))
