"""Plain data to messages."""

import itertools
import math
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from bcemo.v1 import problem_pb2, run_pb2
from bcemo.v1.problem_pb2 import DIRECTION_MAXIMIZE, DIRECTION_MINIMIZE
from bcemo_server.engine.generations import outages
from bcemo_server.engine.people.log import Preference
from bcemo_server.engine.results.standings import Page
from bcemo_server.engine.state import FinishReason, awaited_count, is_pause_due
from bcemo_server.preferences.answers import Observed
from bcemo_server.problems.captions import Caption, captions
from bcemo_server.problems.problem import Problem
from bcemo_server.problems.schema import Array, Objective, ProblemSchema, Variable
from bcemo_server.search.population import Solutions
from bcemo_server.service.messages import groups
from bcemo_server.service.messages.answers import answer_message
from bcemo_server.service.messages.settings import KERNELS, settings_message
from bcemo_server.service.messages.tables.exclusions import exclusion_message
from bcemo_server.service.wording.answers import preference_wording
from bcemo_server.service.wording.estimates import estimate_note
from bcemo_server.service.wording.runs import run_wording
from bcemo_server.store.records import RunRecord


def run_message(record: RunRecord) -> run_pb2.Run:
    schema, summary, progress = record.schema, record.summary, record.summary.progress
    batch_size = awaited_count(summary.settings, progress)
    run = run_pb2.Run(
        id=record.id,
        display_name=record.display_name,
        labels=record.labels,
        state=_state(record, batch_size),
        phase=run_pb2.RunPhase.Value(f"RUN_PHASE_{progress.phase.name}"),
        revision=record.revision,
        generation=progress.generation,
        pause_generation=progress.pause_generation,
        evaluation_count=progress.evaluation_count,
        failure_count=progress.failure_count,
        answer_count=summary.answer_count,
        skip_count=summary.skip_count,
        spent_query_count=summary.spent_query_count,
        remaining_query_count=summary.remaining_queries(),
        nothing_to_ask=summary.has_nothing_to_ask,
        settings=settings_message(summary.settings),
        variables=map(_variable, schema.variables),
        objectives=map(_objective, schema.objectives),
        constraints=(
            problem_pb2.Constraint(name=c.name, formula=c.formula, lower=c.lower, upper=c.upper)
            for c in schema.constraints
        ),
        definitions=(
            problem_pb2.Definition(name=d.name, unit=d.unit, show=True) for d in schema.definitions
        ),
        variable_arrays=map(_array, schema.variable_arrays),
        definition_arrays=map(_array, schema.definition_arrays),
        external=schema.external,
        batch_size=batch_size,
        latest_failure=progress.latest_failure,
        many_failures=schema.external and outages.has_many_failures(progress),
        paused=progress.is_paused and not progress.is_finished,
        failures_in_a_row=0 if progress.is_finished else progress.paused_after,
        skipped_rows=schema.skipped_rows,
        exclusions=map(exclusion_message, schema.exclusions),
        keep_gaps=schema.keeps_gaps,
        unmet_constraints=(schema.constraints[i].name for i in summary.unmet_constraints),
        unmet_limits=(schema.objectives[i].name for i in summary.unmet_limits),
    )
    for limit in summary.settings.limits:
        name = schema.objectives[limit.objective].name
        run.limits.items.add(objective=name, lower=limit.lower, upper=limit.upper)
    run.create_time.FromMicroseconds(record.create_time)
    run.update_time.FromMicroseconds(record.update_time)
    if summary.finish_reason is FinishReason.NO_LONGER_SETTLED:
        # Not a reason of its own, since the first release's client fails on one that it lacks.
        run.finish_reason, run.no_longer_settled = run_pb2.FINISH_REASON_STOPPED_ASKING, True
    elif reason := summary.finish_reason:
        run.finish_reason = run_pb2.FinishReason.Value(f"FINISH_REASON_{reason.name}")
    if status := summary.search_status(is_listed=not schema.variables):
        run.search_status = run_pb2.SearchStatus.Value(f"SEARCH_STATUS_{status.name}")
    if learning := summary.learning:
        run.learning_status = run_pb2.LearningStatus.Value(
            f"LEARNING_STATUS_{learning.status.name}"
        )
        if learning.progress is not None:
            run.learning_progress = learning.progress
    if report := summary.learner:
        run.svm_rank_model.CopyFrom(
            run_pb2.SvmRankModel(
                kernel=KERNELS[report.kernel.name],
                gamma=report.kernel.gamma,
                c=report.c,
                accuracy=report.accuracy,
            )
        )
    if summary.settings.group:
        groups.add_group(run, record, summary.settings.group)
    run.wording.CopyFrom(run_wording(run))
    return run


def _state(record: RunRecord, batch_size: int) -> run_pb2.RunState.ValueType:
    if record.summary.progress.is_finished:
        return run_pb2.RUN_STATE_FINISHED
    if record.query or record.summary.progress.awaits_members:
        return run_pb2.RUN_STATE_AWAITING_PREFERENCE
    settings, progress = record.summary.settings, record.summary.progress
    # The surrogate strategy proposes a design only when a worker asks, so it waits even with none.
    needs_workers = not is_pause_due(settings, progress) if settings.uses_surrogate else batch_size
    return run_pb2.RUN_STATE_AWAITING_EVALUATIONS if needs_workers else run_pb2.RUN_STATE_READY


def query_message(record: RunRecord) -> run_pb2.Query | None:
    if (query := record.query) is None:
        return None
    names = captions(query.solutions.variables, record.query_captions)
    return run_pb2.Query(id=query.id, solutions=_solutions(query.solutions, names, record.schema))


def preference_message(
    preference: Preference, retracted: bool, create_time: int, problem: Problem
) -> run_pb2.Preference:
    origin, designs = preference.origin, preference.solutions.variables
    if isinstance(preference.answer, Observed):  # The answer itself lists the options.
        preference = replace(preference, solutions=preference.solutions.head(0))
        names = []
    elif origin:
        names = list(map(Caption, origin.solution_ids))
    else:
        names = captions(designs, problem.packed_captions(designs))
    solutions = list(_solutions(preference.solutions, names, problem.schema))
    for place in preference.infeasible:
        solutions[place].feasible = False
    ids = [solution.id for solution in solutions]
    message = run_pb2.Preference(
        id=preference.id,
        query_id=preference.query_id,
        answer=answer_message(preference.answer, ids),
        solutions=solutions,
        retracted=retracted,
        earlier_run_id=origin.run_id if origin else "",
    )
    if preference.is_about_own_solutions():
        is_changed = problem.changed_since(designs, preference.solutions.raw_objectives)
        message.changed_ids.extend(itertools.compress(ids, is_changed))
    message.create_time.FromMicroseconds(create_time)
    message.wording.CopyFrom(preference_wording(message))
    return message


def ranked_solutions(page: Page, schema: ProblemSchema) -> Iterator[run_pb2.Solution]:
    names = captions(page.solutions.variables, page.packed_captions)
    for place, solution in enumerate(_solutions(page.solutions, names, schema)):
        solution.feasible = place < page.feasible_count
        solution.front = page.fronts.item(place)
        if page.values is not None:
            solution.value = page.values.item(place)
        if page.scores is not None and solution.feasible:
            solution.score = page.scores.item(place)
        yield solution


def _solutions(
    solutions: Solutions, names: Sequence[Caption], schema: ProblemSchema
) -> Iterator[run_pb2.Solution]:
    """Feasible, non-dominated and without a value, as they are in a query."""
    rows = zip(
        names,
        solutions.variables[:, : len(schema.variables)],  # A table's row index is not a variable.
        solutions.raw_objectives + 0.0,  # Adding 0.0 turns -0.0 into 0.0.
        solutions.constraints,
        strict=True,
    )
    for row, (caption, variables, objectives, constraints) in enumerate(rows):
        solution = run_pb2.Solution(
            id=caption.id,
            label=caption.label,
            row_number=caption.row_number,
            variables=variables.tolist(),
            objectives=objectives.tolist(),
            constraints=constraints.tolist(),
            definitions=caption.definitions,
            inactive_variables=caption.inactive_variables,
            picture_id=caption.picture_id,
            feasible=True,
        )
        for name, text in caption.attributes.items():  # Three times as quick as an argument.
            solution.attributes[name] = text
        if solutions.estimates:
            _mark_if_estimated(solution, *(part[row].tolist() for part in solutions.estimates))
        yield solution


def _mark_if_estimated(
    solution: run_pb2.Solution, lows: list[float], highs: list[float], measurement_count: int
) -> None:
    is_unknown = any(map(math.isnan, lows))
    if is_unknown or lows != highs or not measurement_count:
        solution.estimated, solution.measurement_count = True, measurement_count
        solution.estimate_note = estimate_note(measurement_count, not is_unknown)
        for low, high in () if is_unknown else zip(lows, highs, strict=True):
            solution.ranges.add(low=low, high=high)


def _variable(variable: Variable) -> problem_pb2.Variable:
    message = problem_pb2.Variable(name=variable.name, unit=variable.unit)
    match variable.kind:
        case "real":
            message.real.lower, message.real.upper = variable.lower, variable.upper
            message.real.MergeFrom(problem_pb2.RealDomain(log=variable.log, step=variable.step))
        case "integer":
            message.integer.lower, message.integer.upper = int(variable.lower), int(variable.upper)
            step = int(variable.step) if variable.step else None
            message.integer.MergeFrom(problem_pb2.IntegerDomain(log=variable.log, step=step))
        case "binary":
            message.binary.SetInParent()
        case "categorical":
            message.categorical.choices.extend(variable.choices)
        case "ordinal":
            message.ordinal.values.extend(variable.values)
    return message


def _array(array: Array) -> run_pb2.Array:
    return run_pb2.Array(
        name=array.name,
        start=array.start,
        count=array.count,
        labels=array.labels,
        permutation=array.is_permutation,
    )


def _objective(objective: Objective) -> problem_pb2.Objective:
    direction = DIRECTION_MAXIMIZE if objective.maximize else DIRECTION_MINIMIZE
    return problem_pb2.Objective(
        name=objective.name,
        unit=objective.unit,
        direction=direction if objective.target is None else problem_pb2.DIRECTION_UNSPECIFIED,
        formula=objective.formula,
        target=objective.target,
        grades=objective.grades,
        noisy=objective.noisy,
    )
