"""The answers that a new run takes over from an earlier one."""

import numpy as np
from msgspec.structs import replace

from bcemo_server.engine.log import Log, Origin, Preference, in_force
from bcemo_server.errors import invalid, quoted
from bcemo_server.preferences.answers import Aspiration, Skip
from bcemo_server.problems.captions import captions
from bcemo_server.problems.outline import Objective, Outline
from bcemo_server.problems.problem import Problem
from bcemo_server.search.population import Solutions
from bcemo_server.service import checks
from bcemo_server.service.repository import Repository

_FIELD = "answers_from_run_id"


def inherited_log(runs: Repository, run_id: str, outline: Outline) -> Log:
    """Copies, so that neither run depends on what becomes of the other."""
    if not checks.text(_FIELD, run_id):
        return ()
    loaded = runs.load(run_id)
    columns = _columns(loaded.record.outline, outline)
    problem = runs.problem(run_id)
    telling = [entry for entry in in_force(loaded.state.log) if not isinstance(entry.answer, Skip)]
    return tuple(
        _copy(entry, f"p{number}", entry.origin or _origin(entry, run_id, problem), columns)
        for number, entry in enumerate(telling, 1)
    )


def _columns(earlier: Outline, outline: Outline) -> list[int]:
    """The place of each objective among the earlier run's."""
    before, after = (
        [_described(objective) for objective in one.objectives] for one in (earlier, outline)
    )
    if sorted(before) != sorted(after):
        only = [
            f"only {which} has {', '.join(missing[:3])}"
            for which, ours, theirs in (("that run", before, after), ("this one", after, before))
            if (missing := [text for text in ours if text not in theirs])
        ]
        message = f"the objectives must match in name, direction and unit, but {' and '.join(only)}"
        raise invalid(_FIELD, message, "OBJECTIVES_DIFFER")
    # Letter case counts only between objectives that differ in nothing else.
    names = [objective.name for objective in earlier.objectives]
    places = dict(zip(zip(before, names, strict=True), range(len(names)), strict=True))
    pairs = zip(after, outline.objectives, strict=True)
    return [places.get((text, objective.name), before.index(text)) for text, objective in pairs]


def _described(objective: Objective) -> str:
    direction = "maximised" if objective.maximize else "minimised"
    unit = f" in {quoted(objective.unit)}" if objective.unit else ""
    return f"{direction} {quoted(objective.name.casefold())}{unit}"


def _origin(preference: Preference, run_id: str, problem: Problem) -> Origin:
    designs = preference.solutions.variables
    renamed = tuple(
        replace(caption, id=f"{run_id}/{caption.id}")
        for caption in captions(designs, problem.notes(designs))
    )
    return Origin(run_id, renamed, was_asked=bool(preference.query_id))


def _copy(preference: Preference, new_id: str, origin: Origin, columns: list[int]) -> Preference:
    """Only the objectives carry over: the variables and constraints were another problem's."""
    answer, sample = preference.answer, preference.front_sample
    if isinstance(answer, Aspiration):
        answer = Aspiration(tuple(answer.objectives[column] for column in columns))
    nothing = np.empty((len(preference.solutions), 0))
    return replace(
        preference,
        id=new_id,
        query_id="",
        answer=answer,
        solutions=Solutions(nothing, preference.solutions.objectives.take(columns, 1), nothing),
        front_bounds=preference.front_bounds.take(columns, 1),
        front_sample=None if sample is None else sample.take(columns, 1),
        origin=origin,
    )
