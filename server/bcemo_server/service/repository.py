"""Runs as the use cases see them: the store, with small caches of what is slow to rebuild."""

import functools

from cachetools import LRUCache

from bcemo_server.engine.standings import Standings
from bcemo_server.engine.state import RunState
from bcemo_server.problems.kinds import ProblemSpec
from bcemo_server.problems.problem import Problem
from bcemo_server.service import checks
from bcemo_server.service.clock import now
from bcemo_server.service.receipts import check_repeat
from bcemo_server.store.records import ConflictError, Loaded, Receipt, RunRecord
from bcemo_server.store.runs import RunStore

_STATE_BYTES = 64_000_000


class Repository:
    """A problem never changes and a revision never repeats, so no cached entry goes stale."""

    def __init__(self, store: RunStore) -> None:
        self.store = store
        self._problems: LRUCache[str, Problem] = LRUCache(maxsize=16)
        self._states: LRUCache[str, RunState] = LRUCache(_STATE_BYTES, _rough_bytes)
        self.standings = functools.lru_cache(maxsize=4)(self._standings)

    def create(
        self,
        record: RunRecord,
        spec: ProblemSpec,
        problem: Problem,
        state: RunState,
        receipt: Receipt | None,
    ) -> None:
        self.store.create(record, spec, problem, state, receipt)
        self._problems[record.id] = problem

    def record(self, run_id: str) -> RunRecord:
        return self.store.record(checked_run_id(run_id))

    def load(self, run_id: str, receipt: Receipt | None = None) -> Loaded:
        """The run, with the stored receipt if `receipt`'s request has been here before."""
        request_id = receipt.request_id if receipt else ""
        loaded = self.store.load(checked_run_id(run_id), request_id, self._states.get(run_id))
        self._states[run_id] = loaded.state
        if receipt and loaded.receipt:
            check_repeat(receipt, loaded.receipt)
        return loaded

    def commit(
        self, old: Loaded, state: RunState, receipt: Receipt | None, yields: bool = False
    ) -> RunRecord:
        return self.store.commit(old, state, self.problem(old.record.id), receipt, now(), yields)

    def problem(self, run_id: str) -> Problem:
        if run_id not in self._problems:
            self._problems[run_id] = self.store.spec(run_id).build()
        return self._problems[run_id]

    def _standings(self, run_id: str, revision: int) -> Standings:
        state = self.load(run_id).state
        if state.progress.revision != revision:
            raise ConflictError
        return Standings(state.population, state.learner)


def _rough_bytes(state: RunState) -> int:
    """No more than the cache holds, so that even the largest run stays while it is in use."""
    solution_count = len(state.population) + len(state.archive) + 10 * len(state.log)
    return min(200_000 + 8 * state.population.solutions.width() * solution_count, _STATE_BYTES)


def checked_run_id(run_id: str) -> str:
    return checks.text("run_id", run_id, required=True)
