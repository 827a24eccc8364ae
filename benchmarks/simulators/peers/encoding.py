"""Designs and constraints in the forms that suit a Gaussian process."""

import numpy as np

from benchmarks.models.model import Column
from benchmarks.models.tastes import Floats
from benchmarks.simulators.simulator import Simulator


def damped_excesses(simulator: Simulator, outcomes: Floats) -> Floats:
    """The bilog transform (Eriksson and Poloczek, 2021), so that huge excesses spoil no fit."""
    excesses = simulator.excesses(outcomes)
    return np.sign(excesses) * np.log1p(np.abs(excesses))


class Encoding:
    """Designs in the unit cube, with a categorical one-hot."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self._columns = columns = simulator.columns
        widths = [len(c.levels) if c.kind == "categorical" else 1 for c in columns]
        self._splits, self.width = np.cumsum(widths)[:-1], sum(widths)

    def inputs(self, designs: Floats) -> Floats:
        return np.hstack(list(map(_encoded, self._columns, designs.T[..., None])))

    def designs(self, inputs: Floats) -> Floats:
        """The nearest ones, for inputs that lie between the values of a discrete variable."""
        parts = np.hsplit(inputs, self._splits)
        shares = [p if p.shape[1] == 1 else (p.argmax(axis=1) + 0.5) / p.shape[1] for p in parts]
        return self._simulator.from_unit(np.column_stack(shares))

    def rounded(self, inputs: Floats) -> Floats:
        return self.inputs(self.designs(inputs))


def _encoded(column: Column, values: Floats) -> Floats:
    if column.kind == "categorical":
        return (values == column.levels).astype(float)
    if column.log:
        return np.log(values / column.lower) / np.log(column.upper / column.lower)
    if column.levels is None:
        return (values - column.lower) / (column.upper - column.lower)
    return (column.levels.searchsorted(values) + 0.5) / len(column.levels)
