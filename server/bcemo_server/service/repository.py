"""The store as the use cases see it, with small caches of what is slow to rebuild."""

import hashlib
from collections.abc import Callable, Hashable, Sequence
from weakref import WeakValueDictionary

from cachetools import LRUCache

from bcemo_server.engine.results.standings import Page, Standings
from bcemo_server.engine.seats import Offer
from bcemo_server.engine.state import RunState
from bcemo_server.errors import ConflictError
from bcemo_server.identities import DEFAULT_PARTICIPANT_ID
from bcemo_server.problems.kinds import ProblemSpec
from bcemo_server.problems.problem import Problem
from bcemo_server.problems.tables.table import Table, TableSpec
from bcemo_server.search.population import Solutions
from bcemo_server.service.validation import checks
from bcemo_server.store.clock import now
from bcemo_server.store.encoding import encode
from bcemo_server.store.groups import GroupStore
from bcemo_server.store.records import Given, Loaded, LogRow, Member, Receipt, RunRecord
from bcemo_server.store.runs.pictures import StoredPicture
from bcemo_server.store.runs.run_store import RunStore

_STATE_BYTES = 64_000_000
_VOICE_BYTES = 50_000


class Repository:
    """No version of a run or edition of a table repeats, so a stale entry is never used."""

    def __init__(self, store: RunStore) -> None:
        self.store, self.groups = store, GroupStore(store.database)
        self._problems: LRUCache[str, Problem] = LRUCache(maxsize=16)
        self._by_digest: WeakValueDictionary[bytes, Problem] = WeakValueDictionary()
        self._states: LRUCache[str, Loaded] = LRUCache(_STATE_BYTES, _rough_bytes)
        self._standings: LRUCache[Hashable, Standings] = LRUCache(maxsize=4)
        self._offers: LRUCache[Hashable, Offer] = LRUCache(maxsize=4)  # To a group's members.
        # An owner's page asks for every member's again whenever one of them answers.
        self.favourites: LRUCache[Hashable, Solutions | None] = LRUCache(maxsize=1000)

    def create(
        self,
        record: RunRecord,
        spec: ProblemSpec,
        problem: Problem,
        state: RunState,
        receipt: Receipt | None,
        given: Sequence[Given],
        pictures: Sequence[StoredPicture] = (),
        group: Sequence[Member] = (),
    ) -> None:
        self.store.create(record, spec, problem, state, receipt, given, pictures, group)
        self._problems[record.id] = self._shared(spec, lambda: problem)

    def record(self, run_id: str) -> RunRecord:
        return self.store.record(checked_run_id(run_id))

    def first_page(self, run_id: str) -> tuple[RunRecord, Page]:
        """The start of the ranking, as far as it is stored."""
        record, page = self.store.first_page(checked_run_id(run_id))
        return self._leading_page(record) if record.roster else (record, page)

    def log(self, run_id: str) -> list[LogRow]:
        return self.store.log(run_id, DEFAULT_PARTICIPANT_ID)

    def load(self, run_id: str, receipt: Receipt | None = None) -> Loaded:
        """The run, with the stored receipt if `receipt`'s request has been here before."""
        loaded = self.store.load(checked_run_id(run_id), receipt, self._states.get(run_id))
        self._states[run_id] = loaded
        return loaded

    def commit(
        self,
        old: Loaded,
        state: RunState,
        receipt: Receipt | None,
        yields: bool = False,
        table: Table | None = None,
    ) -> RunRecord:
        """A `table` takes the place of the run's problem."""
        problem = table or self.problem(old.record)
        record = self.store.commit(
            old, state, problem, receipt, now(), yields, table.spec if table else None
        )
        self._problems[record.id] = problem
        if state is not old.state:  # The commit has ranked it, and readers soon follow.
            self._standings[record.version] = Standings.of(state)
        return record

    def problem(self, run: RunRecord | str) -> Problem:
        """As a record has it or, given the run's id, as it is now.

        Raises ConflictError if a table's rows have changed since the record was read.
        """
        if isinstance(run, str):
            cached = self._problems.get(run)
            if cached is not None and not isinstance(cached, Table):  # No other kind changes.
                return cached
            run = self.record(run)
        problem = self._problems.get(run.id)
        if problem is None or problem.schema.edition != run.schema.edition:
            spec = self.store.spec(run.id)
            problem = self._problems[run.id] = self._shared(spec, spec.build)
        if problem.schema.edition != run.schema.edition:
            raise ConflictError
        return problem

    def standings(self, record: RunRecord, loaded: Loaded | None = None) -> Standings:
        """Of the run as `record` has it. Raises ConflictError if it has changed since."""
        if record.version not in self._standings:
            loaded = loaded or self.load(record.id)
            if loaded.record.version != record.version:
                raise ConflictError
            self._standings[record.version] = Standings.of(loaded.state)
        return self._standings[record.version]

    def _shared(self, spec: ProblemSpec, build: Callable[[], Problem]) -> Problem:
        """One for all runs of a problem, so that its formulas are parsed and analysed once."""
        if isinstance(spec, TableSpec):  # Building it is quicker than hashing it.
            return build()
        digest = hashlib.sha256(encode(spec)).digest()
        return self._by_digest.get(digest) or self._by_digest.setdefault(digest, build())

    def _leading_page(self, record: RunRecord) -> tuple[RunRecord, Page]:
        """For a group, which stores no ranking. One load makes it safe from others' answers."""
        loaded = None if record.version in self._standings else self.load(record.id)
        record = loaded.record if loaded else record
        standings = self.standings(record, loaded)
        return record, standings.page(standings.rows(0, 1), self.problem(record))


def _rough_bytes(loaded: Loaded) -> int:
    """Capped at the cache's size, so that even the largest run stays cached while it is in use."""
    state = loaded.state
    solution_count = len(state.population) + len(state.archive) + 10 * len(loaded.log_rows)
    size = 200_000 + 8 * state.population.solutions.width() * solution_count
    return min(size + _VOICE_BYTES * len(loaded.voices), _STATE_BYTES)


def checked_run_id(run_id: str) -> str:
    return checks.text("run_id", run_id, required=True)
