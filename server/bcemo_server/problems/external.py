"""A problem that the user's own workers evaluate. The server knows only its schema."""

from msgspec import Struct, field

from bcemo_server.arrays import Floats
from bcemo_server.problems.formula.conditional import ConditionalProblem
from bcemo_server.problems.formula.scope import Scope
from bcemo_server.problems.problem import Problem
from bcemo_server.problems.schema import ProblemSchema


class ExternalSpec(Struct, frozen=True, tag="external", omit_defaults=True):
    schema: ProblemSchema = field(name="outline")  # Stored under its old name.
    conditions: dict[str, str] = {}  # Each `active_if`, by its variable's declared name.

    def build(self) -> Problem:
        return External(self.schema, Scope(self.schema), self.conditions)


class External(ConditionalProblem):
    def evaluate(self, designs: Floats) -> tuple[Floats, Floats]:
        raise TypeError("only workers can evaluate an external problem")
