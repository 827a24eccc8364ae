"""What a statement did to the recommendation and, if nothing, why."""

from enum import StrEnum, auto

import numpy as np

from bcemo_server.engine.people.log import Preference
from bcemo_server.engine.population import archive
from bcemo_server.engine.results.standings import Standings
from bcemo_server.engine.state import RunState
from bcemo_server.preferences.answers import Aspiration
from bcemo_server.search.population import Solutions


class Effect(StrEnum):
    CHANGED = auto()
    ALREADY_MET = auto()
    INFEASIBLE = auto()
    OUT_OF_REACH = auto()
    STILL_BEST = auto()
    OUTWEIGHED = auto()


def effect_of(preference: Preference, before: Standings, after: RunState) -> Effect | None:
    """None for a choice among a query's solutions, which nobody expects to change anything."""
    answer = preference.answer
    if not len(after.population) or (preference.query_id and not isinstance(answer, Aspiration)):
        return None
    if not after.population.feasible_count:
        return Effect.INFEASIBLE
    leader = Standings.of(after).leader()
    if len(leader.other_than(before.leader())):
        return Effect.CHANGED
    if isinstance(answer, Aspiration):
        if answer.is_met_by(leader.objectives).all():
            return Effect.ALREADY_MET
        is_known = answer.is_met_by(archive.pool(after).objectives).any()
        return Effect.INFEASIBLE if is_known else Effect.OUT_OF_REACH
    return _of_pairs(preference, leader)


def _of_pairs(preference: Preference, leader: Solutions) -> Effect:
    is_leader = (preference.solutions.objectives == leader.objectives).all(axis=1)
    pairs = [pair for pair in preference.pairs() if not pair.tie]
    if rivals := {pair.better for pair in pairs if is_leader[pair.worse] > is_leader[pair.better]}:
        return Effect.INFEASIBLE if rivals <= set(preference.infeasible) else Effect.OUTWEIGHED
    winners = np.array([pair.better for pair in pairs], np.intp)
    if is_leader[winners].any():
        return Effect.ALREADY_MET
    is_barred = len(winners) and np.isin(winners, preference.infeasible).all()
    return Effect.INFEASIBLE if is_barred else Effect.STILL_BEST
