"""What a graph of formulas reveals: slopes, linearity, thresholds and a linear model."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from bcemo_server.arrays import Indices, Mask
from bcemo_server.problems.algebra import LinearModel, Tangents, Thresholds
from bcemo_server.problems.formula.analysis.dependence import AFFINE, DEGREE, dependence
from bcemo_server.problems.formula.analysis.elements import elements_of
from bcemo_server.problems.formula.analysis.slopes import tangents_of
from bcemo_server.problems.formula.analysis.thresholds import find_thresholds
from bcemo_server.problems.formula.graph import Node
from bcemo_server.problems.schema import ProblemSchema


class FormulaAlgebra:
    """The `Algebra` of formulas. It computes nothing until it is asked.

    The elements of `outputs`, flattened, are the objectives and then the constraints. Each of the
    `conditions` is some variables' columns, and a node that is nonzero where they are active.
    """

    def __init__(
        self,
        outputs: Sequence[Node],
        schema: ProblemSchema,
        conditions: Sequence[tuple[Indices, Node]] = (),
    ) -> None:
        self._outputs, self._schema, self._conditions = outputs, schema, conditions

    @cached_property
    def is_affine(self) -> Mask:
        found = dependence(self._outputs)
        return (
            np.concatenate([found[node][..., DEGREE].ravel() for node in self._outputs]) <= AFFINE
        )

    @cached_property
    def thresholds(self) -> Thresholds:
        return find_thresholds(self._outputs, self._schema)

    def tangents(self, outputs: Indices) -> Tangents:
        elements = elements_of(self._outputs)
        return tangents_of([elements[output] for output in outputs])

    def linear_model(self) -> LinearModel | None:
        # Imported here, since SciPy is slow to load and most calls never need it.
        from bcemo_server.problems.formula.analysis.linear import linear_model

        return linear_model(self._outputs, self._schema, self._conditions)
