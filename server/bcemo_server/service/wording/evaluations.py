"""An `EvaluationStatus` in words, which the terminal and the page both show."""

from google.protobuf.duration_pb2 import Duration

from bcemo.v1 import evaluation_service_pb2 as pb
from bcemo.v1 import run_pb2
from bcemo_formats.simulators.durations import rough_duration
from bcemo_server.service.wording.english import counted


def headline_and_detail(status: pb.EvaluationStatus, run: run_pb2.Run) -> tuple[str, str]:
    """They hold no text of the user's, so guests may read them."""
    usual = _rough(status.typical_duration)
    match status.activity:
        case pb.ACTIVITY_PAUSED:
            headline = f"Paused: {counted(run.failures_in_a_row, 'design')} in a row failed"
            return headline, "The simulator may be broken, so no more designs are handed out."
        case pb.ACTIVITY_NO_WORKER if status.done_count or status.failed_count:
            return "No worker is running", "Designs are waiting, and no worker has come for more."
        case pb.ACTIVITY_NO_WORKER:
            return "No worker is running", "Designs are waiting for a worker to evaluate them."
        case pb.ACTIVITY_WORKER_LOST:
            held = f"It took {counted(status.lost_count, 'design')}, and let its lease expire."
            return "A worker has stopped answering", f"{held} The next worker takes over."
        case pb.ACTIVITY_SLOW:
            longest = _rough(status.longest_running)
            detail = f"It has run for {longest}, where {usual} is typical. Its lease still holds."
            return "An evaluation is taking longer than usual", detail
        case pb.ACTIVITY_WORKING if status.HasField("typical_duration"):
            return "Workers are evaluating designs", f"An evaluation typically takes {usual}."
        case pb.ACTIVITY_WORKING if status.HasField("longest_running"):
            detail = f"The first has run for {_rough(status.longest_running)}."
            return "Workers are evaluating designs", detail
        case pb.ACTIVITY_WORKING:
            return "Workers are evaluating designs", ""
    return "No evaluation is needed now", ""


def _rough(duration: Duration) -> str:
    return rough_duration(duration.ToMicroseconds() / 1e6)
