"""Links a problem's formulas to each other and evaluates them a population at a time."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bcemo_server.arrays import Floats
from bcemo_server.errors import invalid, over_quota
from bcemo_server.problems.formula import constraints
from bcemo_server.problems.formula.analysis import FormulaAlgebra
from bcemo_server.problems.formula.conditional import ConditionalProblem
from bcemo_server.problems.formula.evaluation import Program
from bcemo_server.problems.formula.graph import Node
from bcemo_server.problems.formula.language.terms import Term, constant
from bcemo_server.problems.formula.language.tokens import NAME
from bcemo_server.problems.formula.scope import Scope, check_names, whole_formula
from bcemo_server.problems.problem import Problem
from bcemo_server.problems.schema import Array, ProblemSchema, ShownDefinition, element_names

SHOWN_ELEMENTS = 10_000


class Definition(Struct, frozen=True, omit_defaults=True):
    name: str
    formula: str
    show: bool = False
    unit: str = ""
    labels: tuple[str, ...] = ()


class Data(Struct, frozen=True):
    name: str
    shape: tuple[int, ...]
    values: Floats  # Flattened.


class FormulaSpec(Struct, frozen=True, tag="formula", omit_defaults=True):
    """Its schema lists variables element by element, but constraints as they were declared."""

    schema: ProblemSchema = msgspec.field(name="outline")  # Stored under its old name.
    definitions: tuple[Definition, ...] = ()
    data: tuple[Data, ...] = ()
    conditions: dict[str, str] = {}  # Each `active_if`, by its variable's declared name.

    def build(self) -> Problem:
        return FormulaProblem(self)

    def character_count(self) -> int:
        groups = self.definitions, self.schema.objectives, self.schema.constraints
        count = sum(len(part.formula) for group in groups for part in group)
        return count + sum(map(len, self.conditions.values()))


class FormulaProblem(ConditionalProblem):
    def __init__(self, spec: FormulaSpec) -> None:
        scope = Scope(spec.schema)
        objectives = _link(scope, spec)
        nodes, elements, self.always_met = constraints.expanded(scope, spec.schema.constraints)
        # Flattened and joined end to end, these are the schema's objectives and constraints.
        self.outputs: list[Node] = objectives + nodes
        self._program = Program(self.outputs)
        shown, schema = _shown(scope, spec.definitions, spec.schema)
        super().__init__(
            replace(schema, constraints=tuple(elements)), scope, spec.conditions, shown
        )
        # Long formulas count too, to bound a generation's time, since no slice can be shorter.
        self.scratch_width += len(spec.definitions) + spec.character_count() // 100
        self.scratch_width += self._program.scratch_width
        self.algebra = FormulaAlgebra(self.outputs, self.schema, self.conditions)

    def evaluate(self, designs: Floats) -> tuple[Floats, Floats]:
        results, objective_count = self._program.results(designs), len(self.schema.objectives)
        return results[:, :objective_count], results[:, objective_count:]


def _link(scope: Scope, spec: FormulaSpec) -> list[Node]:
    """Adds the data, the definitions and the objectives to `scope`. Returns the objectives."""
    names = {"definitions": [d.name for d in spec.definitions], "data": [d.name for d in spec.data]}
    check_names({"variables": list(scope.variables), **names})
    for data in spec.data:
        scope.terms[data.name] = Term(constant(data.values.reshape(data.shape)))
    formulas = {
        definition.name: (f"definitions[{i}].formula", definition.formula)
        for i, definition in enumerate(spec.definitions)
    }
    fields = {}
    for i, objective in enumerate(spec.schema.objectives):
        field, name = f"objectives[{i}].formula", objective.name
        is_usable = name not in scope.terms and name not in formulas and NAME.fullmatch(name)
        key = name if is_usable else field  # No formula can name a field.
        formulas[key], fields[key] = (field, objective.formula), field
    scope.define(formulas)
    return [_single(scope, field, scope.terms[key]) for key, field in fields.items()]


def _single(scope: Scope, field: str, objective: Term) -> Node:
    if objective.node.size > 1:
        message = f"must be a single number, but has shape {objective.shape}; use sum, mean or max"
        raise invalid(field, message, "INVALID_FORMULA")
    with whole_formula(field):
        return scope.builder.joined([objective.number()], ())


def _shown(
    scope: Scope, definitions: Sequence[Definition], schema: ProblemSchema
) -> tuple[list[Node], ProblemSchema]:
    """The nodes of the definitions that are shown, and the schema with their elements."""
    nodes, arrays, elements = [], [], list[ShownDefinition]()
    for i, definition in enumerate(definitions):
        name, labels, term = definition.name, definition.labels, scope.terms[definition.name]
        if labels and (not term.shape or len(labels) != term.node.size):
            message = f"has {len(labels)} labels, but the definition has shape {term.shape}"
            raise invalid(f"definitions[{i}].labels", f"{message}; give one for each element")
        if not definition.show:
            continue
        with whole_formula(f"definitions[{i}].formula"):
            nodes.append(node := term.number())
        if (count := len(elements) + node.size) > SHOWN_ELEMENTS:
            raise over_quota(f"definitions[{i}].show", "shown elements", count, SHOWN_ELEMENTS)
        if node.shape:
            arrays.append(Array(name, len(elements), node.size, labels))
        elements += (ShownDefinition(n, definition.unit) for n in element_names(name, node.shape))
    return nodes, replace(schema, definitions=tuple(elements), definition_arrays=tuple(arrays))
