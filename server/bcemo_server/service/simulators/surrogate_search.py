"""Drives a run of the surrogate strategy: it takes in results, and proposes designs on demand."""

import itertools
import time

from bcemo_server.engine import schedule
from bcemo_server.engine.generations import trials
from bcemo_server.engine.state import RunState
from bcemo_server.engine.strategies.surrogate import Surrogate
from bcemo_server.service.messages.evaluations import result_values
from bcemo_server.service.repository import Repository
from bcemo_server.store.clock import now
from bcemo_server.store.records import Receipt, RunRecord

_SLICE_SECONDS = 0.3  # Many designs are proposed in slices, so that an answer undoes little work.


def has_news(runs: Repository, record: RunRecord) -> bool:
    """Whether any result, or the loss of a candidate, has yet to be taken in."""
    progress, store = record.summary.progress, runs.store
    return not progress.is_finished and (
        store.evaluations.tally(record.id).result_count > progress.taken_in_count
        or record.id in store.candidates.runs_with_abandoned(now())
    )


def with_results_so_far(runs: Repository, run_id: str, state: RunState) -> RunState:
    """Takes them in as they were reported, call by call, so that a crash changes nothing."""
    strategy, progress = Surrogate(runs.problem(run_id)), state.progress
    if run_id in runs.store.candidates.runs_with_abandoned(now()):
        runs.store.candidates.fail_abandoned(run_id, range(progress.proposed_count), now())
    reported = runs.store.evaluations.as_reported(run_id, progress.taken_in_count)
    # Another server may have proposed more since this state was loaded. Its commit will then fail.
    known = [one for one in reported if one.number < progress.proposed_count]
    for _, group in itertools.groupby(known, lambda one: one.report_time):
        results = {one.number: one.result for one in group if one.result}
        failure = next((one.failure for one in reversed(results.values()) if one.failure), "")
        values = result_values(results.values(), strategy.schema)
        state = trials.take_in(state, strategy, list(results), values, failure)
    return schedule.next_revision(state) if schedule.is_at_pause(state) else state


def proposes(runs: Repository, record: RunRecord, wanted: int, receipt: Receipt | None) -> bool:
    """Commits one slice of what it takes to have `wanted` designs on offer, if it takes any."""
    loaded = runs.load(record.id, receipt)
    if loaded.receipt or not trials.room(state := loaded.state):
        return False
    moment = now()
    on_offer = sum(
        one.lease_expiry <= moment
        for one in runs.store.evaluations.unreported(record.id, moment)[1]
    )
    strategy, deadline = Surrogate(runs.problem(record.id)), time.monotonic() + _SLICE_SECONDS
    for _ in range(wanted - on_offer):
        state = trials.propose(state, strategy)
        if not trials.room(state) or time.monotonic() > deadline:
            break
    runs.commit(loaded, state, loaded.receipt, yields=True)
    return state is not loaded.state
