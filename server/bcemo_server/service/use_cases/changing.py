"""RetractPreference and UpdateRun."""

from msgspec.structs import replace

from bcemo.v1 import run_service_pb2 as pb
from bcemo_server.engine import answering, updates
from bcemo_server.engine.groups.limits import with_limits_of
from bcemo_server.engine.people.log import preferences, retracted_ids
from bcemo_server.engine.settings import OWNER
from bcemo_server.engine.state import RunState
from bcemo_server.errors import Code, RefusalError, quoted
from bcemo_server.service.context import Call
from bcemo_server.service.messages import replies
from bcemo_server.service.messages.problems.schemas import read_limits
from bcemo_server.service.messages.settings import read_budgets
from bcemo_server.service.simulators import recovering
from bcemo_server.service.use_cases.inheriting import is_visible
from bcemo_server.service.validation import checks
from bcemo_server.service.validation.labels import changed_labels
from bcemo_server.service.validation.request_ids import receipt_for
from bcemo_server.store.records import Loaded


def retract_preference(
    call: Call, request: pb.RetractPreferenceRequest
) -> pb.RetractPreferenceResponse:
    loaded = call.runs.load(request.run_id)
    state, wanted = loaded.state, checks.text("preference_id", request.preference_id, required=True)
    person = call.participant(state)
    preference = next((entry for entry in preferences(person.log) if entry.id == wanted), None)
    if preference is None or not is_visible(preference, call.grant):
        message = f"the run has no preference {quoted(wanted)}; ListPreferences gives their ids"
        raise RefusalError(Code.NOT_FOUND, "PREFERENCE_NOT_FOUND", message)
    if wanted not in retracted_ids(person.log):
        state = answering.retract(state, person, preference, request.ask_again)
    return pb.RetractPreferenceResponse(
        run=replies.run_message(call.runs.commit(loaded, state, None))
    )


def update_run(call: Call, request: pb.UpdateRunRequest) -> pb.UpdateRunResponse:
    receipt = receipt_for(request.request_id, request)
    loaded = call.runs.load(request.run_id, receipt)
    record = loaded.record
    if not loaded.receipt:
        settings = read_budgets(request, loaded.state)
        if request.HasField("limits"):
            limits = read_limits(request.limits, record.schema.objectives)
            settings = with_limits_of(settings, OWNER, limits)
        change = updates.ask_more if request.HasField("more_queries") else updates.update
        state = change(loaded.state, settings, problem := call.runs.problem(record))
        if request.search_more:
            if state.progress.is_finished and state.evaluations_left() == 0:
                message = "max_evaluations is spent; raise it to search more"
                raise RefusalError(
                    Code.FAILED_PRECONDITION, "EVALUATIONS_SPENT", message, "search_more"
                )
            state = updates.search_more(state, problem)
        state = recovering.recovered(call.runs, loaded, state, request)
        loaded, state = _described_anew(loaded, state, request)
        record = call.runs.commit(loaded, state, receipt)
    return pb.UpdateRunResponse(run=replies.run_message(record))


def _described_anew(
    loaded: Loaded, state: RunState, request: pb.UpdateRunRequest
) -> tuple[Loaded, RunState]:
    """A new revision carries the name and labels to watchers, and past a search's commit."""
    old = loaded.record
    name = request.display_name if request.HasField("display_name") else old.display_name
    labels = changed_labels(old.labels, request.labels, request.remove_labels)
    if (checks.text("display_name", name), labels) == (old.display_name, old.labels):
        return loaded, state
    changed = replace(loaded, record=replace(old, display_name=name, labels=labels))
    return changed, state.with_progress(revision=state.progress.revision + 1)
