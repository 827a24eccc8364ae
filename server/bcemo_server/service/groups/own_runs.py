"""A repository that shows a group's run as one member's own, and can show nothing else.

Every use case for one person works on it unchanged.
"""

from contextlib import suppress

from msgspec.structs import replace

from bcemo_server.engine import seats
from bcemo_server.engine.effort import Effort
from bcemo_server.engine.groups import panel
from bcemo_server.engine.groups.limits import limits_for
from bcemo_server.engine.results.standings import Page
from bcemo_server.engine.state import FinishReason, Phase, RunState, Summary
from bcemo_server.errors import Code, ConflictError, RefusalError
from bcemo_server.problems.tables.table import Table
from bcemo_server.service.repository import Repository
from bcemo_server.store.clock import now
from bcemo_server.store.groups import Seated, receipt_scope
from bcemo_server.store.records import Loaded, LogRow, Member, Outline, Receipt, RunRecord


class OwnRuns(Repository):
    """It serves one call."""

    def __init__(self, group: Repository, member_id: str) -> None:
        vars(self).update(vars(group))  # The store and the caches are shared.
        self.group, self.member_id = group, member_id
        self.receipt_scope = receipt_scope(member_id)
        self._latest: tuple[Seated, Loaded] | None = None

    def record(self, run_id: str) -> RunRecord:
        return self.records(run_id)[0]

    def records(self, run_id: str, commits: bool = False) -> tuple[RunRecord, RunRecord]:
        """The member's and the group's. If it `commits`, a query that it shows is on disk."""
        run, member = self.groups.record(run_id, self.member_id)
        if member.outline and member.outline.based_on == run.own_version:
            return _own_record(run, member, member.outline), run
        loaded = self.load(run_id)
        assert self._latest is not None
        seated = self._latest[0]
        is_due = commits and not seated.run.record.summary.progress.has_stopped_asking
        if is_due and _has_caught_up(seated, loaded.state):
            return self._stored(seated, loaded.state, None), self.group.record(run_id)
        return loaded.record, seated.run.record

    def state(self, run_id: str) -> RunState:
        return self._own_run(self._seated(run_id, None))

    def load(self, run_id: str, receipt: Receipt | None = None) -> Loaded:
        seated = self._seated(run_id, receipt)
        run, member = seated.run, seated.member
        state = self._own_run(seated)
        outline = member.outline
        if not (outline and outline.based_on == run.record.own_version):
            outline = Outline.of(state, self.problem(run.record), run.record)
        record = _own_record(run.record, member, outline)
        loaded = Loaded(record, state, {}, seated.log_rows, seated.receipt)
        self._latest = seated, loaded
        return loaded

    def commit(
        self,
        old: Loaded,
        state: RunState,
        receipt: Receipt | None,
        yields: bool = False,
        table: Table | None = None,
    ) -> RunRecord:
        assert self._latest is not None
        seated, loaded = self._latest
        assert old.state is loaded.state
        is_closed = seated.run.record.summary.progress.has_stopped_asking
        if state is old.state and (is_closed or receipt is None or old.receipt):
            return old.record
        if is_closed:
            raise closed()
        return self._stored(seated, state, self._scoped(receipt))

    def refit_panel(self) -> None:
        """Fits the panel's prior again if that is due, which it tells without reading anything."""
        assert self._latest is not None
        run = self._latest[0].run
        if _is_fit_due(run) and _is_fit_due(heard := self.group.load(run.record.id)):
            prior = panel.fitted(heard.state)
            latest = self.group.load(run.record.id)  # A search may have committed during the fit.
            with suppress(ConflictError):  # The next answer tries again.
                self.group.commit(latest, panel.with_prior(latest.state, prior), None)

    def first_page(self, run_id: str) -> tuple[RunRecord, Page]:
        return self._leading_page(self.record(run_id))

    def log(self, run_id: str) -> list[LogRow]:
        return self.groups.log(run_id, self.member_id)

    def _seated(self, run_id: str, receipt: Receipt | None) -> Seated:
        earlier = self._states.get(key := f"{run_id} without voices")
        seated = self.groups.load(run_id, self.member_id, self._scoped(receipt), earlier)
        self._states[key] = seated.run
        return seated

    def _scoped(self, receipt: Receipt | None) -> Receipt | None:
        """Members choose their request ids unaware of each other, and must stay so."""
        return receipt and replace(receipt, request_id=self.receipt_scope + receipt.request_id)

    def _own_run(self, seated: Seated) -> RunState:
        record, run = seated.run.record, seated.run.state
        key = record.id, record.own_version, limits_for(run.settings, self.member_id)
        if key not in self._offers:
            self._offers[key] = seats.offer(run, self.member_id)
        problem = self.problem(record)
        seat = seated.seat or seats.new_seat(run, self.member_id, problem)
        return seats.own_run(run, seat, self._offers[key], problem)

    def _stored(self, seated: Seated, state: RunState, receipt: Receipt | None) -> RunRecord:
        run, problem = seated.run, self.problem(seated.run.record)
        outline, old = Outline.of(state, problem, run.record), seated.member
        member = replace(old, revision=old.revision + 1, update_time=now(), outline=outline)
        self.groups.commit(seated, member, seats.seat_of(state, run.state, problem), receipt)
        return _own_record(run.record, member, outline)


def closed() -> RefusalError:
    message = "the run's owner has closed it, so it takes no more answers or participants"
    return RefusalError(Code.FAILED_PRECONDITION, "RUN_CLOSED", message)


def _is_fit_due(run: Loaded) -> bool:
    assert run.record.roster is not None
    return panel.is_fit_due(run.state, run.record.roster.turnout)


def _has_caught_up(seated: Seated, state: RunState) -> bool:
    """Whether reading the member's run has opened, withdrawn or ended any of their queries."""
    seat = seated.seat
    return (
        seat is None or seat.person is not state.sole_participant or seat.progress != state.progress
    )


def _own_record(run: RunRecord, member: Member, outline: Outline) -> RunRecord:
    summary = _own_summary(run.summary, outline.summary, member)
    return replace(
        run,
        update_time=max(run.update_time, member.update_time),
        summary=summary,
        query=None if summary.progress.is_finished else outline.query,
        query_captions=outline.query_captions,
        roster=None,
        member=member,
        is_closed=run.summary.progress.has_stopped_asking,
    )


def _own_summary(group: Summary, own: Summary, member: Member) -> Summary:
    """The member's own queries and learning, with the settings and the search of the group."""
    settings = replace(
        group.settings, max_queries=own.settings.max_queries, limits=own.settings.limits
    )
    revision = group.progress.revision + member.revision
    progress = replace(group.progress, revision=revision, awaits_members=False, effort=Effort())
    is_cut_short = progress.has_stopped_asking and not own.progress.is_finished
    if seats.is_early(progress, own.progress) and not is_cut_short:
        return replace(own, settings=settings, progress=progress, finish_reason=group.finish_reason)
    reason = FinishReason.STOPPED_ASKING if is_cut_short else own.finish_reason
    progress = replace(
        progress,
        is_finished=own.progress.is_finished or is_cut_short,
        phase=Phase.FINAL_SEARCH if is_cut_short else own.progress.phase,
        pause_generation=progress.generation,
        why_asking_ended=reason,
    )
    return replace(own, settings=settings, progress=progress, finish_reason=reason)
