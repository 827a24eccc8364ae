"""Multi-objective NM-landscapes, random or from their terms."""

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from typing import NamedTuple, Self

from bcemo.v1 import landscape_pb2
from bcemo.v1.landscape_service_pb2 import EvaluateLandscapeRequest
from bcemo_client.arguments import checked
from bcemo_client.errors import InvalidInputError
from bcemo_client.problems.problem import Problem, load_problem
from bcemo_formats.documents import read_document

_BATCH_BYTES = 3_000_000  # Keeps a batch's reply under gRPC's default maximum of 4 MiB.


class Term(NamedTuple):
    variables: Sequence[int]
    coefficient: float


class Polynomial(NamedTuple):
    """One objective. A variable counts +1 where it equals `optimum`, and -1 elsewhere."""

    terms: Sequence[Term]
    optimum: str


class Landscape:
    def __init__(self, message: landscape_pb2.Landscape) -> None:
        self.message = message

    @classmethod
    def random(
        cls,
        variable_count: int,
        max_orders: Sequence[int],
        *,
        sigma: float | None = None,
        seed: int = 0,
        shared_coefficients: bool = False,
        terms_per_order: int | None = None,
    ) -> Self:
        """An objective for each of `max_orders`, with every term up to that order, or a sample."""
        recipe = {
            "max_orders": max_orders,
            "sigma": sigma,
            "seed": seed,
            "shared_coefficients": shared_coefficients,
            "terms_per_order": terms_per_order,
        }
        return cls._read({"variable_count": variable_count, "random": recipe})

    @classmethod
    def explicit(cls, variable_count: int, objectives: Iterable[Polynomial]) -> Self:
        listed = [
            {"terms": [Term(*term)._asdict() for term in terms], "optimum": optimum}
            for terms, optimum in objectives
        ]
        return cls._read({"variable_count": variable_count, "explicit": {"objectives": listed}})

    @property
    def objectives(self) -> list[Polynomial]:
        """The terms, which only an explicit landscape has. See `Client.expand_landscape`."""
        if not self.message.HasField("explicit"):
            raise ValueError("a random landscape's terms come from Client.expand_landscape")
        return [
            Polynomial([Term(tuple(t.variables), t.coefficient) for t in o.terms], o.optimum)
            for o in self.message.explicit.objectives
        ]

    @property
    def objective_count(self) -> int:
        return len(self.message.random.max_orders or self.message.explicit.objectives)

    def problem(self) -> Problem:
        """The landscape as a problem for `Client.create_run`."""
        problem = Problem({})
        problem.request.problem.landscape.CopyFrom(self.message)
        return problem

    def batches(self, solutions: Iterable[str]) -> Iterator[EvaluateLandscapeRequest]:
        """Splits `solutions` over one or more requests, so that no message is too large."""
        if isinstance(solutions, str):
            raise TypeError("solutions must be a list of strings, not one string")
        solutions = list(solutions)
        size = _BATCH_BYTES // max(8 * self.objective_count, self.message.variable_count // 8, 1)
        for start in range(0, len(solutions) or 1, size):
            yield EvaluateLandscapeRequest(
                landscape=self.message, solutions=solutions[start : start + size]
            )

    @classmethod
    def _read(cls, document: object) -> Self:
        return cls(read_document(document, landscape_pb2.Landscape(), "landscape"))


@checked
def load_landscape(path: str | PathLike[str]) -> Landscape:
    """The landscape of a problem file."""
    problem = load_problem(path).request.problem
    if not problem.HasField("landscape"):
        raise InvalidInputError(f'{path}: its problem is not a "landscape"')
    return Landscape(problem.landscape)
