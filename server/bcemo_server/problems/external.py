"""A problem that the user's own workers evaluate. The server knows only its outline."""

from msgspec import Struct

from bcemo_server.arrays import Floats
from bcemo_server.problems.outline import Outline
from bcemo_server.problems.problem import Problem


class ExternalSpec(Struct, frozen=True, tag="external"):
    outline: Outline

    def build(self) -> Problem:
        return External(self.outline)


class External(Problem):
    def __init__(self, outline: Outline) -> None:
        self.outline = outline

    def evaluate(self, designs: Floats) -> tuple[Floats, Floats]:
        raise TypeError("only workers can evaluate an external problem")
