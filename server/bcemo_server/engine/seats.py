"""A member's own run: one person's run over the solutions that the group's search has found.

Only its participant and its progress are stored, as a `Seat`. The rest is made from the group's
run when it is read, with nothing of the other members. So every transition and every result for one
person also serves a member, and can neither wait for the others nor reveal them.
"""

import hashlib

from msgspec import Struct
from msgspec.structs import replace

from bcemo_server.engine import live_rows, schedule, updates
from bcemo_server.engine.groups import panel
from bcemo_server.engine.groups.limits import limits_for
from bcemo_server.engine.people.participant import Participant
from bcemo_server.engine.people.roster import Turnout
from bcemo_server.engine.population import archive, steering
from bcemo_server.engine.randomness import for_learning
from bcemo_server.engine.results.queries import next_query
from bcemo_server.engine.settings import Settings
from bcemo_server.engine.state import (
    FinishReason,
    Focus,
    LearningStatus,
    Phase,
    Progress,
    RunState,
    Summary,
)
from bcemo_server.problems.problem import Problem
from bcemo_server.search.feasibility import Feasibility
from bcemo_server.search.population import Population, Solutions
from bcemo_server.search.selection import crowding, select

_OWN_FAVOURITES = 20  # Beside the spread of the front that every member is offered.
_NEEDING_NO_MORE = LearningStatus.SETTLED, LearningStatus.NO_CHOICE


class Seat(Struct, frozen=True):
    person: Participant
    settings: Settings
    progress: Progress
    # As the group's run had them. The member's own max_queries is higher if they were asked more.
    group_max_queries: int
    edition: int  # Of a table's rows.


class Offer(Struct, frozen=True):
    """What the group's run offers to every member who has the same limits."""

    population: Population
    feasibility: Feasibility
    front: Solutions | None = None  # If `population` is only a spread of it.


def new_seat(run: RunState, member_id: str, problem: Problem) -> Seat:
    # A seed of their own gives each member other first queries, and independent particles.
    digest = hashlib.sha256(f"{run.settings.seed} {member_id}".encode()).digest()
    settings = replace(
        run.settings,
        seed=int.from_bytes(digest[:8]),
        limits=limits_for(run.settings, member_id),
    ).without_search()
    person = Participant(member_id, panel.first_learner(run))
    progress = Progress(pause_generation=1)  # It reaches that once the group has solutions to show.
    return Seat(person, settings, progress, settings.max_queries, problem.schema.edition)


def seat_of(state: RunState, run: RunState, problem: Problem) -> Seat:
    terms = run.settings.max_queries, problem.schema.edition
    return Seat(state.sole_participant, state.settings, state.progress, *terms)


def offer(run: RunState, member_id: str) -> Offer:
    """A steered population crowds around the group's favourite, so members get an even spread."""
    limits, pool, feasibility = (
        limits_for(run.settings, member_id),
        archive.pool(run),
        run.feasibility,
    )
    if limits != run.settings.limits:
        feasibility = replace(feasibility, limits=updates.limit_bounds(limits, pool))
    if not run.settings.searches_on():
        is_sorted = feasibility is run.feasibility
        return Offer(run.population if is_sorted else _sorted(pool, feasibility), feasibility)
    front = archive.front_of(pool, feasibility)
    spread = front.spread(archive.SIZE)
    if limits:  # So that the member sees what their limits rule out.
        unlimited = archive.front_of(pool, replace(feasibility, limits=None))
        spread = spread.union(unlimited.spread(archive.SIZE // 2))
    solutions = spread if len(spread) else pool
    return Offer(_sorted(solutions, feasibility), feasibility, front)


def own_run(run: RunState, seat: Seat, offered: Offer, problem: Problem) -> RunState:
    """The member's run, brought up to date with the group's limits, budgets and solutions."""
    person = seat.person
    if not (seat.progress.is_finished or run.progress.has_stopped_asking):
        person = panel.under_latest_prior(person, run, for_learning(seat.settings.seed))
    population = _with_favourites(offered, person)
    is_narrower = limits_for(run.settings, person.id) != run.settings.limits
    state = RunState(
        replace(seat.settings, population_size=max(len(population), 1)),
        seat.progress,
        population,
        population.solutions.head(0),
        offered.feasibility,
        {person.id: person},
        history=run.history if run.has_budget_left() else None,
        focus=Focus(run.feasibility, None if offered.front else run.population)
        if is_narrower
        else None,
    )
    state = _under_terms(steering.steered(state), run, seat, problem)
    if problem.schema.edition != seat.edition:
        state = live_rows.told_of_rows(state, population.solutions.head(0))
    if is_early(run.progress, seat.progress):
        return state
    if state.progress.phase is Phase.INITIAL_SEARCH:
        state = state.with_progress(pause_generation=0)
    return schedule.past_pauses(_resumed(state))


def is_early(group: Progress, own: Progress) -> bool:
    """Whether the member has yet to be asked, and the group's search has nothing to show yet."""
    has_failed = group.why_asking_ended is FinishReason.ALL_EVALUATIONS_FAILED
    return own.phase is Phase.INITIAL_SEARCH and (group.phase is Phase.INITIAL_SEARCH or has_failed)


def turnout_of(summary: Summary, has_taste: bool) -> Turnout:
    """One member's part in the group's totals."""
    learning = summary.learning
    return Turnout(
        members=1,
        answered=int(has_taste),
        finished=int(summary.progress.is_finished),
        settled=int(bool(learning and learning.status in _NEEDING_NO_MORE)),
        answers=summary.answer_count,
        skips=summary.skip_count,
        progress=round(1000 * (learning.progress or 0)) if learning else 0,
    )


def _sorted(solutions: Solutions, feasibility: Feasibility) -> Population:
    return select(solutions, len(solutions), feasibility, crowding)


def _with_favourites(offered: Offer, person: Participant) -> Population:
    model, front = person.learner.value_model, offered.front
    if not (model and front):
        return offered.population
    best = front.take(model.values(front.objectives).argmax(axis=0, keepdims=True))
    liked = best.union(front.take(model.plausible_favourites(front.objectives)[:_OWN_FAVOURITES]))
    return _sorted(offered.population.solutions.union(liked), offered.feasibility)


def _under_terms(state: RunState, run: RunState, seat: Seat, problem: Problem) -> RunState:
    """With the limits, the target and the budget of queries that the group now has."""
    limits = limits_for(run.settings, seat.person.id)
    wanted = replace(state.settings, limits=limits, learner=run.settings.learner)
    if run.settings.max_queries != seat.group_max_queries:
        wanted = replace(wanted, max_queries=run.settings.max_queries)
    if not len(state.population):
        return replace(state, settings=wanted)
    return updates.update(state, wanted, problem)


def _resumed(state: RunState) -> RunState:
    """Queries that ended with nothing to ask go on, once the search has found something to ask."""
    person = state.sole_participant
    is_starved = person.counts.has_nothing_to_ask and not person.counts.is_capped
    if not is_starved or schedule.has_stopped_asking(state):
        return state
    person = person.with_only_answers_spent().with_counts(has_nothing_to_ask=False)
    resumed = schedule.resume_asking(state.with_participant(person))
    return resumed if resumed.progress.phase is Phase.TRAINING and next_query(resumed) else state
