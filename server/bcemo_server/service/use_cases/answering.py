"""SubmitPreference and ListPreferences."""

import numpy as np
from msgspec.structs import replace

from bcemo.v1 import preference_pb2
from bcemo.v1 import run_service_pb2 as pb
from bcemo_server.engine import answering
from bcemo_server.engine.people.log import (
    Preference,
    in_force,
    preferences,
    retracted_ids,
)
from bcemo_server.engine.people.participant import Participant
from bcemo_server.engine.results.effects import Effect, effect_of
from bcemo_server.engine.state import RunState
from bcemo_server.errors import Code, RefusalError, invalid, over_quota, quoted
from bcemo_server.preferences.answers import Answer, Aspiration, Observed
from bcemo_server.problems.criteria import Criteria
from bcemo_server.problems.problem import Problem
from bcemo_server.search.population import Solutions
from bcemo_server.service.context import Call
from bcemo_server.service.messages import paging, replies
from bcemo_server.service.messages.answers import EXPLANATIONS, named_ids, read_answer
from bcemo_server.service.simulators.pictures import with_pictures
from bcemo_server.service.use_cases.inheriting import is_visible
from bcemo_server.service.validation import checks, quotas
from bcemo_server.service.validation.request_ids import receipt_for


def submit_preference(
    call: Call, request: pb.SubmitPreferenceRequest
) -> pb.SubmitPreferenceResponse:
    receipt = receipt_for(request.request_id, request)
    loaded = call.runs.load(request.run_id, receipt)
    if loaded.receipt:
        preference_id, record = loaded.receipt.preference_id, loaded.record
        effect = Effect(loaded.receipt.effect) if loaded.receipt.effect else None
    else:
        give = _answered if checks.text("query_id", request.query_id) else _volunteered
        state, preference_id = give(
            loaded.state, call.participant(loaded.state), request, call.runs.problem(loaded.record)
        )
        effect = None
        if state is not loaded.state:
            before = call.runs.standings(loaded.record, loaded)
            effect = effect_of(preferences(call.participant(state).log)[-1], before, state)
        receipt = receipt and replace(receipt, preference_id=preference_id, effect=effect or "")
        record = call.runs.commit(loaded, state, receipt)
    return pb.SubmitPreferenceResponse(
        preference_id=preference_id,
        run=replies.run_message(record),
        effect=preference_pb2.Effect.Value(f"EFFECT_{effect.name}")
        if effect
        else preference_pb2.EFFECT_UNSPECIFIED,
        explanation=EXPLANATIONS[effect] if effect else "",
    )


def list_preferences(call: Call, request: pb.ListPreferencesRequest) -> pb.ListPreferencesResponse:
    size = paging.page_size(request.page_size, default=100, most=1000)
    run_id = (record := call.runs.record(request.run_id)).id
    start = paging.start_within(run_id, request.page_token)
    log = call.runs.log(run_id)
    # Read after the log, so that a table has every row that it names.
    problem = call.runs.problem(run_id)
    retracted = retracted_ids(tuple(row.entry for row in log))
    listed = [
        (entry, time)
        for _, entry, time in log
        if isinstance(entry, Preference) and is_visible(entry, call.grant)
    ]
    page = paging.fitting(
        with_pictures(
            call.runs,
            record,
            replies.preference_message(entry, entry.id in retracted, time, problem),
        )
        for entry, time in listed[start : start + size]
    )
    end = start + len(page)
    token = paging.token((run_id, end)) if end < len(listed) else ""
    return pb.ListPreferencesResponse(preferences=page, next_page_token=token)


def _answered(
    state: RunState, person: Participant, request: pb.SubmitPreferenceRequest, problem: Problem
) -> tuple[RunState, str]:
    """The state that holds the request's answer, and that answer's id."""
    query_id = request.query_id
    if request.answer.HasField("observed"):
        raise invalid("query_id", "must be empty with observed, which is a choice made elsewhere")
    if person.query is not None and person.query.id == query_id:
        answer = _read(request.answer, person.query.solutions, problem)
        _check_quotas(person, answer, len(person.query.solutions))
        return answering.answer_query(
            state, person, person.query, answer
        ), person.next_preference_id()
    for preference in in_force(person.log):
        if preference.query_id == query_id:
            if preference.answer != _read(request.answer, preference.solutions, problem):
                message = f"query {quoted(query_id)} has a different answer; retract that first"
                raise RefusalError(Code.FAILED_PRECONDITION, "QUERY_ALREADY_ANSWERED", message)
            return state, preference.id
    message = f"query {quoted(query_id)} was withdrawn or never asked; GetQuery gives the open one"
    raise RefusalError(Code.FAILED_PRECONDITION, "QUERY_NOT_OPEN", message)


def _volunteered(
    state: RunState, person: Participant, request: pb.SubmitPreferenceRequest, problem: Problem
) -> tuple[RunState, str]:
    if (kind := request.answer.WhichOneof("kind")) in ("best_id", "top_ranking", "skip"):
        rule = "only a ranking, comparisons, an aspiration or an observed choice can be volunteered"
        raise invalid("query_id", f"is required with {kind}; {rule}")
    solutions = _find(named_ids(request.answer), state, person, problem)
    answer = _read(request.answer, solutions, problem)
    if isinstance(answer, Observed):
        raw, nothing = np.array(answer.raw_objectives), np.empty((len(answer.raw_objectives), 0))
        solutions = Solutions(nothing, Criteria(problem.schema).costs(raw), nothing, raw)
    _check_quotas(person, answer, len(solutions))
    if not (len(state.population) or isinstance(answer, Observed)):
        message = "the run has no solutions yet, so there is nothing to learn about"
        raise RefusalError(Code.FAILED_PRECONDITION, "NO_SOLUTIONS", message)
    return answering.volunteer(state, person, solutions, answer), person.next_preference_id()


def _find(ids: set[str], state: RunState, person: Participant, problem: Problem) -> Solutions:
    """Those of `ids` that are in the population, or that the person has seen in a query."""
    groups = [state.population.solutions]
    if problem.schema.variables:  # A row that is not in a table's population has been removed.
        groups += person.solutions_seen()
    solution_bytes = 8 * groups[0].width() + problem.caption_bytes
    most = min(quotas.QUERY_SIZE, quotas.SOLUTIONS_BYTES // solution_bytes)
    if len(ids) > most:
        raise over_quota("answer", "solutions in one answer", len(ids), most)
    found, missing = groups[0].head(0), set(ids)
    for group in groups:
        if missing:
            rows = _places(group, problem)
            found = found.joined(
                group.take(np.array(sorted(rows[i] for i in missing if i in rows), np.intp))
            )
            missing -= rows.keys()
    return found


def _read(message: preference_pb2.Answer, solutions: Solutions, problem: Problem) -> Answer:
    return read_answer(message, _places(solutions, problem), Criteria(problem.schema))


def _places(solutions: Solutions, problem: Problem) -> dict[str, int]:
    return {name: place for place, name in enumerate(problem.ids(solutions.variables))}


def _check_quotas(person: Participant, answer: Answer, shown_count: int) -> None:
    if (count := len(preferences(person.log)) + 1) > quotas.ANSWERS:
        raise over_quota(
            "answer", "answers in the run, retracted ones included", count, quotas.ANSWERS
        )
    count = sum(len(feedback.pairs()) for feedback in person.history())
    if not isinstance(answer, Aspiration):
        count += len(answer.pairs(shown_count))
    if count > quotas.RUN_PAIRS:
        raise over_quota("answer", "pairs in all of the run's answers", count, quotas.RUN_PAIRS)
