"""What the store hands out, beside the engine's own state."""

from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from bcemo_server.arrays import Floats
from bcemo_server.engine.groups import pacing
from bcemo_server.engine.people.log import Entry, Query
from bcemo_server.engine.people.roster import Roster, Turnout
from bcemo_server.engine.results.summary import summarise
from bcemo_server.engine.seats import turnout_of
from bcemo_server.engine.state import RunState, Summary
from bcemo_server.problems.captions import PackedCaptions
from bcemo_server.problems.problem import Problem
from bcemo_server.problems.schema import ProblemSchema


class Outline(Struct, frozen=True):
    """A member's own run without its solutions, learner and log."""

    summary: Summary
    query: Query | None
    query_captions: PackedCaptions
    turnout: Turnout
    based_on: tuple[int, int]  # The `own_version` of the group's run that it was made from.

    @classmethod
    def of(cls, state: RunState, problem: Problem, run: "RunRecord") -> "Outline":
        summary, query = summarise(state), state.sole_participant.query
        captions = problem.packed_captions(query.solutions.variables) if query else ()
        turnout = turnout_of(summary, has_taste=state.value_model is not None)
        return cls(summary, query, captions, turnout, run.own_version)


class Member(Struct, frozen=True):
    id: str
    display_name: str
    weight: float = 1.0
    number: int = 0  # In the order of adding.
    revision: int = 0
    update_time: int = 0
    outline: Outline | None = None  # None until they have begun.

    @property
    def turnout(self) -> Turnout:
        return self.outline.turnout if self.outline else Turnout(members=1)


class RunRecord(Struct, frozen=True):
    """A run without its problem, population, learner and log."""

    id: str
    owner: str  # A principal.
    display_name: str
    create_time: int  # Microseconds since 1970, UTC.
    update_time: int
    schema: ProblemSchema
    summary: Summary
    query: Query | None
    query_captions: PackedCaptions
    roster: Roster | None = None  # In a group's run.
    member: Member | None = None  # In a member's own view of that.
    is_closed: bool = False  # In either.
    labels: dict[str, str] = {}  # Sorted by key.

    @classmethod
    def new(
        cls,
        run_id: str,
        owner: str,
        display_name: str,
        time: int,
        problem: Problem,
        state: RunState,
    ) -> "RunRecord":
        schema, query = problem.schema, state.sole_participant.query
        packed_captions = problem.packed_captions(query.solutions.variables) if query else ()
        return cls(
            run_id,
            owner,
            display_name,
            time,
            time,
            schema,
            summarise(state),
            query,
            packed_captions,
        ).with_roster(state.group.roster if state.group else None)

    def with_roster(self, roster: Roster | None) -> "RunRecord":
        if roster is None:
            return self
        summary = pacing.summary_of(self.summary, roster)
        is_closed = summary.progress.has_stopped_asking
        return replace(self, summary=summary, roster=roster, is_closed=is_closed)

    @property
    def revision(self) -> int:
        """As callers see it. A group's also counts its members' changes."""
        return self.summary.progress.revision + (self.roster.changes if self.roster else 0)

    @property
    def version(self) -> tuple[str, int, int, str]:
        """Identifies one state of one run, even after the database is restored from a copy."""
        return self.id, self.revision, self.update_time, self.member.id if self.member else ""

    @property
    def own_version(self) -> tuple[int, int]:
        """Like `version`, but a group's stays the same when only its members change."""
        return self.summary.progress.revision, self.update_time

    @property
    def is_over(self) -> bool:
        """Whether it is a group's run that expects no more answers."""
        summary, roster = self.summary, self.roster
        return roster is not None and pacing.is_over(summary.settings, summary.progress, roster)

    @property
    def may_see_group(self) -> bool:
        """False in the view of a member who must not be shown the group's result yet."""
        terms = self.summary.settings.group
        return (
            not (self.member and terms) or terms.shows_result or self.summary.progress.is_finished
        )

    @property
    def may_search(self) -> bool:
        progress = self.summary.progress
        return not (progress.is_finished or progress.awaits_members) and self.query is None

    def updated(self, time: int, problem: Problem, state: RunState) -> "RunRecord":
        record = self.new(self.id, self.owner, self.display_name, time, problem, state)
        return replace(record, create_time=self.create_time, labels=self.labels)


class Lease(NamedTuple):
    number: int  # Of the candidate.
    attempt: int  # How often the candidate has been leased, this time included.


class Result(Struct, frozen=True):
    values: tuple[float, ...] = ()  # Raw objectives, then constraints; none if it failed.
    failure: str = ""
    attributes: dict[str, str] = {}  # Whatever else the worker returned.
    picture_id: str = ""


class Given(NamedTuple):
    """A starting solution of an external run."""

    design: Floats
    label: str
    result: Result | None


class Evaluation(Struct, frozen=True, kw_only=True):
    """A candidate with all that is known of it. Times are None if an earlier version stored it."""

    number: int  # In the order of offering. Starting solutions with a result are below 0.
    design: Floats
    result: Result | None
    position: int | None  # In the order of results, in which starting solutions are below 0 too.
    label: str
    first_lease_time: int | None
    lease_time: int | None  # When the latest lease began.
    lease_expiry: int  # 0 unless a lease holds, or has expired.
    report_time: int | None
    retry_of: int | None  # The number of the failed candidate that this one tries again.
    retry_number: int | None  # That of the candidate that tries this one again.

    @property
    def has_failed(self) -> bool:
        return bool(self.result and self.result.failure)

    @property
    def duration(self) -> int | None:
        if self.lease_time is None or self.report_time is None:
            return None
        return max(self.report_time - self.lease_time, 0)  # Two servers' clocks may differ.


class Receipt(Struct, frozen=True, omit_defaults=True):
    """What a request id was used for, so that a repeat can be told from a mistake."""

    request_id: str
    digest: bytes
    preference_id: str = ""
    target_generation: int | None = None
    opened_query_count: int | None = None
    reached_generation: int = 0
    leases: tuple[Lease, ...] = ()
    token_id: str = ""
    token_salt: bytes = b""
    effect: str = ""  # Of an answer.
    reply: bytes = b""  # Of UpdateRows, without the run.


class Part(NamedTuple):
    stamp: int
    value: Any


class LogRow(NamedTuple):
    participant_id: str
    entry: Entry
    create_time: int


class Loaded(Struct, frozen=True):
    """A run as one snapshot had it, with the receipt that the caller asked about."""

    record: RunRecord
    state: RunState
    # What `state` was made of, so that a later load can read only what has changed.
    parts: dict[str, Part]
    log_rows: tuple[LogRow, ...]
    receipt: Receipt | None = None
    voices: dict[str, Part] = {}  # A group's, by member.
