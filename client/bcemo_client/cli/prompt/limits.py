"""Parses the limits that people type, such as "mass <= 1680" or "cut at least Good"."""

import re
from collections.abc import Mapping
from dataclasses import replace

from bcemo_client.errors import InvalidInputError
from bcemo_client.models.objectives import Limit, Objective
from bcemo_client.models.run_info import RunInfo
from bcemo_formats.criteria import grade_index
from bcemo_formats.names import hint

_BOUND = re.compile(
    r"(?P<name>.+?)\s*(?P<sign><=?|>=?|==?|≤|≥|\sat most\s|\sat least\s)\s*(?P<amount>.+)", re.I
)
_CHAIN = re.compile(
    r"(?P<lower>[^<=≤]+?)\s*(?P<above><=?|≤)\s*(?P<name>[^<=≤]+?)\s*(?P<below><=?|≤)\s*(?P<upper>.+)"
)
_BETWEEN = re.compile(r"(?P<name>.+?)\s+between\s+(?P<lower>.+?)\s+and\s+(?P<upper>.+)", re.I)
_LIFT = re.compile(r"(?P<name>.+?)\s+any", re.I)
_PLAIN_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?", re.I)
# Thousands commas, as our tables print them, but only where a comma cannot be a decimal mark.
_GROUPED_NUMBER = re.compile(r"[-+]?[0-9]{1,3}((,[0-9]{3})+\.[0-9]+|(,[0-9]{3}){2,})")


def is_limit(typed: str) -> bool:
    """Whether `typed` is a limit. It needs a letter, since "2 > 1" is an order of options."""
    patterns = _BOUND, _BETWEEN, _LIFT
    return any(map(str.isalpha, typed)) and any(pattern.fullmatch(typed) for pattern in patterns)


def with_limit(limits: Mapping[str, Limit], typed: str, run: RunInfo) -> dict[str, Limit]:
    """`limits` after "mass <= 1680" or "mass any". Raises ValueError for the user to read."""
    typed = typed.strip()
    if both := _CHAIN.fullmatch(typed) or _BETWEEN.fullmatch(typed):
        objective, signs = _objective(both["name"], run), both.groupdict()
        lower = _bound(both["lower"], objective, ">" if signs.get("above") == "<" else "")
        upper = _bound(both["upper"], objective, signs.get("below", ""))
        return {**limits, objective.name: _ordered(Limit(lower, upper), objective)}
    if (lift := _LIFT.fullmatch(typed)) and (
        run.objective(lift["name"]) or not _BOUND.match(typed)
    ):
        lifted = _objective(lift["name"], run).name
        return {name: limit for name, limit in limits.items() if name != lifted}
    if not (one := _BOUND.fullmatch(typed)):
        raise ValueError(f'A limit looks like "{run.objectives[0].name} <= 10", not "{typed}".')
    objective, sign = _objective(one["name"], run), one["sign"].strip().lower()
    bound, limit = _bound(one["amount"], objective, sign), limits.get(objective.name, Limit())
    if sign not in (">", ">=", "≥", "at least"):
        limit = replace(limit, upper=bound)
    if sign not in ("<", "<=", "≤", "at most"):
        limit = replace(limit, lower=bound)
    return {**limits, objective.name: _ordered(limit, objective)}


def typed_value(typed: str, objective: Objective) -> float | str:
    """A number, perhaps with its unit, or a grade. Raises ValueError for the user to read."""
    if not (grades := objective.grades):
        return _amount(typed.removesuffix(objective.unit).removeprefix(objective.unit).strip())
    try:
        return grades[grade_index(objective.name, grades, typed.strip("\"'"))]
    except InvalidInputError as error:
        raise ValueError(str(error)) from None


def _bound(typed: str, objective: Objective, sign: str) -> float | str:
    """Limits include their bounds, so "above Fair" becomes "at least" the next grade."""
    value, grades = typed_value(typed, objective), objective.grades
    if not isinstance(value, str):
        return value
    if (index := grades.index(value) + {">": 1, "<": -1}.get(sign, 0)) not in range(len(grades)):
        raise ValueError(f'No grade is {"above" if sign == ">" else "below"} "{typed}".')
    return grades[index]


def _ordered(limit: Limit, objective: Objective) -> Limit:
    if objective.number(limit.lower) > objective.number(limit.upper):  # An absent end is NaN.
        advice = f'"{objective.name} any" lifts its limit'
        raise ValueError(f"Nothing can have {objective.name} {limit}; {advice}.")
    return limit


def _objective(name: str, run: RunInfo) -> Objective:
    if (objective := run.objective(name)) is None:
        raise ValueError(
            f'There is no objective "{name}"{hint(name, (o.name for o in run.objectives))}'
        )
    return objective


def _amount(typed: str) -> float:
    if _PLAIN_NUMBER.fullmatch(typed) or _GROUPED_NUMBER.fullmatch(typed):
        return float(typed.replace(",", ""))
    raise ValueError(
        f'"{typed}" is unclear as a number. Write it without commas, as in 1680 or 1.68.'
    )
