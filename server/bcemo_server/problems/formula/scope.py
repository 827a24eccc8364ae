"""The names that formulas may use, and what each stands for."""

import graphlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np

from bcemo_server.errors import RefusalError, invalid, quoted, within
from bcemo_server.problems import domains
from bcemo_server.problems.formula.graph import Input
from bcemo_server.problems.formula.language.builder import Builder
from bcemo_server.problems.formula.language.parser import Parser
from bcemo_server.problems.formula.language.terms import MisuseError, Source, Term, constant
from bcemo_server.problems.formula.language.tokens import KEYWORDS, NAME, names_used, tokenize
from bcemo_server.problems.schema import ProblemSchema


class Scope:
    """It begins with the variables."""

    def __init__(self, schema: ProblemSchema) -> None:
        self.builder = Builder()
        self.variables = dict(_declared_variables(schema))  # In the order of their declaration.
        self.terms: dict[str, Term] = {}
        shared: dict[tuple[str, ...], dict[str, int]] = {}
        for name, node in self.variables.items():
            variable = schema.variables[node.columns.item(0)]
            indices = {choice: i for i, choice in enumerate(variable.choices)}
            choices = shared.setdefault(variable.choices, indices)
            source = Source(
                name, variable.lower, variable.upper, domains.is_whole(variable), choices
            )
            self.terms[name] = Term(node, source)

    def parse(self, field: str, formula: str, chains: bool = False) -> Term:
        with within(field):
            return Parser(tokenize(formula), self.terms, self.builder, chains).formula()

    def define(self, formulas: Mapping[str, tuple[str, str]]) -> None:
        """Adds names, each with its field and formula. They may use each other, in any order."""
        tokens = {}
        for name, (field, formula) in formulas.items():
            with within(field):
                tokens[name] = tokenize(formula)
        uses = {name: [n for n in names_used(tokens[name]) if n in formulas] for name in formulas}
        try:
            order = list(graphlib.TopologicalSorter(uses).static_order())
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            raise circular(formulas[circle[0]][0], circle) from None
        # Until it is parsed a name is only there to be suggested for a misspelt one.
        self.terms.update(dict.fromkeys(formulas, Term(constant(np.nan))))
        for name in order:
            with within(formulas[name][0]):
                self.terms[name] = Parser(tokens[name], self.terms, self.builder, False).formula()


def check_names(groups: Mapping[str, Sequence[str]]) -> None:
    """`groups` has the names of each list of the problem, such as its variables."""
    seen = set()
    for group, names in groups.items():
        for i, name in enumerate(names):
            field = f"{group}[{i}].name"
            if not NAME.fullmatch(name):
                rule = "use letters, digits and underscores, and do not start with a digit"
                raise invalid(field, f"{quoted(name)} cannot stand in a formula; {rule}")
            if name in KEYWORDS:
                raise invalid(field, f"{quoted(name)} is a word of the formula language; rename it")
            if name in seen:
                earlier = (
                    "a variable, definition or data"
                    if group == "data"
                    else "a variable or definition"
                )
                raise invalid(field, f"{quoted(name)} already names {earlier}")
            seen.add(name)


def circular(field: str, circle: Sequence[str]) -> RefusalError:
    message = f"{quoted(circle[0])} depends on itself: {quoted(' -> '.join(circle))}"
    return invalid(field, message, "INVALID_FORMULA")


@contextmanager
def whole_formula(field: str) -> Iterator[None]:
    """Refuses a mistake that is in no one column of a formula."""
    try:
        yield
    except MisuseError as error:
        complaint, advice, reason = error.args
        raise invalid(field, complaint + advice, reason) from None


def _declared_variables(schema: ProblemSchema) -> Iterator[tuple[str, Input]]:
    arrays, column = {array.start: array for array in schema.variable_arrays}, 0
    while column < len(schema.variables):
        if array := arrays.get(column):
            yield array.name, Input((array.count,), (), np.arange(column, column + array.count))
        else:
            yield schema.variables[column].name, Input((), (), np.array(column))
        column += array.count if array else 1
