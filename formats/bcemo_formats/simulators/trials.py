"""An Optuna study's trials: from the study itself, its `trials_dataframe()`, or a file of that.

Optuna itself is never imported.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from bcemo_formats.errors import InvalidInputError
from bcemo_formats.names import quoted
from bcemo_formats.spreadsheets.cells.decimal_marks import as_plain
from bcemo_formats.spreadsheets.cells.number_formats import NUMBER, is_missing
from bcemo_formats.spreadsheets.contract import Bounds, DecimalMark, FileOptions
from bcemo_formats.spreadsheets.files.opening import read_sheets
from bcemo_formats.spreadsheets.sheets import Cells, cell_text

_STATES = "COMPLETE", "FAIL", "PRUNED", "RUNNING", "WAITING"
_HEADING = re.compile(r"(params|user[_ ]attrs|system[_ ]attrs|values?)(?:[_ ](.+))?", re.I | re.S)
_LISTED_NUMBER = re.compile(r"(?<![\w.])-?(?:\d+\.?\d*(?:e[-+]?\d+)?|inf|nan)")
_HOW_TO_EXPORT = "write one with study.trials_dataframe().to_csv(FILE)"


@dataclass(frozen=True)
class Trial:
    label: str
    state: str
    params: Mapping[str, Any]  # Only those that it has. From a file, they are text.
    values: Mapping[str, Any]  # By metric name or, without those, by place: "0", "1" and so on.
    user_attrs: Mapping[str, Any]
    constraints: Mapping[str, Any]  # Named in the same way. Each is met if it is 0 or less.


@dataclass(frozen=True)
class Study:
    trials: Sequence[Trial]
    value_names: Sequence[str]
    maximized: Mapping[str, bool] = field(default_factory=dict)  # An export does not say.
    decimal_mark: DecimalMark = "."

    def number(self, cell: Any, what: str) -> float:
        """NaN for one that is missing."""
        if cell is None or (isinstance(cell, str) and is_missing(cell)):
            return math.nan
        with suppress(TypeError, ValueError):
            if not isinstance(cell, str) or cell.lower().lstrip("+-") == "inf":
                return float(cell)
            if NUMBER[self.decimal_mark].fullmatch(cell):
                return float(as_plain(cell, self.decimal_mark))
        raise InvalidInputError(f"{what} must be a number, not {quoted(str(cell))}")


def is_study(source: object) -> bool:
    """Whether it is an Optuna study, or a DataFrame."""
    return hasattr(source, "trials_dataframe") or hasattr(source, "itertuples")


def read_study(source: Any) -> Study:
    if not hasattr(source, "trials_dataframe"):
        # With multi_index=True, a heading is a pair such as ("params", "depth").
        headings = ["_".join(map(str, h)).rstrip("_") if type(h) is tuple else h for h in source]
        cells = source.astype(object).where(source.notna(), "")
        return _from_rows([headings, *cells.itertuples(index=False)])
    names = source.metric_names or list(map(str, range(len(source.directions))))
    trials = [
        Trial(
            f"trial {trial.number}",
            trial.state.name,
            trial.params,
            dict(zip(names, trial.values or (), strict=False)),
            trial.user_attrs,
            _constraints(trial.system_attrs),
        )
        for trial in source.trials
    ]
    pairs = zip(names, source.directions, strict=True)
    return Study(trials, names, {name: direction.name == "MAXIMIZE" for name, direction in pairs})


def read_export(name: str, content: bytes, bounds: Bounds, warn: Callable[[str], None]) -> Study:
    sheets = read_sheets(name, content, FileOptions(), bounds, lambda remark: warn(remark.message))
    with_trials = (sheet for sheet in sheets if any(map(_is_header, sheet.rows)))
    return _from_rows(next((sheet.rows for sheet in with_trials), ()))


def _is_header(cells: Cells) -> bool:
    return any(cell_text(cell).lower().startswith(("params_", "params ")) for cell in cells)


def _from_rows(rows: Sequence[Cells]) -> Study:
    if (top := next((i for i, cells in enumerate(rows) if _is_header(cells)), None)) is None:
        raise InvalidInputError(f'has no "params_" columns, as Optuna\'s has; {_HOW_TO_EXPORT}')
    keys = [_key(cell_text(cell)) for cell in rows[top]]
    if repeated := [name for (section, name), n in Counter(keys).items() if section and n > 1]:
        raise InvalidInputError(f"has two columns for {quoted(repeated[0])}; remove one")
    trials = [
        _trial(keys, cells, number)
        for number, cells in enumerate(rows[top + 1 :], top + 2)
        if any(map(cell_text, cells)) and list(cells) != list(rows[top])
    ]
    names = [name for section, name in keys if section == "value"]
    if all(name.isdecimal() for name in names):
        names.sort(key=int)
    return Study(trials, names, decimal_mark=_decimal_mark(trials))


def _key(heading: str) -> tuple[str, str]:
    """A column's section and name. The section of "number" and "state" is empty."""
    if not (parts := _HEADING.fullmatch(heading)):
        return "", heading.lower()
    section = parts[1].lower().replace(" ", "_").replace("values", "value")
    return section, parts[2] or "0"


def _trial(keys: Sequence[tuple[str, str]], cells: Cells, row_number: int) -> Trial:
    sections: dict[str, dict[str, Any]] = {section: {} for section, _ in keys}
    for (section, name), cell in zip(keys, cells, strict=False):
        if cell_text(cell):
            sections[section][name] = cell.strip() if isinstance(cell, str) else cell
    own, values = sections.get("", {}), sections.get("value", {})
    # An export of chosen columns may lack the state.
    implied = "" if ("", "state") in keys else "COMPLETE" if values else "FAIL"
    state = cell_text(own.get("state", implied)).upper().removeprefix("TRIALSTATE.")
    if state not in _STATES:
        rule = f"a trial's is one of {', '.join(_STATES)}"
        raise InvalidInputError(f"row {row_number} has the state {quoted(state)}; {rule}")
    label = f"trial {cell_text(own['number'])}" if "number" in own else f"row {row_number}"
    params, attributes = sections.get("params", {}), sections.get("user_attrs", {})
    constraints = _constraints(sections.get("system_attrs", {}))
    return Trial(label, state, params, values, attributes, constraints)


def _constraints(system_attrs: Mapping[str, Any]) -> dict[str, Any]:
    """A sampler's `constraints_func` stores a tuple, and `Trial.set_constraint` one value each."""
    listed: Iterable[Any] = system_attrs.get("constraints") or ()
    if isinstance(listed, str):
        listed = map(float, _LISTED_NUMBER.findall(listed))
    prefix = "constraints:"
    named = {k.removeprefix(prefix): v for k, v in system_attrs.items() if k.startswith(prefix)}
    return {str(place): value for place, value in enumerate(listed)} | named


def _decimal_mark(trials: Sequence[Trial]) -> DecimalMark:
    """Optuna writes a point, which a spreadsheet program may have saved as a comma."""
    cells = (cell for trial in trials for cell in (*trial.values.values(), *trial.params.values()))
    texts = [cell for cell in cells if isinstance(cell, str)]
    only_point = any(NUMBER["."].fullmatch(t) and not NUMBER[","].fullmatch(t) for t in texts)
    has_comma = any("," in text and NUMBER[","].fullmatch(text) for text in texts)
    return "," if has_comma and not only_point else "."
