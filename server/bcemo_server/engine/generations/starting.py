"""A new run, and its first population."""

from msgspec.structs import replace

from bcemo_server.engine.generations import calibration, trials
from bcemo_server.engine.people.log import Log
from bcemo_server.engine.people.participant import Participant
from bcemo_server.engine.people.roster import Group, Roster
from bcemo_server.engine.population import steering
from bcemo_server.engine.randomness import for_learning
from bcemo_server.engine.schedule import finished_as_impossible, past_pauses
from bcemo_server.engine.settings import Settings
from bcemo_server.engine.state import Progress, Proposal, RunState
from bcemo_server.engine.strategies.evolution import Evolution
from bcemo_server.engine.strategies.starting_solutions import StartingSolutions
from bcemo_server.engine.strategies.surrogate import Surrogate
from bcemo_server.identities import DEFAULT_PARTICIPANT_ID
from bcemo_server.problems.criteria import Criteria
from bcemo_server.problems.problem import Problem
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.search.population import Solutions, evaluated
from bcemo_server.search.selection import crowding, select
from bcemo_server.solvers.linear.clashes import clashing_constraints
from bcemo_server.solvers.model import model_of


def start(
    problem: Problem, settings: Settings, starting: StartingSolutions | None = None, log: Log = ()
) -> RunState:
    """A new run, with its first population evaluated or on offer to workers."""
    schema, designs = problem.schema, problem.fixed_designs()
    starting = starting or StartingSolutions.none(schema)
    if settings.uses_surrogate:
        designs = starting.designs
    elif designs is None:
        designs = Evolution(problem, settings).first_designs(starting)
    else:
        settings = _without_search(settings, len(designs))
    progress = Progress(pause_generation=settings.initial_generations)
    if schema.external:
        first = starting.solutions.finite()
        progress = replace(progress, proposed_count=len(designs), is_populated=not len(designs))
    else:
        first = evaluated(problem, designs, Criteria(schema))
        failures = len(designs) - len(first)
        progress = replace(progress, evaluation_count=len(designs), failure_count=failures)
    model = model_of(problem)
    feasibility = calibration.on(first, schema, (), model)
    empty = select(first.head(0), 0, feasibility, crowding)
    person = Participant(DEFAULT_PARTICIPANT_ID, settings.learner.start(), log=log)
    state = RunState(settings, progress, empty, empty.solutions, feasibility, {person.id: person})
    state = replace(state, group=settings.group and Group(Roster()))
    if settings.uses_surrogate:
        state = trials.begun(state, Surrogate(problem), starting)
    else:
        state = steering.seeded(state, first)
    clash = clashing_constraints(model) if model and not state.population.feasible_count else ()
    state = finished_as_impossible(state, clash) if clash else past_pauses(state)
    if log and state.sole_participant.learner is person.learner:  # A pause would have learned them.
        state = state.with_participant(
            state.sole_participant.relearned(for_learning(settings.seed))
        )
    return replace(state, proposal=Proposal(designs)) if schema.external else state


def populated(state: RunState, schema: ProblemSchema, reported: Solutions) -> RunState:
    """An external run with the solutions of its first batch, which set the scale of violations."""
    first = state.population.solutions.union(state.archive).joined(reported)
    feasibility = calibration.on(first, schema, state.settings.limits)
    state = steering.seeded(replace(state, feasibility=feasibility), first)
    return state.with_progress(is_populated=True)


def listed(state: RunState, problem: Problem) -> RunState:
    """The run with all the designs that the problem now lists as its population."""
    designs = problem.fixed_designs()
    assert designs is not None
    solutions = evaluated(problem, designs, Criteria(problem.schema))
    feasibility = calibration.on(solutions, problem.schema, state.settings.limits)
    settings = _without_search(state.settings, len(designs))
    state = steering.seeded(replace(state, settings=settings, feasibility=feasibility), solutions)
    return state.with_progress(evaluation_count=len(designs))


def _without_search(settings: Settings, design_count: int) -> Settings:
    """For a problem that lists all of its designs."""
    return replace(
        settings,
        population_size=design_count,
        initial_generations=0,
        generations_per_query=0,
        final_generations=0,
        max_evaluations=None,
        adaptive_effort=False,
    )
