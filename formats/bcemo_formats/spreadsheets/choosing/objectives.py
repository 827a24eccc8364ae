"""Reads a column as an objective: numbers with a direction or a target, or graded words."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bcemo.v1.problem_pb2 import DIRECTION_MAXIMIZE, DIRECTION_MINIMIZE, Objective
from bcemo_formats.names import quoted
from bcemo_formats.spreadsheets.cells import words
from bcemo_formats.spreadsheets.cells.amounts import Numbers, read_cell
from bcemo_formats.spreadsheets.cells.number_formats import is_missing
from bcemo_formats.spreadsheets.choosing.columns import Columns
from bcemo_formats.spreadsheets.contract import Option, TableError, TableOptions
from bcemo_formats.spreadsheets.layout.headers import Header

_MOST_WORDS_LISTED = 12


@dataclass(frozen=True)
class ObjectiveColumn:
    message: Objective
    values: Sequence[float]  # NaN where one is missing.


def objective_columns(header: Header, names: Sequence[str]) -> dict[str, int]:
    """The index of each objective's column, by name."""
    columns: dict[str, int] = {}
    for name in names:
        if (column := header.column(name)) in columns.values():
            raise TableError(f'column "{name}" is named twice; give it one direction')
        columns[name] = column
    return columns


def is_measured(columns: Columns, index: int, name: str, options: TableOptions) -> bool:
    """Whether the objective's column is to be read as numbers."""
    if name in options.grades:
        return False
    return name in options.target or index in columns.numeric or not _is_worded(columns, index)


def measured(
    columns: Columns, name: str, numbers: Numbers, options: TableOptions
) -> ObjectiveColumn:
    if all(map(math.isnan, numbers.values)):
        raise TableError(
            f'column "{name}" has no numbers; if it holds formulas, '
            "open it in a spreadsheet program and save it, so that their results are stored"
        )
    # A name such as "Price (EUR)" has its unit already.
    heading_unit = columns.header.name_and_unit(columns.header.column(name))[1]
    is_in_name = heading_unit and not columns.header.unit(name) and not numbers.has_own_unit
    message = Objective(name=name, unit="" if is_in_name else numbers.unit)
    if name in options.target:
        message.target = _target(name, options.target[name], numbers)
    else:
        message.direction = DIRECTION_MINIMIZE if name in options.minimize else DIRECTION_MAXIMIZE
    return ObjectiveColumn(message, numbers.values)


def graded(
    columns: Columns, index: int, name: str, rows: Sequence[int], options: TableOptions
) -> ObjectiveColumn:
    """Only the cells at the indices `rows` must be among the grades."""
    texts = columns.texts(index)
    counts = Counter(map(texts.__getitem__, rows))
    if listed := options.grades.get(name):
        grades, places = _listed_grades(name, listed, counts)
    elif truths := words.truths(counts):
        grades, places = _yes_and_no(truths, counts, is_yes_better=name not in options.minimize)
    else:
        raise _unordered_error(name, counts)
    if unknown := [text for text in counts if text not in places and not is_missing(text)]:
        number = columns.body.row_numbers[next(r for r in rows if texts[r] == unknown[0])]
        raise _unlisted_error(name, unknown, number, grades)
    values = [places.get(text, math.nan) for text in texts]
    return ObjectiveColumn(Objective(name=name, grades=grades), values)


def _is_worded(columns: Columns, index: int) -> bool:
    """A column with any number in it is rather one of numbers with mistakes."""
    texts = [text for text in set(columns.texts(index)) if not is_missing(text)]
    has_words = any(not any(map(str.isdigit, text)) for text in texts)
    return has_words and not any(map(read_cell, texts))


def _target(name: str, given: float | str, numbers: Numbers) -> float:
    target = numbers.amount(given) if isinstance(given, str) else given
    if target is None or not math.isfinite(target):
        in_unit = f" in {numbers.unit}" * bool(numbers.unit)
        message = f'the target of "{name}" must be a number{in_unit}, not {quoted(str(given))}'
        raise TableError(message, Option.TARGET)
    return target


def _listed_grades(
    name: str, listed: Sequence[str], counts: Counter[str]
) -> tuple[list[str], dict[str, float]]:
    """The grades as the sheet spells them, and the place among them of each text."""
    places = {words.folded(word): place for place, word in enumerate(listed)}
    if len(places) < max(len(listed), 2) or "" in places:
        message = f'the grades of "{name}" must be two or more different words, the worst first'
        raise TableError(message, Option.GRADES)
    truths, meant = words.truths(counts) or {}, [words.truth(word) for word in listed]
    found = {text: places[words.folded(text)] for text in counts if words.folded(text) in places}
    if len(meant) == 2 and set(meant) == {True, False}:
        found |= {text: meant.index(meaning) for text, meaning in truths.items()}
    return _as_spelt(listed, found, counts), dict(found)


def _yes_and_no(
    truths: Mapping[str, bool], counts: Counter[str], is_yes_better: bool
) -> tuple[list[str], dict[str, float]]:
    places = {text: int(meaning == is_yes_better) for text, meaning in truths.items()}
    return _as_spelt(["no", "yes"][:: 1 if is_yes_better else -1], places, counts), dict(places)


def _as_spelt(grades: Sequence[str], places: Mapping[str, int], counts: Counter[str]) -> list[str]:
    """Each grade in its most common spelling."""
    rising = [text for text, _ in reversed(counts.most_common()) if text in places and text]
    spellings = {places[text]: text for text in rising}
    return [spellings.get(place, word) for place, word in enumerate(grades)]


def _listing(texts: Sequence[str]) -> str:
    return ",".join(texts[:_MOST_WORDS_LISTED]) + ",..." * (len(texts) > _MOST_WORDS_LISTED)


def _unordered_error(name: str, counts: Counter[str]) -> TableError:
    found = _listing(sorted(text for text in counts if not is_missing(text)))
    return TableError(
        lambda named: (
            f'column "{name}" holds words ({found}); '
            f"list them from worst to best with {named(Option.GRADES)}"
        ),
        Option.GRADES,
    )


def _unlisted_error(
    name: str, unknown: Sequence[str], number: int, grades: Sequence[str]
) -> TableError:
    others = f" (also missing: {_listing(unknown[1:])})" if unknown[1:] else ""
    fault = f'column "{name}": {quoted(unknown[0])} in row {number} is not among its grades{others}'
    return TableError(
        lambda named: (
            f"{fault}; add each to {named(Option.GRADES)}, "
            f"or leave its rows out with {named(Option.WHERE)}"
        ),
        Option.GRADES,
    )
