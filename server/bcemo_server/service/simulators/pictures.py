"""The pictures that workers return with their results."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from bcemo.v1.evaluation_service_pb2 import EvaluationResult
from bcemo.v1.run_pb2 import Preference, Query, Solution
from bcemo_formats.pictures.sources import refusal_attribute
from bcemo_server.errors import RefusalError
from bcemo_server.service.messages.pictures import PictureIntake
from bcemo_server.service.repository import Repository
from bcemo_server.store.records import Result, RunRecord

Showing = TypeVar("Showing", Query, Preference)

_RECALLED_AT_ONCE = 1000


def with_stored_pictures(
    runs: Repository, run_id: str, messages: Sequence[EvaluationResult], results: Sequence[Result]
) -> Sequence[Result]:
    """A bad picture never costs its result, which may have taken hours."""
    if not any(message.HasField("picture") for message in messages):
        return results
    intake = PictureIntake(runs.store.pictures.byte_count(run_id))
    results = [_with_picture(intake, *pair) for pair in zip(messages, results, strict=True)]
    runs.store.pictures.add(run_id, intake.pictures())
    return results


def _with_picture(intake: PictureIntake, message: EvaluationResult, result: Result) -> Result:
    if message.picture.HasField("link"):
        cause = "only the run's owner may make browsers contact another site; send the image"
    else:
        try:
            return replace(result, picture_id=intake.take(message.picture))
        except RefusalError as refusal:
            cause = refusal.message
    return replace(result, attributes=result.attributes | refusal_attribute(cause))


def pictured(
    runs: Repository, record: RunRecord, solutions: Iterable[Solution]
) -> Iterator[Solution]:
    """The same messages, in which each evaluated design has the picture of its first success."""
    solutions = iter(solutions)
    if record.schema.external and runs.store.pictures.has_any(record.id):
        while some := list(islice(solutions, _RECALLED_AT_ONCE)):
            _name_pictures(runs, record.id, some)
            yield from some
    yield from solutions


def _name_pictures(runs: Repository, run_id: str, solutions: Sequence[Solution]) -> None:
    # A solution from an earlier run has no variables, and a predicted one had no picture yet.
    if known := [s for s in solutions if s.variables and (s.measurement_count or not s.estimated)]:
        designs = np.array([solution.variables[:] for solution in known])
        for solution, result in zip(
            known, runs.store.evaluations.recall(run_id, designs), strict=True
        ):
            solution.picture_id = result.picture_id if result else ""


def with_pictures(runs: Repository, record: RunRecord, message: Showing) -> Showing:
    if record.schema.external and runs.store.pictures.has_any(record.id):
        _name_pictures(runs, record.id, message.solutions)
    return message
