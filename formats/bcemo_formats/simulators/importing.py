"""An Optuna study's trials as the starting solutions of a problem."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from bcemo.v1 import problem_pb2 as pb
from bcemo_formats.errors import InvalidInputError
from bcemo_formats.names import hint, plain, quoted
from bcemo_formats.simulators.attributes import as_attributes
from bcemo_formats.simulators.outputs import Outputs
from bcemo_formats.simulators.trials import Study, Trial
from bcemo_formats.spreadsheets.sheets import cell_text

# A pruned trial's value is that of an unfinished evaluation, so it counts as a failure.
_FAILURES = {"FAIL": "it failed in Optuna", "PRUNED": "it was pruned in Optuna"}
_UNFINISHED = "RUNNING", "WAITING"
_TRUTH = {"true": 1, "false": 0}
_MOST_NAMED = 5

Warn = Callable[[str], None]
Element = tuple[str, pb.Variable, str | None]  # Its name, its variable, and any trial's parameter.


def starting_documents(study: Study, problem: pb.Problem, warn: Warn) -> list[dict[str, Any]]:
    """One for each trial that has ended, in the form that `read_starts` takes."""
    if not problem.HasField("external"):
        raise InvalidInputError("Optuna's trials can start only an external problem")
    if not (ended := [trial for trial in study.trials if trial.state not in _UNFINISHED]):
        raise InvalidInputError("the study has no trial that has ended")
    _left_out((trial for trial in study.trials if trial.state in _UNFINISHED), "unfinished", warn)
    elements = _elements(problem.external.variables, ended)
    outputs = Outputs(study, problem.external, warn)
    designs = [(trial, _design(trial, elements, study)) for trial in ended]
    _left_out((t for t, design in designs if not design), "failed before choosing a design", warn)
    return [
        {"label": trial.label, "variables": design, "attributes": as_attributes(trial.user_attrs)}
        | ({"failure": _FAILURES[trial.state]} if trial.state in _FAILURES else outputs.of(trial))
        for trial, design in designs
        if design
    ]


def _left_out(trials: Iterable[Trial], why: str, warn: Warn) -> None:
    if labels := [trial.label for trial in trials]:
        more = f" and {len(labels) - _MOST_NAMED:,} more" * (len(labels) > _MOST_NAMED)
        warn(f"left out ({why}): {', '.join(labels[:_MOST_NAMED])}{more}")


def _elements(variables: Sequence[pb.Variable], trials: Sequence[Trial]) -> list[Element]:
    """An array's element "w[0]" may be the parameter "w[0]", "w_0" or "w0"."""
    params = dict.fromkeys(name for trial in trials for name in trial.params)
    loose = {_loose(name): name for name in params}
    elements: list[Element] = []
    for variable in variables:
        count = variable.permutation.size or variable.count
        for name in [f"{variable.name}[{i}]" for i in range(count)] or [variable.name]:
            elements.append((name, variable, name if name in params else loose.get(_loose(name))))
    used, names = {param for _, _, param in elements}, [name for name, _, _ in elements]
    if unknown := next((name for name in params if name not in used), None):
        message = f"the problem has no variable for the parameter {quoted(unknown)}"
        raise InvalidInputError(message + hint(unknown, names))
    return elements


def _loose(name: str) -> str:
    return plain(name).replace("[", "").replace("]", "")


def _design(trial: Trial, elements: Sequence[Element], study: Study) -> list[Any] | None:
    """None if the trial failed before it had all its parameters."""
    design: list[Any] = []
    has_failed = trial.state in _FAILURES
    for name, variable, param in elements:
        what = f"{quoted(name)} of {trial.label}"
        if param is not None and param in trial.params:
            design.append(_value(trial.params[param], variable, what, study))
        elif "None" in variable.categorical.choices:  # An export leaves the choice None blank.
            design.append("None")
        elif variable.active_if:
            # The server takes NaN only where the variable is inactive, and None anywhere.
            design.append(None if has_failed else math.nan)
        elif has_failed:
            return None
        else:
            advice = "if it is only sometimes used, give its variable an active_if"
            raise InvalidInputError(f"{what} has no value; {advice}")
    return design


def _value(cell: Any, variable: pb.Variable, what: str, study: Study) -> float | str:
    if variable.HasField("categorical"):
        return _choice(cell, variable.categorical.choices[:], what, study)
    truth = _TRUTH.get(str(cell).lower()) if variable.HasField("binary") else None
    return study.number(cell, what) if truth is None else truth


def _choice(cell: Any, choices: Sequence[str], what: str, study: Study) -> str:
    """A column with blanks turns the choice 64 into 64.0, and a spreadsheet True into TRUE."""
    if str(cell) in choices:
        return str(cell)
    for choice in choices:
        if choice.casefold() == str(cell).casefold():
            return choice
        with suppress(InvalidInputError, ValueError):
            if float(choice) == study.number(cell, what):
                return choice
    text = cell_text(cell)
    raise InvalidInputError(f"{what} is {quoted(text)}, which is no choice{hint(text, choices)}")
