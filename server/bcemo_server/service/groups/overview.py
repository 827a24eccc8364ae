"""GetGroupOverview."""

from collections.abc import Iterator

import numpy as np

from bcemo.v1 import group_service_pb2 as pb
from bcemo.v1 import run_pb2
from bcemo_server.arrays import Floats
from bcemo_server.engine.groups import outcomes
from bcemo_server.engine.groups.disagreements import Camp, Disagreement, disagreements
from bcemo_server.engine.groups.limits import binding
from bcemo_server.engine.groups.outcomes import Loss, Outcome
from bcemo_server.engine.results import findings
from bcemo_server.engine.results.standings import Page, Standings
from bcemo_server.engine.state import Summary
from bcemo_server.errors import Code, RefusalError
from bcemo_server.search.population import Solutions
from bcemo_server.service.context import Call
from bcemo_server.service.groups.managing import group_record
from bcemo_server.service.groups.own_runs import OwnRuns
from bcemo_server.service.messages import groups, paging, replies
from bcemo_server.service.repository import Repository
from bcemo_server.service.validation import checks
from bcemo_server.service.wording import groups as wording
from bcemo_server.store.records import Loaded, Member

_MOST_IN_CAMP = 20
_LEAST_RELIABILITY = 0.5  # Below this a member's taste is no ground for a disagreement.
_PAGE_BYTES = 1_000_000  # Leaves room for the run and the two choices.


def get_group_overview(
    call: Call, request: pb.GetGroupOverviewRequest
) -> pb.GetGroupOverviewResponse:
    size = paging.page_size(request.page_size, default=50, most=200)
    run_id = group_record(call.runs, request.run_id).id
    start = paging.start_within(run_id, request.page_token)
    overview = Overview(call.runs, call.runs.load(run_id))
    search = checks.text("search", request.search)
    members = call.runs.groups.listed(run_id, start, size + 1, search, request.missing_only)
    page = paging.fitting(map(overview.participant, members[:size]), _PAGE_BYTES)
    page = page or list(map(overview.participant, members[:1]))
    response = overview.of_group()
    response.participants.extend(page)
    if len(page) < len(members):
        response.next_page_token = paging.token((run_id, members[len(page)].number))
    return response


class Overview:
    """One revision of a group's run, as its owner may see it."""

    def __init__(self, runs: Repository, loaded: Loaded) -> None:
        self._runs, self._record, self._state = runs, loaded.record, loaded.state
        assert loaded.state.group is not None
        self._voices = {voice.participant_id: voice for voice in loaded.state.group.voices}
        self._outcomes: tuple[Outcome, ...] = ()
        self._importances: dict[str, Floats] = {}
        standings = runs.standings(loaded.record, loaded)
        if loaded.state.population.feasible_count and loaded.state.value_model:
            leader = standings.leader()
            self._outcomes = outcomes.outcomes(loaded.state, leader)
            self._importances = outcomes.importances(loaded.state, leader)

    def of_group(self) -> pb.GetGroupOverviewResponse:
        """All but the list of participants."""
        response = pb.GetGroupOverviewResponse(
            run=replies.run_message(self._record),
            disagreements=map(self._disagreement, self._disagreements()),
            limits=self._limits(),
        )
        for message, outcome in zip(
            (response.choice, response.other_choice), self._outcomes, strict=False
        ):
            message.CopyFrom(self._choice(outcome))
        missing = self._runs.groups.missing_names(self._record.id, wording.MOST_NAMED)
        response.wording.CopyFrom(wording.group_wording(response, missing))
        return response

    def participant(self, member: Member) -> pb.ParticipantOverview:
        terms = self._state.settings.group
        assert terms is not None
        message = pb.ParticipantOverview(
            participant=groups.participant_message(member),
            state=pb.PARTICIPANT_STATE_NOT_STARTED,
            missing=member.id not in self._voices,
            limits=groups.limits_message(terms.limits.get(member.id, ()), self._record.schema),
        )
        message.update_time.FromMicroseconds(member.update_time)
        if member.outline:
            _add_progress(message, member.outline.summary)
        if not message.missing:
            self._add_taste(message, member)
        message.wording.CopyFrom(wording.participant_wording(message))
        return message

    def losses(self) -> dict[str, Loss]:
        """By the group's choice, of every member who has shown a taste."""
        return self._outcomes[0].losses if self._outcomes else {}

    def shares(self) -> dict[str, float]:
        """Of the group's average, for the members who count."""
        if not self._outcomes:
            return {}
        model = outcomes.consensus_of(self._state)
        ids = (voice.participant_id for voice in model.voices)
        return dict(zip(ids, model.weights.tolist(), strict=True))

    def _add_taste(self, message: pb.ParticipantOverview, member: Member) -> None:
        message.reliability = self._voices[member.id].reliability
        if favourite := self._favourite(member):
            message.favourite.CopyFrom(self._solution(favourite))
        if self._outcomes:
            own, other = (outcome.losses[member.id] for outcome in self._outcomes)
            message.loss, message.other_loss = own.mean, other.mean
            if own.likely:
                message.loss_range.low, message.loss_range.high = own.likely
        if member.id in self._importances:
            totals = self._importances[member.id].sum(axis=1)
            message.importances.extend(shares := (totals / totals.sum()).tolist())
            objectives = self._record.schema.objectives
            leading = findings.leading_objectives(shares)
            message.leading_objectives.extend(objectives[i].name for i in leading)

    def _favourite(self, member: Member) -> Solutions | None:
        key = self._record.id, self._record.own_version, member.number, member.revision
        if key not in self._runs.favourites:
            self._runs.favourites[key] = self._own_leader(member.id)
        return self._runs.favourites[key]

    def _own_leader(self, member_id: str) -> Solutions | None:
        """Just as the member is shown it, with any statement of theirs."""
        try:
            state = OwnRuns(self._runs, member_id).state(self._record.id)
        except RefusalError as refusal:
            if refusal.code is not Code.NOT_FOUND:  # They may have been removed just now.
                raise
            return None
        return Standings.of(state).leader() if state.population.feasible_count else None

    def _solution(self, solution: Solutions) -> run_pb2.Solution:
        captions = self._runs.problem(self._record).packed_captions(solution.variables)
        feasible_count = int(self._state.feasibility.met_by(solution).sum())
        page = Page(solution, captions, np.zeros(1, np.intp), None, feasible_count, 1)
        return next(replies.ranked_solutions(page, self._record.schema))

    def _choice(self, outcome: Outcome) -> pb.GroupChoice:
        voice = self._voices[outcome.worst_off]
        return pb.GroupChoice(
            rule=groups.RULES[outcome.rule],
            solution=self._solution(outcome.solution),
            average_loss=outcome.average_loss,
            worst_loss=outcome.losses[outcome.worst_off].mean,
            worst_off=run_pb2.Participant(
                id=voice.participant_id, display_name=voice.display_name, weight=voice.weight
            ),
        )

    def _disagreements(self) -> list[Disagreement]:
        return disagreements(
            {
                name: draws
                for name, draws in self._importances.items()
                if self._voices[name].weight
                and self._voices[name].reliability >= _LEAST_RELIABILITY
            }
        )

    def _disagreement(self, found: Disagreement) -> pb.Disagreement:
        message = pb.Disagreement(
            objective=self._record.schema.objectives[found.objective].name,
            more=_camp(found.more),
            less=_camp(found.less),
        )
        ids = (*message.more.participant_ids, *message.less.participant_ids)
        names = {name: self._voices[name].display_name for name in ids}
        message.wording = wording.disagreement(message, names)
        return message

    def _limits(self) -> Iterator[pb.StatedLimit]:
        settings = self._state.settings
        assert settings.group is not None
        stated = binding(settings, settings.group.limits)
        holders = self._runs.groups.named(self._record.id, [holder for holder, _ in stated])
        for holder, limit in stated:
            [message] = groups.limits_message([limit], self._record.schema).items
            member = holders.get(holder)
            yield pb.StatedLimit(
                limit=message, participant=groups.participant_message(member) if member else None
            )


def _add_progress(message: pb.ParticipantOverview, summary: Summary) -> None:
    is_finished = summary.progress.is_finished
    message.state = pb.PARTICIPANT_STATE_FINISHED if is_finished else pb.PARTICIPANT_STATE_ANSWERING
    message.answer_count = summary.answer_count
    if learning := summary.learning:
        name = f"LEARNING_STATUS_{learning.status.name}"
        message.learning_status = run_pb2.LearningStatus.Value(name)
        if learning.progress is not None:
            message.learning_progress = learning.progress


def _camp(camp: Camp) -> pb.Camp:
    ids = camp.member_ids
    return pb.Camp(participant_ids=ids[:_MOST_IN_CAMP], size=len(ids), importance=camp.importance)
