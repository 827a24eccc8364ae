"""Converts answers. Messages name solutions by id, and plain data by place among those shown."""

from collections.abc import Mapping, Sequence

import numpy as np

from bcemo.v1 import preference_pb2 as pb
from bcemo_server.engine.results.effects import Effect
from bcemo_server.errors import invalid, quoted, within
from bcemo_server.preferences.answers import (
    Answer,
    Aspiration,
    Best,
    Comparisons,
    Observed,
    Pair,
    Ranking,
    Skip,
)
from bcemo_server.problems.criteria import Criteria
from bcemo_server.service.messages.problems.schemas import read_value
from bcemo_server.service.validation import checks, quotas

Places = Mapping[str, int]

EXPLANATIONS = {
    Effect.CHANGED: "The recommendation has changed.",
    Effect.ALREADY_MET: "The recommendation stays, since it already agrees with that.",
    Effect.INFEASIBLE: (
        "The recommendation stays, since what you would like breaks a limit or a constraint."
    ),
    Effect.OUT_OF_REACH: (
        "The recommendation stays: nothing found is that good, and it comes nearest."
    ),
    Effect.STILL_BEST: (
        "The recommendation stays: you preferred nothing to it, and it still fits best."
    ),
    Effect.OUTWEIGHED: "The recommendation stays, since your other answers outweigh that one.",
}


def read_answer(message: pb.Answer, places: Places, criteria: Criteria) -> Answer:
    """The answer in one canonical form, so that the same answer said twice compares equal."""
    with within("answer"):
        match message.WhichOneof("kind"):
            case "best_id":
                return Best(_place("best_id", message.best_id, places))
            case "ranking":
                with within("ranking"):
                    return _ranking(message.ranking, places)
            case "top_ranking":
                with within("top_ranking"):
                    return _top_ranking(message.top_ranking, places)
            case "comparisons":
                pairs = checks.each(
                    "comparisons.pairs",
                    message.comparisons.pairs,
                    lambda pair: _pair(pair, places),
                    quotas.ANSWER_PAIRS,
                )
                return Comparisons(tuple(sorted(pairs)))
            case "aspiration":
                with within("aspiration"):
                    return _aspiration(message.aspiration, criteria)
            case "observed":
                with within("observed"):
                    return _observed(message.observed, criteria)
            case "skip":
                return Skip()
    kinds = "best_id, ranking, top_ranking, comparisons, aspiration, observed or skip"
    raise invalid("answer", f"needs one of {kinds}")


def named_ids(message: pb.Answer) -> set[str]:
    ranked = {name for tier in message.ranking.tiers for name in tier.solution_ids}
    return ranked | {name for p in message.comparisons.pairs for name in (p.better_id, p.worse_id)}


def answer_message(answer: Answer, ids: Sequence[str]) -> pb.Answer:
    match answer:
        case Best():
            return pb.Answer(best_id=ids[answer.place])
        case Ranking():
            tiers = (pb.Tier(solution_ids=(ids[place] for place in tier)) for tier in answer.tiers)
            return pb.Answer(ranking=pb.Ranking(tiers=tiers))
        case Comparisons():
            pairs = (
                pb.Pair(better_id=ids[p.better], worse_id=ids[p.worse], tie=p.tie)
                for p in answer.judged
            )
            return pb.Answer(comparisons=pb.Comparisons(pairs=pairs))
        case Aspiration():
            return pb.Answer(aspiration=pb.Aspiration(objectives=answer.raw_objectives))
        case Observed():
            options = (pb.Option(objectives=values) for values in answer.raw_objectives)
            return pb.Answer(observed=pb.Observed(options=options, chosen=answer.chosen))
        case Skip():
            return pb.Answer(skip=pb.Skip())


def read_options(
    messages: Sequence[pb.Option], criteria: Criteria, most: int
) -> tuple[tuple[float, ...], ...]:
    return checks.each("options", messages, lambda m: _values(m.objectives, criteria), most)


def _observed(message: pb.Observed, criteria: Criteria) -> Observed:
    options = read_options(message.options, criteria, quotas.QUERY_SIZE)
    if len(options) < 2:
        raise invalid("options", "must list at least two, the chosen one included")
    return Observed(options, checks.between("chosen", message.chosen, 0, len(options) - 1))


def _aspiration(message: pb.Aspiration, criteria: Criteria) -> Aspiration:
    values = _values(message.objectives, criteria)
    return Aspiration(tuple(criteria.costs(np.array([values]))[0].tolist()), values)


def _values(values: Sequence[float], criteria: Criteria) -> tuple[float, ...]:
    checks.one_each("objectives", values, len(criteria), "objective")
    pairs = list(zip(values, criteria.objectives, strict=True))
    return checks.each("objectives", pairs, lambda pair: read_value("", *pair), len(criteria))


def _ranking(message: pb.Ranking, places: Places) -> Ranking:
    tiers = _tiers(message.tiers, places)
    if sum(map(len, tiers)) < 2:
        raise invalid("tiers", "must order at least two solutions; to pick one, use best_id")
    return Ranking(tiers)


def _top_ranking(message: pb.TopRanking, places: Places) -> Answer:
    """The simplest answer that puts those left out last, without tying them with each other."""
    tiers = _tiers(message.tiers, places)
    named = [place for tier in tiers for place in tier]
    if len(named) == 1:
        return Best(named[0])
    rest = tuple(sorted(set(places.values()).difference(named)))
    ranking = Ranking((*tiers, rest) if rest else tiers)
    if len(rest) <= 1:
        return ranking
    pairs = (pair for pair in ranking.pairs(len(places)) if pair.better not in rest)
    return Comparisons(tuple(sorted(pairs)))


def _tiers(messages: Sequence[pb.Tier], places: Places) -> tuple[tuple[int, ...], ...]:
    ranked: set[int] = set()

    def read_id(solution_id: str) -> int:
        if (place := _place("", solution_id, places)) in ranked:
            raise invalid("", f"{quoted(solution_id)} is ranked twice")
        ranked.add(place)
        return place

    def read_tier(tier: pb.Tier) -> tuple[int, ...]:
        return tuple(
            sorted(checks.each("solution_ids", tier.solution_ids, read_id, quotas.QUERY_SIZE))
        )

    return checks.each("tiers", messages, read_tier, quotas.QUERY_SIZE)


def _pair(message: pb.Pair, places: Places) -> Pair:
    better = _place("better_id", message.better_id, places)
    worse = _place("worse_id", message.worse_id, places)
    if better == worse:
        raise invalid("worse_id", "must differ from better_id")
    return (
        Pair(min(better, worse), max(better, worse), True) if message.tie else Pair(better, worse)
    )


def _place(field: str, solution_id: str, places: Places) -> int:
    if solution_id not in places:
        message = f"{quoted(solution_id)} is not the id of a solution that this answer may name"
        raise invalid(field, message, "UNKNOWN_SOLUTION")
    return places[solution_id]
