"""Affine forms in the columns of a linear program, each with bounds on its value."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence

from bcemo_server.arrays import Floats
from bcemo_server.problems.formula.analysis.elements import Element

# A form's traits, as bits. A sum has all those of its parts.
FRACTIONAL = 1  # It may be other than a whole number.
CAN_FAIL = 2  # It may be NaN or infinite. Its bounds hold wherever it is not.
TABULATED = 4  # It has a `Nonlinear` part with a table.
CURVED = 8  # It has one without.
JUMPS = 16  # Its slopes do not describe it.

NO_VARIABLE, SEVERAL_VARIABLES = -1, -2

# Bounds become big-M coefficients, and beyond this size a solver's tolerances swamp their rows.
_LARGEST_BOUND = 1e9

_serials = itertools.count()


class OutOfReachError(Exception):
    """The program would be too large, or its numbers are beyond a solver's precision."""


class Form:
    """`constant` plus `weights` times `parts`. It is not multiplied out, so a sum costs little."""

    constant: float = 0.0
    weights: Sequence[float] = ()
    parts: Sequence["Form"] = ()
    element: Element | None = None  # One of the graph's that has this value, if there is any.

    def __init__(self, lower: float, upper: float, traits: int, variable: int) -> None:
        self.lower, self.upper, self.traits = lower, upper, traits
        self.variable = variable  # The only one on which it depends, or one of the codes above.
        self.serial = next(_serials)  # Higher than that of any form that it is made from.

    @property
    def is_constant(self) -> bool:
        return self.lower == self.upper and not self.traits & CAN_FAIL

    @property
    def is_binary(self) -> bool:
        return self.lower >= 0 and self.upper <= 1 and not self.traits & (FRACTIONAL | CAN_FAIL)

    @property
    def is_bounded(self) -> bool:
        """Only such forms may stand in the rows that define a column."""
        is_small = self.lower >= -_LARGEST_BOUND and self.upper <= _LARGEST_BOUND
        return is_small and not self.traits & CAN_FAIL

    def within(self, lower: float, upper: float) -> "Form":
        """The same form, with what else is known of its bounds."""
        narrowed = total([1.0], [self])
        narrowed.lower, narrowed.upper = max(lower, self.lower), min(upper, self.upper)
        return narrowed

    def __add__(self, other: "Form | float") -> "Form":
        if isinstance(other, Form):
            return total((1.0, 1.0), (self, other))
        return total((1.0,), (self,), other)

    def __sub__(self, other: "Form | float") -> "Form":
        if isinstance(other, Form):
            return total((1.0, -1.0), (self, other))
        return total((1.0,), (self,), -other)

    def __rsub__(self, other: float) -> "Form":
        return total((-1.0,), (self,), other)

    def __rmul__(self, factor: float) -> "Form":
        return total((factor,), (self,))

    def __neg__(self) -> "Form":
        return total((-1.0,), (self,))


# Gives forms that must be at most 0.
Rows = Callable[[], Iterable[Form]]


class Column(Form):
    """A column of the program. An auxiliary one stands for a function of earlier forms."""

    floor: Rows | None = None  # What keeps it from falling below that function's value.
    ceiling: Rows | None = None


class Nonlinear(Form):
    """An element that becomes a term or, if it has a table, a sum of one-hot columns."""

    element: Element
    table: Floats | None = None  # Its value at each level of its variable.
    is_coupled: bool = False  # Not a function of one variable, or of one linear form.


def number(value: float) -> Form:
    if math.isfinite(value):
        form = Form(value, value, 0 if value % 1 == 0 else FRACTIONAL, NO_VARIABLE)
    else:
        form = Form(-math.inf, math.inf, FRACTIONAL | CAN_FAIL, NO_VARIABLE)
    form.constant = value
    return form


def total(weights: Sequence[float], parts: Sequence[Form], constant: float = 0.0) -> Form:
    lower = upper = constant
    traits, variable = FRACTIONAL if constant % 1 else 0, NO_VARIABLE
    for weight, part in zip(weights, parts, strict=True):
        if not weight:
            traits |= part.traits & CAN_FAIL  # 0 times NaN is NaN.
            if not part.traits & CAN_FAIL:
                continue
        elif weight > 0:
            lower, upper = lower + weight * part.lower, upper + weight * part.upper
        else:
            lower, upper = lower + weight * part.upper, upper + weight * part.lower
        traits |= part.traits | (FRACTIONAL if weight % 1 else 0)
        if part.variable not in (variable, NO_VARIABLE):
            variable = part.variable if variable == NO_VARIABLE else SEVERAL_VARIABLES
    form = Form(lower, upper, traits, variable)
    form.weights, form.parts, form.constant = weights, parts, constant
    return form


def sum_of(parts: Sequence[Form]) -> Form:
    return total([1.0] * len(parts), parts)


def sole_variable(forms: Iterable[Form]) -> int:
    variables = {form.variable for form in forms} - {NO_VARIABLE}
    return SEVERAL_VARIABLES if len(variables) > 1 else next(iter(variables), NO_VARIABLE)


def traits_of(forms: Iterable[Form]) -> int:
    traits = 0
    for form in forms:
        traits |= form.traits
    return traits


def binary_column(variable: int = SEVERAL_VARIABLES) -> Column:
    return Column(0.0, 1.0, JUMPS, variable)


def auxiliary(lower: float, upper: float, arguments: Sequence[Form]) -> Column:
    """For a function that is whole wherever its `arguments` are."""
    traits = traits_of(arguments) & (FRACTIONAL | JUMPS)
    return Column(lower, upper, traits, sole_variable(arguments))
