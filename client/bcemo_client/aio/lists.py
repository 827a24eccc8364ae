"""A run's population and answers, read page by page."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from typing import TypeVar

from bcemo.v1 import run_service_pb2 as pb
from bcemo_client.aio.handle import Handle
from bcemo_client.errors import InvalidInputError, StateError
from bcemo_client.models.history import Preference
from bcemo_client.models.results.population import Population
from bcemo_client.models.solution import Solution, read_solutions

Result = TypeVar("Result")

_PAGE_SIZE = 20_000  # Large, so that most runs are read in one call.
_READ_ATTEMPTS = 5  # A read of the population starts again if the run changes meanwhile.


async def population(handle: Handle, limit: int | None) -> Population:
    check_limit(limit)
    return Population(await _of_one_revision(lambda: _read_population(handle, limit)), handle.info)


async def ranking_csv(handle: Handle) -> bytes:
    return await _of_one_revision(lambda: _read_ranking_csv(handle))


async def preferences(handle: Handle) -> list[Preference]:
    request = pb.ListPreferencesRequest(run_id=handle.info.id, page_size=_PAGE_SIZE)
    return [
        Preference.from_message(message, handle.info)
        async for page in handle.connection.pages(handle.methods.ListPreferences, request)
        for message in page.preferences
    ]


def check_limit(limit: int | None) -> None:
    if limit is not None and limit < 0:
        raise InvalidInputError(f"limit must be 0 or more, not {limit}", "INVALID_FIELD", "limit")


def hidden() -> StateError:
    message = "the group's result is hidden until you have finished"
    return StateError(message, "HIDDEN_UNTIL_FINISHED")


async def _of_one_revision(read: Callable[[], Awaitable[Result]]) -> Result:
    for _ in range(_READ_ATTEMPTS - 1):
        with suppress(StateError):  # The ranking changed between two pages.
            return await read()
    return await read()


async def _read_ranking_csv(handle: Handle) -> bytes:
    request = pb.ExportRankingRequest(run_id=handle.info.id)
    pages = handle.connection.pages(handle.methods.ExportRanking, request)
    return b"".join([page.csv.encode() async for page in pages])


async def _read_population(handle: Handle, limit: int | None) -> list[Solution]:
    page_size = min(limit or _PAGE_SIZE, _PAGE_SIZE)
    request = pb.GetPopulationRequest(run_id=handle.info.id, page_size=page_size)
    solutions: list[Solution] = []
    async with aclosing(handle.connection.pages(handle.methods.GetPopulation, request)) as pages:
        async for page in pages:
            if page.participant_id and not handle.participant_id:
                raise hidden()
            solutions += read_solutions(page.solutions, handle.info)
            if limit is not None and len(solutions) >= limit:
                break
    return solutions[:limit]
