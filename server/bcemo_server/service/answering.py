"""SubmitPreference."""

from msgspec.structs import replace

from bcemo.v1 import run_service_pb2 as pb
from bcemo_server.engine import schedule
from bcemo_server.engine.state import Query, RunState
from bcemo_server.errors import Code, RefusalError, quoted
from bcemo_server.preferences.answers import Answer
from bcemo_server.problems.problem import Problem
from bcemo_server.service import checks, replies
from bcemo_server.service.read_answer import read_answer
from bcemo_server.service.repository import Repository, receipt_for


def submit_preference(
    runs: Repository, request: pb.SubmitPreferenceRequest
) -> pb.SubmitPreferenceResponse:
    receipt = receipt_for(request.request_id, request)
    loaded = runs.load(request.run_id, receipt)
    if loaded.receipt:
        preference_id, record = loaded.receipt.preference_id, loaded.record
    else:
        state, preference_id = _answered(loaded.state, request, runs.problem(request.run_id))
        record = runs.commit(
            loaded, state, receipt and replace(receipt, preference_id=preference_id)
        )
    return pb.SubmitPreferenceResponse(preference_id=preference_id, run=replies.run_message(record))


def _answered(
    state: RunState, request: pb.SubmitPreferenceRequest, problem: Problem
) -> tuple[RunState, str]:
    """The state that holds the request's answer, and that answer's id."""

    def answer_to(query: Query) -> Answer:
        captions = problem.captions(query.solutions.variables)
        return read_answer(request.answer, {c.id: place for place, c in enumerate(captions)})

    query_id = checks.text("query_id", request.query_id, required=True)
    if state.query is not None and state.query.id == query_id:
        state = schedule.record_answer(state, state.query, answer_to(state.query))
        return state, state.log[-1].id
    for preference in state.log:
        if preference.query.id == query_id:
            if preference.answer != answer_to(preference.query):
                message = f"query {quoted(query_id)} already has a different answer"
                raise RefusalError(Code.FAILED_PRECONDITION, "QUERY_ALREADY_ANSWERED", message)
            return state, preference.id
    message = f"query {quoted(query_id)} was withdrawn or never asked; GetQuery gives the open one"
    raise RefusalError(Code.FAILED_PRECONDITION, "QUERY_NOT_OPEN", message)
