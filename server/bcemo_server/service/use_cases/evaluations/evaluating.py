"""LeaseEvaluations, RenewLeases and SubmitEvaluations."""

import re
from collections.abc import Sequence

import numpy as np

from bcemo.v1 import evaluation_service_pb2 as pb
from bcemo_server.arrays import Floats
from bcemo_server.engine.state import open_batch
from bcemo_server.errors import Code, ConflictError, RefusalError, invalid, quoted
from bcemo_server.problems.problem import Problem
from bcemo_server.service.calls import Continuation
from bcemo_server.service.context import Call
from bcemo_server.service.messages import replies
from bcemo_server.service.messages.evaluations import read_result
from bcemo_server.service.repository import Repository
from bcemo_server.service.simulators import recovering, surrogate_search
from bcemo_server.service.simulators.pictures import with_stored_pictures
from bcemo_server.service.use_cases import searching
from bcemo_server.service.validation import checks, lease_terms, quotas
from bcemo_server.service.validation.request_ids import receipt_for
from bcemo_server.store.clock import now
from bcemo_server.store.records import Lease, Receipt, Result, RunRecord
from bcemo_server.store.runs.candidates import Terms

_CANDIDATE_ID = re.compile(r"c([1-9][0-9]{0,15})")
_LEASE_ID = re.compile(_CANDIDATE_ID.pattern + r"-([1-9][0-9]{0,8})")
_CANDIDATE_BYTES = 64  # Beside its variables.


def lease_evaluations(
    call: Call, request: pb.LeaseEvaluationsRequest
) -> pb.LeaseEvaluationsResponse | Continuation:
    """One attempt. The transport does the waiting, which must not occupy a job process."""
    duration = lease_terms.lease_microseconds(request)
    wanted = checks.between("max_count", request.max_count, 0, 2**31 - 1) or 1
    record = recovering.paused_if_due(call.runs, external_record(call.runs, request.run_id))
    problem = call.runs.problem(record.id)
    size = 8 * len(record.schema.variables) + problem.caption_bytes + _CANDIDATE_BYTES
    most = quotas.SOLUTIONS_BYTES // size
    progress, leased = record.summary.progress, []
    batch = range(0) if progress.is_paused else open_batch(record.summary.settings, progress)
    # Workers choose their ids unaware of each other, so each token has its own.
    receipt = receipt_for(request.request_id, request, scope=f"lease {call.grant.token_id} ")
    if record.summary.settings.uses_surrogate and _prepares(
        call.runs, record, min(wanted, most), receipt
    ):
        return Continuation()
    if batch or receipt:
        time = now()
        terms = Terms(min(wanted, most), time + duration, call.grant.token_id)
        leased = call.runs.store.candidates.lease(record.id, batch, terms, time, receipt)
    if not leased and searching.can_advance(call.runs, record):
        searching.advance(call.runs, record.id)
        return Continuation()
    candidates = _candidates(problem, leased) if leased else []
    return pb.LeaseEvaluationsResponse(candidates=candidates, run=replies.run_message(record))


def _prepares(runs: Repository, record: RunRecord, wanted: int, receipt: Receipt | None) -> bool:
    """Does one slice of what must precede a lease of the surrogate strategy, if anything must."""
    if searching.can_advance(runs, record):
        searching.advance(runs, record.id)
        return True
    return surrogate_search.proposes(runs, record, wanted, receipt)


def _candidates(problem: Problem, leased: Sequence[tuple[Lease, Floats]]) -> list[pb.Candidate]:
    inactive = problem.inactive(np.array([design for _, design in leased]))
    return [
        pb.Candidate(
            id=f"c{number + 1}",
            variables=design.tolist(),
            lease_id=f"c{number + 1}-{attempt}",
            inactive_variables=() if inactive is None else np.flatnonzero(inactive[i]).tolist(),
        )
        for i, ((number, attempt), design) in enumerate(leased)
    ]


def renew_leases(call: Call, request: pb.RenewLeasesRequest) -> pb.RenewLeasesResponse:
    until = None if request.release else now() + lease_terms.lease_microseconds(request)
    record = external_record(call.runs, request.run_id)
    leases = checks.each("lease_ids", request.lease_ids, _lease, quotas.POPULATION, required=False)
    held = call.runs.store.candidates.renew(record.id, leases, until, call.grant.token_id)
    named = zip(request.lease_ids, leases, strict=True)
    return pb.RenewLeasesResponse(lost_lease_ids=(name for name, one in named if one not in held))


def submit_evaluations(
    call: Call, request: pb.SubmitEvaluationsRequest
) -> pb.SubmitEvaluationsResponse | Continuation:
    record = external_record(call.runs, request.run_id)
    ignored = (
        call.resumed.ignored_candidate_ids if call.resumed else _report(call.runs, record, request)
    )
    try:
        if searching.can_advance(call.runs, record):
            record, _ = searching.advance(call.runs, record.id)
        record = recovering.paused_if_due(call.runs, record)
    except ConflictError:
        if call.resumed:
            raise
        # Redone from the start, the call would find its own results and report them as ignored.
        return Continuation(ignored_candidate_ids=ignored)
    run = replies.run_message(record)
    return pb.SubmitEvaluationsResponse(run=run, ignored_candidate_ids=ignored)


def _report(
    runs: Repository, record: RunRecord, request: pb.SubmitEvaluationsRequest
) -> tuple[str, ...]:
    """Records the results, and returns the ids of the candidates that had one already."""
    results = checks.each(
        "results",
        request.results,
        lambda result: (_number(result.candidate_id, record), read_result(result, record.schema)),
        quotas.POPULATION,
        required=False,
    )
    firsts: dict[int, Result] = {}
    pictured = with_stored_pictures(runs, record.id, request.results, [one for _, one in results])
    for (number, _), result in zip(results, pictured, strict=True):
        firsts.setdefault(number, result)
    recorded = runs.store.candidates.report(record.id, firsts, now())
    ignored = []
    for message, (number, _) in zip(request.results, results, strict=True):
        if number not in recorded:
            ignored.append(message.candidate_id)
        recorded.discard(number)
    return tuple(ignored)


def external_record(runs: Repository, run_id: str) -> RunRecord:
    record = runs.record(run_id)
    if not record.schema.external:
        message = f"run {quoted(run_id)} needs no workers; only an external problem does"
        raise RefusalError(Code.FAILED_PRECONDITION, "NOT_EXTERNAL", message)
    return record


def _number(candidate_id: str, record: RunRecord) -> int:
    match = _CANDIDATE_ID.fullmatch(candidate_id)
    if not match or int(match[1]) > record.summary.progress.proposed_count:
        message = f"{quoted(candidate_id)} is not the id of a candidate that this run has offered"
        raise invalid("candidate_id", message, "UNKNOWN_CANDIDATE")
    return int(match[1]) - 1


def _lease(lease_id: str) -> Lease:
    if not (match := _LEASE_ID.fullmatch(lease_id)):
        raise invalid("", f"{quoted(lease_id)} is not the lease_id of a candidate")
    return Lease(int(match[1]) - 1, int(match[2]))
