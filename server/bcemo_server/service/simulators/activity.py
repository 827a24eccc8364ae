"""What an external run's workers are doing, as far as their leases and results show."""

import statistics
from collections.abc import Sequence
from contextlib import closing

from bcemo.v1 import evaluation_service_pb2 as pb
from bcemo.v1 import run_pb2
from bcemo_server.service.repository import Repository
from bcemo_server.store.records import Evaluation, RunRecord

_SECOND = 1_000_000
_RECENT_RESULTS = 50  # The typical duration is the median among this many.
# An evaluation is slow if it has taken this many times the typical one, and at least this long.
_SLOW_FACTOR, _LEAST_SLOW = 3, 10 * _SECOND
_BETWEEN_LEASES = 3 * _SECOND  # A worker that has just reported is about to lease again.


def status_message(
    runs: Repository, record: RunRecord, run: run_pb2.Run, now: int
) -> pb.EvaluationStatus:
    tally, unreported = runs.store.evaluations.unreported(record.id, now)
    start = max(tally.result_count - _RECENT_RESULTS, 0)
    with closing(runs.store.evaluations.as_reported(record.id, start)) as rows:
        recent = list(rows)
    running = [one for one in unreported if one.lease_expiry > now]
    idle = [one for one in unreported if one.lease_expiry <= now and _is_wanted(one, record)]
    retried_count = record.summary.progress.retried_count
    status = pb.EvaluationStatus(
        done_count=tally.result_count - tally.failure_count,
        failed_count=tally.failure_count - retried_count,
        running_count=len(running),
        waiting_count=len(idle),
        lost_count=sum(one.lease_expiry > 0 for one in idle),
        retried_count=retried_count,
        starting_count=tally.starting_count,
        latest_failure=tally.latest_failure,
    )
    _add_times(status, recent, running, now)
    status.activity = _activity(status, run)
    return status


def _is_wanted(unreported: Evaluation, record: RunRecord) -> bool:
    budget, progress = record.summary.settings.max_evaluations, record.summary.progress
    is_affordable = budget is None or unreported.number < budget + progress.retried_count
    return is_affordable and not progress.is_finished


def _add_times(
    status: pb.EvaluationStatus,
    recent: Sequence[Evaluation],
    running: Sequence[Evaluation],
    now: int,
) -> None:
    if recent and (last := recent[-1].report_time):
        status.last_result_time.FromMicroseconds(last)
        status.since_last_result.FromMicroseconds(max(now - last, 0))
    # Failures tend to be quick, and would make every success look slow.
    if durations := [d for one in recent if not one.has_failed and (d := one.duration) is not None]:
        status.typical_duration.FromMicroseconds(int(statistics.median(durations)))
    if starts := [one.lease_time for one in running if one.lease_time]:
        status.longest_running.FromMicroseconds(max(now - min(starts), 0))


def _activity(status: pb.EvaluationStatus, run: run_pb2.Run) -> pb.Activity.ValueType:
    if run.paused:
        return pb.ACTIVITY_PAUSED
    if status.running_count:
        usual = max(_SLOW_FACTOR * status.typical_duration.ToMicroseconds(), _LEAST_SLOW)
        is_over = status.longest_running.ToMicroseconds() > usual
        is_slow = is_over and status.HasField("typical_duration")
        return pb.ACTIVITY_SLOW if is_slow else pb.ACTIVITY_WORKING
    if run.state != run_pb2.RUN_STATE_AWAITING_EVALUATIONS:
        return pb.ACTIVITY_NOT_NEEDED
    since = status.since_last_result.ToMicroseconds()
    if status.HasField("since_last_result") and since < _BETWEEN_LEASES:
        return pb.ACTIVITY_WORKING
    return pb.ACTIVITY_WORKER_LOST if status.lost_count else pb.ACTIVITY_NO_WORKER
