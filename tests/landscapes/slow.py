"""The definitions, written out one solution at a time."""

import itertools
import math
from decimal import Decimal, localcontext
from fractions import Fraction

from tests.support import dominates


def every_solution(variable_count):
    return ["".join(digits) for digits in itertools.product("01", repeat=variable_count)]


def value(objective, solution):
    spins = [1 if a == b else -1 for a, b in zip(solution, objective.optimum, strict=True)]
    return sum(Fraction(size) * math.prod(spins[i] for i in term) for term, size in objective.terms)


def pareto_set(solutions, columns):
    costs = [[-number for number in row] for row in zip(*columns, strict=True)]
    pairs = zip(solutions, costs, strict=True)
    return [solution for solution, own in pairs if not any(dominates(c, own) for c in costs)]


class Boltzmann:
    """In 60-digit decimals, which neither underflow nor lose small differences."""

    def __init__(self, solutions, values, temperature, normalization):
        scale = {"min_max": max(values) - min(values), "maximum": max(values), "none": 1}
        logits = [(v - max(values)) / scale[normalization] / Fraction(temperature) for v in values]
        self._solutions = solutions
        with localcontext(prec=60, Emin=-(10**15), Emax=10**15):
            weights = [(Decimal(x.numerator) / x.denominator).exp() for x in logits]
            self.p = [weight / sum(weights) for weight in weights]
            variables = range(len(solutions[0]))
            marginals = [{bit: self._chance({i: bit}) for bit in "01"} for i in variables]
            self.marginals = [marginal["1"] for marginal in marginals]
            self.q = [math.prod(marginals[i][bit] for i, bit in enumerate(s)) for s in solutions]
            # As the server does, count as tied what differs only far beyond a double's precision.
            unit = Fraction(temperature) * scale[normalization] / scale["min_max"]
            self.q_ranks = [round(Fraction((q / max(self.q)).ln()) * unit, 11) for q in self.q]
            self.kl = sum(p * (p / q).ln() for p, q in zip(self.p, self.q, strict=True))
            self.information = {
                (i, j): sum(
                    (joint := self._chance({i: a, j: b}))
                    * (joint / marginals[i][a] / marginals[j][b]).ln()
                    for a, b in itertools.product("01", repeat=2)
                )
                for i, j in itertools.combinations(variables, 2)
            }

    def _chance(self, fixed):
        pairs = zip(self._solutions, self.p, strict=True)
        return sum(p for s, p in pairs if all(s[i] == bit for i, bit in fixed.items()))
