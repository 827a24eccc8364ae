"""Variables that are active only under a condition."""

import graphlib
from collections.abc import Mapping

import numpy as np

from bcemo_server.arrays import Floats, Indices, Mask
from bcemo_server.errors import invalid, over_quota
from bcemo_server.problems import domains
from bcemo_server.problems.formula import graph
from bcemo_server.problems.formula.evaluation import Program
from bcemo_server.problems.formula.graph import Node
from bcemo_server.problems.formula.language.builder import Builder
from bcemo_server.problems.formula.language.operators import COMPARISON, PRECEDENCE
from bcemo_server.problems.formula.language.terms import constant
from bcemo_server.problems.formula.scope import Scope, circular, whole_formula
from bcemo_server.problems.schema import ProblemSchema

MAX_LEVELS = 32  # Of conditions on variables that have conditions themselves.


class Conditions:
    """A test directly on an inactive variable is neither true nor false, as in SQL's logic.

    So `kernel == "poly"` and its negation both leave a variable inactive while `kernel` is,
    whichever choice that rests at. Arithmetic and functions see the resting value.
    """

    def __init__(self, schema: ProblemSchema, scope: Scope, formulas: Mapping[str, str]) -> None:
        """`formulas` has the condition of each variable that has one, by its declared name."""
        fields = {name: f"variables[{i}].active_if" for i, name in enumerate(scope.variables)}
        tests = {name: _parsed(scope, name, fields[name], text) for name, text in formulas.items()}
        owners = {c: name for name in tests for c in scope.variables[name].columns.ravel().tolist()}
        logic = _Logic(scope, owners)
        levels: dict[int, list[str]] = {}
        for item, level in _in_order(tests, owners, fields).items():
            if isinstance(item, str):
                if level > MAX_LEVELS:
                    raise over_quota(fields[item], "levels of conditions", level, MAX_LEVELS)
                with whole_formula(fields[item]):
                    logic.settle(item, tests[item])
                levels.setdefault(level, []).append(item)
        self.pairs: list[tuple[Indices, Node]] = []  # Each after those that it depends on.
        self.programs: list[tuple[Indices, Program]] = []
        for level in sorted(levels):
            pairs = [(scope.variables[n].columns.ravel(), logic.active[n]) for n in levels[level]]
            columns, nodes = zip(*pairs, strict=True)
            self.programs.append((np.concatenate(columns), Program(nodes)))
            self.pairs += pairs
        self._resting = np.zeros(len(schema.variables))
        for columns_of_one, _ in self.pairs:
            variable = schema.variables[columns_of_one[0]]
            self._resting[columns_of_one] = domains.nearest_values(variable, np.zeros(1))

    def applied(self, designs: Floats) -> tuple[Floats, Mask]:
        """The designs with their inactive variables at rest, and which variables those are."""
        rested, inactive = designs.copy(), np.zeros(designs.shape, np.bool_)
        for columns, program in self.programs:
            inactive[:, columns] = ~(np.abs(program.results(rested)) > 0)  # NaN is not true.
            np.copyto(rested, self._resting, where=inactive)
        return rested, inactive


def _parsed(scope: Scope, name: str, field: str, formula: str) -> Node:
    term, shape = scope.parse(field, formula), scope.variables[name].shape
    if term.shape not in ((), (1,), shape):
        wanted = f"a single test, or of shape {shape}" if shape else "a single test"
        message = f"must be {wanted}, but has shape {term.shape}; use any or all"
        raise invalid(field, message, "INVALID_FORMULA")
    with whole_formula(field):
        return term.number()


def _in_order(
    tests: Mapping[str, Node], owners: Mapping[int, str], fields: Mapping[str, str]
) -> dict[Node | str, int]:
    """Nodes and variables, each after what it needs, with the most conditions on a path to it."""
    needs: dict[Node | str, list[Node | str]] = {name: [test] for name, test in tests.items()}
    for node in graph.in_order(tests.values()):
        columns = node.columns.ravel().tolist() if isinstance(node, graph.Input) else []
        needs[node] = [*node.arguments, *dict.fromkeys(owners[c] for c in columns if c in owners)]
    try:
        order = list(graphlib.TopologicalSorter(needs).static_order())
    except graphlib.CycleError as error:
        circle = [item for item in error.args[1][:0:-1] if isinstance(item, str)]
        raise circular(fields[circle[0]], [*circle, circle[0]]) from None
    levels: dict[Node | str, int] = {}
    for item in order:
        levels[item] = max(map(levels.__getitem__, needs[item]), default=0) + isinstance(item, str)
    return levels


class _Logic:
    """Rewrites conditions so that they hold for rested designs, with only two truth values."""

    def __init__(self, scope: Scope, owners: Mapping[int, str]) -> None:
        self._builder: Builder = scope.builder
        self._variables = scope.variables
        self._owners = owners
        self.active: dict[str, Node] = {}  # Each has its variable's shape.
        # For a node that an inactive variable can leave open: where it is true, and where false.
        self._verdicts: dict[Node, tuple[Node, Node] | None] = {}

    def settle(self, name: str, test: Node) -> None:
        """The variables that `test` uses must be settled already."""
        pending = [test]
        while pending:
            node = pending[-1]
            parts = node.arguments if _name(node) in ("and", "or", "not") else ()
            if waiting := [part for part in parts if part not in self._verdicts]:
                pending += waiting
            elif pending.pop() not in self._verdicts:
                self._verdicts[node] = self._combined(node) if parts else self._gated(node)
        true = (self._verdicts[test] or (test,))[0]
        shape = self._variables[name].shape
        self.active[name] = (
            self._builder.broadcast(true, shape) if shape else self._builder.joined([true], ())
        )

    def _combined(self, node: Node) -> tuple[Node, Node] | None:
        if not any(self._verdicts[part] for part in node.arguments):
            return None
        make = self._builder.elementwise
        trues, falses = zip(
            *(self._verdicts[part] or (part, make("not", part)) for part in node.arguments),
            strict=True,
        )
        if (name := _name(node)) == "not":
            return falses[0], trues[0]
        return make(name, *trues), make("or" if name == "and" else "and", *falses)

    def _gated(self, node: Node) -> tuple[Node, Node] | None:
        is_test = isinstance(node, graph.Among) or PRECEDENCE.get(_name(node)) == COMPARISON
        gates = [
            gate for side in (node.arguments if is_test else [node]) if (gate := self._gate(side))
        ]
        if not gates:
            return None
        make = self._builder.elementwise
        gate = make("and", *gates) if len(gates) == 2 else gates[0]
        return make("and", gate, node), make("and", gate, make("not", node))

    def _gate(self, node: Node) -> Node | None:
        """Where the variables that `node` consists of are active. None if they always are."""
        if not isinstance(node, graph.Input):
            return None
        columns = node.columns.ravel().tolist()
        names = dict.fromkeys(self._owners[c] for c in columns if c in self._owners)
        if not names:
            return None
        parts = [self.active[name] for name in names]
        covered = np.concatenate([self._variables[name].columns.ravel() for name in names])
        self._builder.spend(len(covered))
        if np.array_equal(covered, columns):
            return self._builder.joined(parts, node.shape)
        places = {column: place for place, column in enumerate(covered.tolist())}
        positions = np.reshape([places.get(c, len(covered)) for c in columns], node.shape)
        return self._builder.rearranged([*parts, constant(1)], positions)


def _name(node: Node) -> str:
    return node.name if isinstance(node, graph.Elementwise) else ""
