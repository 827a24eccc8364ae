"""Pausing a run whose simulator keeps failing, and the owner's ways on from there."""

import numpy as np

from bcemo.v1 import run_service_pb2 as pb
from bcemo_server.engine.generations import outages
from bcemo_server.engine.state import FinishReason, RunState
from bcemo_server.errors import Code, RefusalError, invalid
from bcemo_server.service.repository import Repository
from bcemo_server.service.simulators.external_search import with_results_so_far
from bcemo_server.service.validation import quotas
from bcemo_server.store.records import Loaded, RunRecord


def paused_if_due(runs: Repository, record: RunRecord) -> RunRecord:
    """Every lease checks this first, so a crash after the last failure loses no pause."""
    progress = record.summary.progress
    if progress.is_finished or progress.is_paused or not _has_outage(runs, record):
        return record
    # Read in this order, a retry that came between the two reads makes the commit fail.
    loaded, tally = runs.load(record.id), runs.store.evaluations.tally(record.id)
    if not outages.is_outage(loaded.state.settings, tally.streak, tally.longest_streak):
        return loaded.record
    state = outages.paused(loaded.state, tally.streak, tally.latest_failure)
    return runs.commit(loaded, state, None, yields=True)


def recovered(
    runs: Repository, loaded: Loaded, state: RunState, request: pb.UpdateRunRequest
) -> RunState:
    """`state`, which has the rest of the request's changes, after any retry or resumption."""
    if request.retry_failed and request.resume:
        raise invalid("resume", "cannot be combined with retry_failed, which also resumes the run")
    if request.retry_failed and not loaded.record.schema.external:
        message = "only an external problem's designs can be retried; others would fail again"
        raise RefusalError(Code.FAILED_PRECONDITION, "NOT_EXTERNAL", message, "retry_failed")
    if request.resume:
        return outages.resumed(state)
    if request.retry_failed:
        _check_none_cut(state)
    elif not _is_raised_after_outage(runs, loaded.record, state):
        return state
    return _retried(runs, loaded.record.id, state)


def _has_outage(runs: Repository, record: RunRecord) -> bool:
    tally = runs.store.evaluations.tally(record.id)
    return outages.is_outage(record.summary.settings, tally.streak, tally.longest_streak)


def _is_raised_after_outage(runs: Repository, record: RunRecord, state: RunState) -> bool:
    """Whoever raises the budget of a run that failures have stopped has mended the simulator."""
    summary = record.summary
    is_raised = (state.settings.max_evaluations or 0) > (summary.settings.max_evaluations or 0)
    return (record.schema.external and is_raised and not _cut_count(state)) and (
        summary.progress.is_paused
        or summary.finish_reason is FinishReason.ALL_EVALUATIONS_FAILED
        or _has_outage(runs, record)
    )


def _retried(runs: Repository, run_id: str, state: RunState) -> RunState:
    reported = runs.store.evaluations.as_reported(run_id, 0)
    failed = [one for one in reported if one.has_failed and one.retry_number is None]
    if not failed:
        return outages.resumed(state)
    # The latest first: an outage's designs are the likeliest to work now.
    failed = failed[::-1][: quotas.POPULATION]
    state = with_results_so_far(runs, run_id, state)
    numbers, designs = tuple(one.number for one in failed), np.array([one.design for one in failed])
    return outages.retried(state, numbers, designs)


def _cut_count(state: RunState) -> int:
    """The candidates that a lowered budget has left out. Retries would queue behind them."""
    offered = state.progress.charged_count
    return max(offered - (state.settings.max_evaluations or offered), 0)


def _check_none_cut(state: RunState) -> None:
    if cut := _cut_count(state):
        least = (state.settings.max_evaluations or 0) + cut
        message = f"max_evaluations was lowered below the designs on offer; raise it to {least:,}"
        raise RefusalError(Code.FAILED_PRECONDITION, "EVALUATIONS_SPENT", message, "retry_failed")
