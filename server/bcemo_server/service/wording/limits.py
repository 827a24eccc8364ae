"""The limits that nothing meets, in pieces that are text and a figure by turns."""

from collections.abc import Iterator

from bcemo.v1 import problem_pb2, run_pb2
from bcemo_formats.numbers import single


class _Figure(str):
    """A piece that a client may write in the person's own way."""


def unmet_limits(run: run_pb2.Run) -> list[str]:
    if not run.unmet_limits:
        return []
    pieces = [""]
    for part in _sentence(run):
        if isinstance(part, _Figure):
            pieces += [part, ""]
        else:
            pieces[-1] += part
    return pieces


def _sentence(run: run_pb2.Run) -> Iterator[str]:
    objectives = {objective.name: objective for objective in run.objectives}
    limits = [limit for limit in run.limits.items if limit.objective in run.unmet_limits]
    yield "no solution found so far meets " if run.variables else "no row meets "
    yield "all of these limits: " if len(limits) > 1 else "this limit: "
    for place, limit in enumerate(limits):
        yield f"{'; ' * (place > 0)}{limit.objective} "
        yield from _bounds(limit, objectives[limit.objective])


def _bounds(limit: run_pb2.Limit, objective: problem_pb2.Objective) -> Iterator[str]:
    ends = [("at least ", limit.lower)] * limit.HasField("lower")
    ends += [("at most ", limit.upper)] * limit.HasField("upper")
    if len(ends) == 2 and limit.lower == limit.upper:
        ends = [("exactly ", limit.lower)]
    for place, (words, end) in enumerate(ends):
        yield " and " * (place > 0) + words
        yield objective.grades[int(end)] if objective.grades else _Figure(single(end))
    if objective.unit:
        yield f" {objective.unit}"
