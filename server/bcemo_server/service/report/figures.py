"""An objective's values as the report shows them: each in one format, from section to section."""

import math

import numpy as np

from bcemo_formats.criteria import what_is_better
from bcemo_formats.exports.elements import heading_with_unit
from bcemo_formats.numbers import comparable
from bcemo_server.arrays import Floats
from bcemo_server.engine.explanations.break_even import decimals_of
from bcemo_server.problems.schema import Objective
from bcemo_server.service.report.blocks import Cell
from bcemo_server.service.report.phrases import bounds, clipped, with_unit

ESTIMATE = "\N{ALMOST EQUAL TO}\N{NO-BREAK SPACE}"


class Figures:
    """`known` are values that the run holds, which show how many digits it takes to compare."""

    def __init__(self, objective: Objective, known: Floats) -> None:
        self.objective, self.name = objective, clipped(objective.name)
        self.heading = heading_with_unit(self.name, clipped(objective.unit))
        self.better = clipped(what_is_better(objective))
        known = known[np.isfinite(known)]
        self._typical = [float(known.min()), float(known.max())] if len(known) else []
        if decimals := decimals_of(known):
            self._typical.append(float(known[(known.round(decimals - 1) != known).argmax()]))

    def text(self, value: float) -> str:
        if (grades := self.objective.grades) and value in range(len(grades)):
            return clipped(grades[int(value)])
        return comparable([value, *self._typical])[0]

    def amount(self, value: float) -> str:
        """With its unit."""
        is_word = math.isnan(value) or self.objective.grades
        return with_unit(self.text(value), "" if is_word else self.objective.unit)

    def limit(self, lower: float | None, upper: float | None) -> str:
        ends = (None if end is None else self.amount(end) for end in (lower, upper))
        return f"{self.name} {bounds(*ends)}"

    def cell(self, value: float, is_estimate: bool = False) -> Cell:
        return Cell(text=ESTIMATE * is_estimate + self.text(value), number=value)
