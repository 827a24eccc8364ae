"""The answers that a new run takes over from an earlier one."""

from collections import Counter

import numpy as np
from msgspec.structs import astuple, replace
from numpy.typing import ArrayLike

from bcemo_server.arrays import Floats
from bcemo_server.engine.people.log import Log, Origin, Preference, in_force
from bcemo_server.engine.settings import Settings
from bcemo_server.errors import invalid, quoted
from bcemo_server.identities import Grant, Role
from bcemo_server.preferences.answers import Aspiration, Observed, Skip
from bcemo_server.problems.problem import Problem
from bcemo_server.problems.schema import Objective, ProblemSchema
from bcemo_server.search.population import Solutions
from bcemo_server.service.context import Call
from bcemo_server.service.validation import checks

_FIELD = "answers_from_run_id"
_MOST_NAMED = 3

_Key = Objective  # With only what must match: its name in any case, its unit and what is better.


def inherited_log(call: Call, run_id: str, schema: ProblemSchema, settings: Settings) -> Log:
    """The answers are copied, so that changing or deleting either run leaves the other alone."""
    if not checks.text(_FIELD, run_id):
        return ()
    loaded = call.runs.load(run_id)
    if settings.group or loaded.record.roster:
        raise invalid(_FIELD, "is only for runs of one person, and one of these is a group's")
    columns = _columns(loaded.record.schema, schema)
    problem = call.runs.problem(loaded.record)
    telling = [
        entry
        for entry in in_force(call.participant(loaded.state).log)
        if not isinstance(entry.answer, Skip)
    ]
    return tuple(
        _copy(entry, f"p{number}", entry.origin or _origin(entry, run_id, problem), columns)
        for number, entry in enumerate(telling, 1)
    )


def is_visible(preference: Preference, grant: Grant) -> bool:
    """An inherited answer is about another run's solutions, in which a guest has no part."""
    return preference.origin is None or grant.role is Role.OWNER


def _columns(earlier: ProblemSchema, schema: ProblemSchema) -> list[int]:
    """The place of each objective among the earlier run's, or past their end if it is new."""
    before, after = (list(map(_key, one.objectives)) for one in (earlier, schema))
    if Counter(before) - Counter(after):
        only = [
            f"only {which} has {', '.join(map(_described, missing))}"
            for which, ours, theirs in (("that run", before, after), ("this one", after, before))
            if (missing := list(Counter(ours) - Counter(theirs))[:_MOST_NAMED])
        ]
        rule = "objectives may be added, but the others must match in name, unit and what is better"
        raise invalid(_FIELD, f"{rule}, and {' and '.join(only)}", "OBJECTIVES_DIFFER")
    # Letter case counts only between objectives that differ in nothing else.
    columns = [len(before)] * len(after)
    for is_exact in (True, False):
        for place, key in enumerate(before):
            name = earlier.objectives[place].name
            matches = [
                i
                for i, objective in enumerate(schema.objectives)
                if (after[i], columns[i]) == (key, len(before))
                and (objective.name == name or not is_exact)
            ]
            if matches and place not in columns:
                columns[matches[0]] = place
    return columns


def _key(objective: Objective) -> _Key:
    return replace(objective, name=objective.name.casefold(), formula="", gap_value=None)


def _described(key: _Key) -> str:
    named = quoted(key.name) + (f" in {quoted(key.unit)}" if key.unit else "")
    if key.grades:
        return f"{named} graded {quoted(', '.join(key.grades))}"
    if key.target is not None:
        return f"{named} with target {key.target:.12g}"
    return f"{'maximised' if key.maximize else 'minimised'} {named}"


def _origin(preference: Preference, run_id: str, problem: Problem) -> Origin:
    names = (
        problem.ids(preference.solutions.variables) if preference.is_about_own_solutions() else []
    )
    ids = tuple(f"{run_id}/{name}" for name in names)
    return Origin(run_id, ids, was_asked=bool(preference.query_id))


def _copy(preference: Preference, new_id: str, origin: Origin, columns: list[int]) -> Preference:
    """Only the objectives' values carry over, since learning needs nothing else."""

    def arranged(values: ArrayLike) -> Floats:
        """(rows, objectives), with NaN for those that the earlier run lacked."""
        return np.pad(values, ((0, 0), (0, 1)), constant_values=np.nan).take(columns, 1)

    answer, sample = preference.answer, preference.front_sample
    shown, nothing = preference.solutions, np.empty((len(preference.solutions), 0))
    costs, raw = arranged(shown.objectives), arranged(shown.raw_objectives)
    if isinstance(answer, Aspiration):
        answer = Aspiration(*map(tuple, arranged(astuple(answer)).tolist()))
    elif isinstance(answer, Observed):
        answer = replace(answer, raw_objectives=tuple(map(tuple, raw.tolist())))
    return replace(
        preference,
        id=new_id,
        query_id="",
        answer=answer,
        solutions=Solutions(nothing, costs, nothing, raw),
        front_bounds=arranged(preference.front_bounds),
        front_sample=None if sample is None else arranged(sample),
        infeasible=(),
        origin=origin,
    )
