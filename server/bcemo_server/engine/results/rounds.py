"""When the surrogate strategy asks: in a few rounds, so that a person need not sit and wait.

The first comes once predictions mean something, and all but the last while there is budget left to
act on the answers. The last is about evaluated designs, since one of those must be recommended.
"""

import math

from bcemo_server.engine.people.roster import Turnout
from bcemo_server.engine.state import Phase, RunState

# The share of the evaluations at which each round is due, and of the queries asked by its end.
_ROUNDS = (0.25, 0.3), (0.4, 0.5), (0.55, 0.65), (0.7, 0.8), (0.85, 0.9), (1, 1)
_SPENT_UNANSWERED = 1 / 3  # Of the budget that was left when a query opened.
_SPENT_BY_A_GROUP = 0.45, 0.8  # Of the budget, while nobody has finished and once everyone has.


def generation(state: RunState) -> int:
    """How far the run has got through its budget.

    Designs under way count too, or with many workers an answer would come too late to steer.
    """
    progress, budget = state.progress, state.budget()
    done = progress.evaluation_count
    return min(progress.charged_count, 2 * done, budget - 1) if done < budget else done


def next_generation(state: RunState) -> int:
    now = state.progress.generation
    return min((due for due, _ in _rounds(state) if due > now), default=now + 1)


def first_generation(state: RunState) -> int:
    """It is 0 if the starting solutions are enough to ask about."""
    return _rounds(state)[0][0]


def has_query_due(state: RunState) -> bool:
    counts, now = state.sole_participant.counts, state.progress.generation
    share = max((asked for due, asked in _rounds(state) if due <= now), default=0)
    return counts.owed > 0 or counts.spent < math.ceil(share * state.settings.max_queries)


def most_proposed(state: RunState) -> int:
    """Workers go on while a query waits, but leave most of the budget for its answer to steer."""
    budget, opened = state.budget(), state.progress.pause_generation
    if state.group and state.progress.phase is Phase.TRAINING:
        return most_before_the_end(budget, state.group.roster.turnout)
    if state.sole_participant.query is None:
        return budget
    return opened + math.ceil(_SPENT_UNANSWERED * (budget - opened))


def most_before_the_end(budget: int, turnout: Turnout) -> int:
    """For a group that may still get answers. Each member who finishes releases a share."""
    least, most = _SPENT_BY_A_GROUP
    return math.ceil(budget * (least + (most - least) * turnout.finished / max(turnout.members, 1)))


def _rounds(state: RunState) -> list[tuple[int, float]]:
    known = state.history.known_count if state.history else 0
    total = known + state.budget()
    return [(max(round(share * total) - known, 0), asked) for share, asked in _ROUNDS]
