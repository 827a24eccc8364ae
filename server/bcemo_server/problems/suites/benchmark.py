"""Standard test problems, as pymoo defines them."""

from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Floats
from bcemo_server.errors import invalid, quoted, suggestion
from bcemo_server.problems.problem import Problem
from bcemo_server.problems.schema import (
    Constraint,
    Objective,
    ProblemSchema,
    Variable,
    VariableKind,
)
from bcemo_server.problems.suites import dtlz, wfg, zdt

# For problems with any number of objectives: their suite's usual number of distance variables.
_DISTANCE_VARIABLES = {
    **dict.fromkeys(["dtlz1", "c1dtlz1", "c3dtlz1", "c3dtlz4"], 5),
    **dict.fromkeys(["dc1dtlz1", "dc2dtlz1", "dc3dtlz1"], 5),
    **dict.fromkeys([f"dtlz{i}" for i in range(2, 7)], 10),
    **dict.fromkeys(["c1dtlz3", "c2dtlz2", "dc1dtlz3", "dc2dtlz3", "dc3dtlz3"], 10),
    **dict.fromkeys(["mw4", "mw8", "mw14"], 13),
    **dict.fromkeys(["dtlz7", *(f"wfg{i}" for i in range(1, 10))], 20),
}
_ANY_VARIABLE_COUNT = (
    *(f"zdt{i}" for i in (1, 2, 3, 4, 6)),
    *(f"mw{i}" for i in (1, 2, 3, 5, 6, 7, 9, 10, 11, 12, 13)),
)
_FIXED_SIZE = (
    *("zdt5", "bnh", "carside", "kursawe", "osy", "srn", "tnk", "truss2d", "welded_beam"),
    *(f"ctp{i}" for i in range(1, 9)),
)
_DEFAULT_OBJECTIVE_COUNT = 3
NAMES = (*_DISTANCE_VARIABLES, *_ANY_VARIABLE_COUNT, *_FIXED_SIZE)


class BenchmarkSpec(Struct, frozen=True, tag="benchmark"):
    name: str
    variable_count: int | None = None
    objective_count: int | None = None

    def build(self) -> Problem:
        arguments = _size_arguments(self)
        problem: Problem
        if self.name in dtlz.FUNCTIONS:
            problem = Dtlz(self.name, arguments["n_var"], arguments["n_obj"])
        elif self.name in wfg.FUNCTIONS:
            problem = Wfg(self.name, arguments["n_var"], arguments["n_obj"])
        elif self.name in zdt.FUNCTIONS:
            problem = Zdt(self.name, self.variable_count)
        else:
            problem = PymooProblem(self.name, arguments)
        for field, asked, actual in (
            ("variable_count", self.variable_count, len(problem.schema.variables)),
            ("objective_count", self.objective_count, len(problem.schema.objectives)),
        ):
            if asked not in (None, actual):
                raise invalid(field, f"is always {actual} for {self.name}, not {asked}")
        return problem


class Dtlz(Problem):
    def __init__(self, name: str, variable_count: int, objective_count: int) -> None:
        self._function = dtlz.FUNCTIONS[name]
        self._position_count = objective_count - 1
        self.schema = _schema("real", [(0.0, 1.0)] * variable_count, objective_count, 0)

    def evaluate(self, designs: Floats) -> tuple[Floats, Floats]:
        columns, split = designs.T.copy(), self._position_count
        return self._function(columns[:split], columns[split:]).T, designs[:, :0]


class Wfg(Problem):
    def __init__(self, name: str, variable_count: int, objective_count: int) -> None:
        self._function = wfg.FUNCTIONS[name]
        self._sizes = wfg.position_count(objective_count), objective_count
        self._uppers = 2.0 * np.arange(1, variable_count + 1)
        self.schema = _schema("real", ((0.0, x) for x in self._uppers.tolist()), objective_count, 0)

    def evaluate(self, designs: Floats) -> tuple[Floats, Floats]:
        scaled = np.divide(designs.T, self._uppers[:, None], order="C")
        return self._function(scaled, *self._sizes).T, designs[:, :0]


class Zdt(Problem):
    def __init__(self, name: str, variable_count: int | None) -> None:
        self._function = zdt.FUNCTIONS[name]
        self.schema = _schema("real", zdt.bounds(name, variable_count), 2, 0)

    def evaluate(self, designs: Floats) -> tuple[Floats, Floats]:
        return self._function(designs[:, 0], designs.T[1:]).T, designs[:, :0]


class PymooProblem(Problem):
    def __init__(self, name: str, arguments: dict[str, int]) -> None:
        from pymoo.problems import get_problem  # Only runs that use it pay for the import.

        self._problem = problem = get_problem(name, **arguments)
        bounds = zip(problem.xl.tolist(), problem.xu.tolist(), strict=True)
        kind: VariableKind = "binary" if name == "zdt5" else "real"
        self.schema = _schema(kind, bounds, problem.n_obj, problem.n_ieq_constr)

    def evaluate(self, designs: Floats) -> tuple[Floats, Floats]:
        with np.errstate(all="ignore"):
            results = self._problem.do(designs, ["F", "G"] if self.schema.constraints else ["F"])
        return results["F"], results.get("G", designs[:, :0])


def _schema(
    kind: VariableKind,
    bounds: Iterable[tuple[float, float]],
    objective_count: int,
    constraint_count: int,
) -> ProblemSchema:
    return ProblemSchema(
        tuple(Variable(f"x{i}", kind, lower, upper) for i, (lower, upper) in enumerate(bounds, 1)),
        tuple(Objective(f"f{i + 1}", maximize=False) for i in range(objective_count)),
        tuple(Constraint(f"g{i + 1}", None, 0.0) for i in range(constraint_count)),
    )


def _size_arguments(spec: BenchmarkSpec) -> dict[str, int]:
    """The sizes to pass to pymoo's `get_problem`, checked and with their defaults."""
    if spec.name not in NAMES:
        hint = suggestion(spec.name, NAMES) or f"; choose from {', '.join(sorted(NAMES))}"
        raise invalid("name", f"unknown benchmark {quoted(spec.name)}{hint}")
    if spec.name not in _DISTANCE_VARIABLES:
        is_scalable = spec.name in _ANY_VARIABLE_COUNT
        return {"n_var": spec.variable_count} if is_scalable and spec.variable_count else {}
    objective_count = spec.objective_count or _DEFAULT_OBJECTIVE_COUNT
    is_wfg = spec.name in wfg.FUNCTIONS
    position_count = wfg.position_count(objective_count) if is_wfg else objective_count - 1
    variable_count = spec.variable_count or position_count + _DISTANCE_VARIABLES[spec.name]
    needs = f"{spec.name} with {objective_count} objectives needs"
    if variable_count <= position_count:
        raise invalid("variable_count", f"{needs} at least {position_count + 1} variables")
    if spec.name in ("wfg2", "wfg3") and variable_count % 2:
        raise invalid("variable_count", f"{needs} an even number of variables")
    return {"n_var": variable_count, "n_obj": objective_count}
