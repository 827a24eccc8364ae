"""Replaces a form's nonlinear elements by columns: one-hot columns, or terms."""

from collections import defaultdict
from functools import cache

import numpy as np

from bcemo_server.problems.algebra import Tangents
from bcemo_server.problems.formula.analysis.elements import Element, gathered, weighted_sum
from bcemo_server.problems.formula.analysis.linear.expansion import Expander, Expansion
from bcemo_server.problems.formula.analysis.linear.forms import (
    FRACTIONAL,
    JUMPS,
    SEVERAL_VARIABLES,
    Column,
    Form,
    Nonlinear,
    OutOfReachError,
    sum_of,
    total,
)
from bcemo_server.problems.formula.analysis.linear.variables import Variables
from bcemo_server.problems.formula.analysis.slopes import tangents_of

Weights = dict[Nonlinear, float]

_MOST_SLOPES = 4_000_000  # Terms times variables, which each design's tangents hold: 32 MB.


class Terms:
    def __init__(self, variables: Variables, expand: Expander) -> None:
        self._variables, self._expand = variables, expand
        self.columns: dict[Column, Weights] = {}
        self._known: dict[object, Column] = {}
        self._tables: dict[Nonlinear, Form] = {}

    def in_columns(self, form: Form) -> Expansion:
        weights, constant = expansion = self._expand(form)
        nonlinear = {leaf: w for leaf, w in weights.items() if isinstance(leaf, Nonlinear)}
        if not nonlinear:
            return expansion
        linear = {leaf: w for leaf, w in weights.items() if leaf not in nonlinear}
        return self._expand(sum_of([Expansion(linear, constant).form(), *self._stated(nonlinear)]))

    def tangents(self) -> Tangents:
        sums = list(self.columns.values())
        prepared = cache(lambda: tangents_of([_element(weights) for weights in sums]))
        return lambda designs: prepared()(designs)

    def _stated(self, nonlinear: Weights) -> list[Form]:
        """Separate terms give stronger cuts, but the pieces of a convex sum need not be convex.

        So functions of the same variable stay together, and all do if any is coupled.
        """
        is_coupled = any(leaf.is_coupled for leaf in nonlinear)
        groups: dict[object, Weights] = defaultdict(dict)
        forms = []
        for leaf, weight in nonlinear.items():
            is_apart = not is_coupled or leaf.traits & JUMPS
            if is_apart and (table := self._in_one_hot(leaf)):
                forms.append(weight * table)
            else:
                key = None if is_coupled else leaf if leaf.variable < 0 else leaf.variable
                groups[key][leaf] = weight
        return forms + [self._term(weights) for weights in groups.values()]

    def _in_one_hot(self, leaf: Nonlinear) -> Form | None:
        if leaf in self._tables or leaf.table is None:
            return self._tables.get(leaf)
        if (hot := self._variables.one_hot(leaf.variable)) is None:
            return None
        # Only sums lead from a form that can fail to a row, so its failure is the design's.
        if (fails := ~np.isfinite(leaf.table)).any():
            self._variables.equalities.append(self._variables.indicator(leaf.variable, fails))
        self._tables[leaf] = total(np.where(fails, 0, leaf.table).tolist(), hot)
        return self._tables[leaf]

    def _term(self, weights: Weights) -> Form:
        """Multiples of one sum share a column."""
        scale = max(weights.values(), key=abs) or 1.0
        scaled = {leaf: weight / scale for leaf, weight in weights.items()}
        if (key := frozenset(scaled.items())) not in self._known:
            if len(self.columns) * len(self._variables.columns) > _MOST_SLOPES:
                raise OutOfReachError
            ends = total(list(scaled.values()), list(scaled))
            self._known[key] = Column(ends.lower, ends.upper, FRACTIONAL, SEVERAL_VARIABLES)
            self.columns[self._known[key]] = scaled
        return scale * self._known[key]


def _element(weights: Weights) -> Element:
    elements = [leaf.element for leaf in weights]
    if list(weights.values()) == [1]:
        return elements[0]
    return weighted_sum(gathered(elements, (len(elements),)), np.array([*weights.values()])), 0
