"""Designs as the search varies them: log scales as logarithms, steps and catalogues as levels."""

from collections import defaultdict

import numpy as np
from msgspec.structs import replace

from bcemo_server.arrays import Floats, Indices
from bcemo_server.problems import domains
from bcemo_server.problems.schema import ProblemSchema, Variable
from bcemo_server.search.space import Space

# A positive range whose ends differ by this factor spans too many decades for a linear scale, on
# which nine tenths of all samples would fall in the highest decade.
_WIDE_RATIO = 1e4


class Genes:
    """Designs and genes are (count, variables). Most variables are their own genes."""

    def __init__(self, schema: ProblemSchema, infers_log_scales: bool = False) -> None:
        variables = schema.variables
        groups = defaultdict(list)
        for column, variable in enumerate(variables):
            is_wide = infers_log_scales and variable.upper >= _WIDE_RATIO * variable.lower > 0
            if variable.log or variable.step or variable.values or is_wide:
                is_log = variable.log or (is_wide and variable.is_continuous)
                groups[replace(variable, name="", unit="", log=is_log)].append(column)
        # Like variables are converted together.
        self._groups = [(variable, np.array(columns)) for variable, columns in groups.items()]
        self.logarithmic = np.zeros(len(variables), np.bool_)
        for variable, columns in self._groups:
            self.logarithmic[columns] = variable.log
        lower, upper = self.encoded(np.array([(v.lower, v.upper) for v in variables], float).T)
        self.space = Space(
            lower,
            upper,
            whole=np.array([not v.is_continuous for v in variables]) & ~self.logarithmic,
            unordered=np.array([v.kind in ("binary", "categorical") for v in variables]),
            permutations=tuple(
                slice(array.start, array.start + array.count)
                for array in schema.variable_arrays
                if array.is_permutation
            ),
        )

    def encoded(self, designs: Floats) -> Floats:
        genes = designs.copy() if self._groups else designs
        for variable, columns in self._groups:
            values = designs[:, columns]
            genes[:, columns] = (
                np.log(values) if variable.log else domains.nearest_levels(variable, values)
            )
        return genes

    def decoded(self, genes: Floats) -> Floats:
        """For genes within the space's bounds."""
        designs = genes.copy() if self._groups else genes
        for variable, columns in self._groups:
            designs[:, columns] = self._values(variable, columns, genes[:, columns])
        return designs

    def nearest_designs(self, points: Floats) -> Floats:
        """The designs nearest to any `points`, whose permutations must be nearly whole already."""
        designs: Floats = np.where(self.space.whole, np.rint(points), points)
        designs = np.clip(designs, self.space.lower, self.space.upper) + 0.0
        for variable, columns in self._groups:
            designs[:, columns] = domains.nearest_values(variable, points[:, columns])
        return designs

    def _values(self, variable: Variable, columns: Indices, genes: Floats) -> Floats:
        if not variable.log:
            return domains.values_at(variable, genes)
        # exp(log(x)) can miss x by a rounding error, and a bound should be reached exactly.
        values = np.where(genes <= self.space.lower[columns], variable.lower, np.exp(genes))
        values = np.where(genes >= self.space.upper[columns], variable.upper, values)
        return domains.nearest_values(variable, values)
