"""An external run's count of its results.

Whoever records results locks the tally, after the candidates' rows. So results take their places in
the order of their commits, and a reader never sees a later one without all the earlier ones.
"""

from typing import Self

import sqlalchemy as sa
from msgspec import Struct
from msgspec.structs import replace

from bcemo_server.store.encoding import decode, encode
from bcemo_server.store.tables import tallies

_OF_RUN = tallies.c.run_id == sa.bindparam("run", type_=sa.Text)
_READ = sa.select(tallies.c.content).where(_OF_RUN)
_LOCK = _READ.with_for_update()
_WRITE = tallies.update().where(_OF_RUN)


class Tally(Struct, frozen=True):
    starting_count: int = 0  # Starting solutions that came with a result. The rest leaves them out.
    result_count: int = 0  # Also the place of the next result.
    failure_count: int = 0  # Retried ones included.
    latest_failure: str = ""
    streak: int = 0  # The failures since the latest success or retry.
    # The longest earlier streak since the latest retry, which is taken as usual for this simulator.
    longest_streak: int = 0
    # Whether nothing has yet shown the simulator to work since the latest retry.
    is_on_trial: bool = False

    def with_result(self, failure: str, is_retry: bool) -> Self:
        tally = replace(self, result_count=self.result_count + 1)
        if not failure:
            return replace(tally.accepting_streak(), streak=0)
        # Designs that always fail come in a row when they are retried, which is no outage.
        streak = self.streak + (self.is_on_trial or not is_retry)
        count = self.failure_count + 1
        return replace(tally, failure_count=count, latest_failure=failure, streak=streak)

    def accepting_streak(self) -> Self:
        longest = max(self.longest_streak, self.streak)
        return replace(self, longest_streak=longest, is_on_trial=False)

    def after_retry(self) -> Self:
        return replace(self, streak=0, longest_streak=0, is_on_trial=True)


def add(connection: sa.Connection, run_id: str, tally: Tally) -> None:
    connection.execute(tallies.insert(), {"run_id": run_id, "content": encode(tally)})


def read(connection: sa.Connection, run_id: str, lock: bool = False) -> Tally:
    """An empty one if the run has just been deleted."""
    content = connection.scalar(_LOCK if lock else _READ, {"run": run_id})
    return Tally() if content is None else decode(content, Tally)


def write(connection: sa.Connection, run_id: str, tally: Tally) -> None:
    connection.execute(_WRITE, {"run": run_id, "content": encode(tally)})
