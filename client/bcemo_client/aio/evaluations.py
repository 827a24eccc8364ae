"""The calls of EvaluationService."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from bcemo.v1 import evaluation_service_pb2 as pb
from bcemo_client.aio.handle import Handle
from bcemo_client.errors import PausedError
from bcemo_client.models.simulators.candidates import Candidate
from bcemo_client.models.simulators.evaluations import Evaluations, EvaluationStatus
from bcemo_formats.documents import invalid

MOST_AT_ONCE = 20_000  # The most candidates that one call asks to lease.
_MOST_SECONDS = 10**9  # More than any server allows, and less than a Duration can hold.
_MOST_SUBMITTED_BYTES = 32_000_000  # Of one call's results; half of what a server takes.


async def lease(
    handle: Handle, count: int, seconds: float, wait: float, request_id: str
) -> list[Candidate]:
    request = pb.LeaseEvaluationsRequest(
        run_id=handle.info.id, max_count=min(count, MOST_AT_ONCE), request_id=request_id
    )
    request.lease_duration.FromTimedelta(_duration("seconds", seconds))
    request.wait.FromTimedelta(_duration("wait", wait))
    method = handle.connection.evaluations.LeaseEvaluations
    response = await handle.call(method, request, work_seconds=wait)
    return [Candidate.from_message(message, handle.info) for message in response.candidates]


def _duration(name: str, seconds: float) -> timedelta:
    if not 0 <= seconds <= _MOST_SECONDS:
        raise invalid(name, f"must be from 0 to {_MOST_SECONDS:,} seconds, not {seconds}")
    return timedelta(seconds=float(seconds))


async def renew(handle: Handle, held: Iterable[Candidate], seconds: float | None) -> set[str]:
    """Extends the leases, or releases them if `seconds` is None. Returns the ids of lost ones."""
    request = pb.RenewLeasesRequest(
        run_id=handle.info.id, lease_ids=(one.lease_id for one in held), release=seconds is None
    )
    if seconds is not None:
        request.lease_duration.FromTimedelta(timedelta(seconds=seconds))
    response = await handle.connection.call(handle.connection.evaluations.RenewLeases, request)
    return set(response.lost_lease_ids)


async def submit(handle: Handle, results: Iterable[pb.EvaluationResult]) -> list[str]:
    """Returns the ids of the candidates that had a result already."""
    ignored: list[str] = []
    for part in _in_parts(results):
        request = pb.SubmitEvaluationsRequest(run_id=handle.info.id, results=part)
        response = await handle.call(handle.connection.evaluations.SubmitEvaluations, request)
        ignored += response.ignored_candidate_ids
    return ignored


def _in_parts(results: Iterable[pb.EvaluationResult]) -> Iterator[list[pb.EvaluationResult]]:
    part, size = list[pb.EvaluationResult](), 0
    for result in results:
        if size > _MOST_SUBMITTED_BYTES:
            yield part
            part, size = [], 0
        part.append(result)
        size += result.ByteSize()
    yield part


async def listed(handle: Handle) -> Evaluations:
    request = pb.ListEvaluationsRequest(run_id=handle.info.id, page_size=MOST_AT_ONCE)
    pages = handle.connection.pages(handle.connection.evaluations.ListEvaluations, request)
    return Evaluations([one async for page in pages for one in page.evaluations], handle.info)


async def status(handle: Handle) -> EvaluationStatus:
    request = pb.GetEvaluationStatusRequest(run_id=handle.info.id)
    method = handle.connection.evaluations.GetEvaluationStatus
    return EvaluationStatus.from_message(await handle.connection.call(method, request))


def check_not_paused(handle: Handle) -> None:
    """For a caller that would otherwise wait for evaluations that cannot come."""
    if handle.info.paused and handle.info.state == "awaiting_evaluations":
        advice = "Mend the simulator and call retry_failed(), or resume() to go on without them"
        raise PausedError(f"{handle.info.pause_reason()}. {advice}", "RUN_PAUSED")
