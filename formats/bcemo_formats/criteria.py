"""An objective's values as people write and read them: a grade is a word, and a gap is nothing.

Messages hold only numbers: a grade's index among its objective's grades, and NaN for a gap.
"""

import math
from collections.abc import Sequence
from typing import Protocol

from bcemo_formats.documents import as_list, invalid, read_number
from bcemo_formats.errors import InvalidInputError
from bcemo_formats.names import hint, quoted

GAP = "unknown"  # What stands for a gap in text.
_TRUTHS = {True: ("yes", "true"), False: ("no", "false")}


class Described(Protocol):
    """An objective, as either the server or a client holds it."""

    @property
    def name(self) -> str: ...
    @property
    def unit(self) -> str: ...
    @property
    def maximize(self) -> bool: ...
    @property
    def target(self) -> float | None: ...
    @property
    def grades(self) -> Sequence[str]: ...


def cell(objective: Described, value: float) -> float | str | None:
    """The value as a sheet has it."""
    if math.isnan(value):
        return None
    return objective.grades[int(value)] if objective.grades else value


def what_is_better(objective: Described) -> str:
    if objective.grades:
        return f"{objective.grades[-1]} is best"
    if objective.target is not None:
        return f"nearer {objective.target:.12g} is better"
    return "higher is better" if objective.maximize else "lower is better"


def grade_step(name: str, better: str, worse: str) -> str:
    return f"{better} rather than {worse} for {name}"


def read_value(name: str, grades: Sequence[str], value: object, path: str) -> float:
    """A value of the objective `name`, from a number, a grade's word, or None for a gap."""
    if grades and isinstance(value := as_list(value), str | bool) and value != "NaN":
        try:
            return grade_index(name, grades, value)
        except InvalidInputError as error:
            raise invalid(path, str(error)) from None
    if type(value) is int and str(value) in grades and grades.index(str(value)) != value:
        raise invalid(path, f'{value} could be a grade or an index; for the grade, write "{value}"')
    return read_number(value, False, path)


def grade_index(name: str, grades: Sequence[str], word: str | bool) -> int:
    """The place of `word`, in any letter case, among the grades of the objective `name`."""
    keys = list(map(grade_key, grades))
    for key in _TRUTHS[word] if isinstance(word, bool) else (grade_key(word),):
        if key in keys:
            return keys.index(key)
    raise InvalidInputError(
        f"{quoted(str(word))} is no grade of {quoted(name)}{hint(str(word), grades)}"
    )


def grade_key(word: str) -> str:
    """What two spellings of one grade share. Signs count, since A+ is not A."""
    return " ".join(word.casefold().split())
