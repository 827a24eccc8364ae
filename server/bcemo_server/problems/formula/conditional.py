"""What formula and external problems share: conditions, and captions that tell of them."""

from collections.abc import Mapping, Sequence

import numpy as np

from bcemo_server.arrays import Floats, Indices, Mask
from bcemo_server.problems.captions import Caption, PackedCaptions, packed
from bcemo_server.problems.formula.conditions import Conditions
from bcemo_server.problems.formula.evaluation import Program
from bcemo_server.problems.formula.graph import Node
from bcemo_server.problems.formula.scope import Scope
from bcemo_server.problems.problem import Problem
from bcemo_server.problems.schema import ProblemSchema

_PLACE_BYTES = 3  # The most that an inactive variable's place takes in a reply.


class ConditionalProblem(Problem):
    def __init__(
        self,
        schema: ProblemSchema,
        scope: Scope,
        conditions: Mapping[str, str],
        shown: Sequence[Node] = (),
    ) -> None:
        self.schema = schema
        self._conditions = Conditions(schema, scope, conditions)
        self._shown = Program(shown)
        # Variables' columns, and a node that is not 0 where they are active in a rested design.
        self.conditions: list[tuple[Indices, Node]] = self._conditions.pairs
        programs = [self._shown, *(program for _, program in self._conditions.programs)]
        self.scratch_width = len(schema.definitions) + sum(p.scratch_width for p in programs)
        conditional_count = sum(len(columns) for columns, _ in self.conditions)
        self.caption_bytes = 8 * len(schema.definitions) + _PLACE_BYTES * conditional_count

    def inactive(self, designs: Floats) -> Mask | None:
        return self._conditions.applied(designs)[1] if self.conditions else None

    def rested(self, designs: Floats) -> Floats:
        return self._conditions.applied(designs)[0] if self.conditions else designs

    def packed_captions(self, designs: Floats) -> PackedCaptions:
        if not (self.conditions or self.schema.definitions):
            return ()
        shown = self._shown.results(designs) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
        _, inactive = self._conditions.applied(designs)
        return tuple(
            packed(Caption(name, "", {}, 0, tuple(values), tuple(np.flatnonzero(flags).tolist())))
            for name, values, flags in zip(self.ids(designs), shown.tolist(), inactive, strict=True)
        )
