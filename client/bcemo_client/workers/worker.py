"""A worker's settings: the function that evaluates designs, and where it runs."""

import functools
import math
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any

from bcemo_client.arguments import check
from bcemo_client.errors import InvalidInputError
from bcemo_client.models.pictures import with_picture_read
from bcemo_client.models.simulators.candidates import Design, Failure, Outcome
from bcemo_client.problems import pymoo_problems

Job = Callable[[Sequence[Design]], list[Outcome]]


@dataclass(frozen=True)
class Worker:
    """Evaluates an external problem's designs. Give it to `Run.work` or `Run.use`.

    `evaluate` is a pymoo `Problem`, or a function from a design to its outcome; with `batch_size`,
    from a list of at most that many designs to their outcomes. An exception is a failure.

    `concurrency` is the most calls that run at once. Without an `executor` they run on threads,
    and the default is 1. With an executor, the default is to take every design that the run offers.

    Leases are renewed while the work goes on, so `lease_seconds` is only how long the run waits
    for a worker that has died. If the server is down, the worker retries for `outage_seconds`.

    If the run pauses after many failures, `Run.work` raises PausedError or, with
    `waits_while_paused`, waits for the run's owner to end the pause.
    """

    evaluate: Any
    _: KW_ONLY
    batch_size: int | None = None
    executor: Executor | None = None
    concurrency: int | None = None
    lease_seconds: float = 60
    outage_seconds: float = 3600
    waits_while_paused: bool = False

    def __post_init__(self) -> None:
        if not (callable(self.evaluate) or pymoo_problems.is_problem(self.evaluate)):
            raise InvalidInputError("a worker needs a function or a pymoo Problem to evaluate with")
        for setting in fields(self):
            check(setting.name, getattr(self, setting.name), setting.type)
        for name in ("batch_size", "concurrency", "lease_seconds"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise InvalidInputError(f"a worker's {name} must be above 0, not {value}")

    def job(self) -> Job:
        """The function that the executor runs. It can be pickled if `evaluate` can."""
        if pymoo_problems.is_problem(self.evaluate):
            of_batch = functools.partial(pymoo_problems.evaluate, self.evaluate)
        elif self.batch_size is None:
            of_batch = functools.partial(_one_by_one, self.evaluate)
        else:
            of_batch = self.evaluate
        return functools.partial(_outcomes, of_batch)


def _one_by_one(evaluate: Callable[[Design], Outcome], designs: Sequence[Design]) -> list[Outcome]:
    return list(map(evaluate, designs))


def _outcomes(evaluate: Job, designs: Sequence[Design]) -> list[Outcome]:
    """Catches the simulator's errors where they happen, to tell them from the executor's own."""
    try:
        outcomes = list(evaluate(designs))
    except InvalidInputError:  # The worker is set up wrongly, which is no design's fault.
        raise
    except Exception as error:
        return [Failure(traceback.format_exception_only(error)[0].strip())] * len(designs)
    if len(outcomes) != len(designs):
        raise InvalidInputError(f"a batch of {len(designs)} designs gave {len(outcomes)} outcomes")
    return list(map(with_picture_read, outcomes))
