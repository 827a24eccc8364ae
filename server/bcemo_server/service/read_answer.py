"""Answers: from messages, which name solutions by id, to plain data, which names them by place."""

from collections.abc import Mapping

from bcemo.v1 import preference_pb2 as pb
from bcemo_server.errors import invalid, quoted, within
from bcemo_server.preferences.answers import Answer, Best, Comparisons, Pair, Ranking, Skip
from bcemo_server.service import checks, limits

Places = Mapping[str, int]


def read_answer(message: pb.Answer, places: Places) -> Answer:
    """The answer in one canonical form, so that the same answer said twice compares equal."""
    with within("answer"):
        match message.WhichOneof("kind"):
            case "best_id":
                return Best(_place("best_id", message.best_id, places))
            case "ranking":
                with within("ranking"):
                    return _ranking(message.ranking, places)
            case "comparisons":
                pairs = checks.each(
                    "comparisons.pairs",
                    message.comparisons.pairs,
                    lambda pair: _pair(pair, places),
                    limits.ANSWER_PAIRS,
                )
                return Comparisons(tuple(sorted(pairs)))
            case "skip":
                return Skip()
    raise invalid("answer", "needs one of best_id, ranking, comparisons or skip")


def _ranking(message: pb.Ranking, places: Places) -> Ranking:
    ranked: set[int] = set()

    def read_id(solution_id: str) -> int:
        if (place := _place("", solution_id, places)) in ranked:
            raise invalid("", f"{quoted(solution_id)} is ranked twice")
        ranked.add(place)
        return place

    def read_tier(tier: pb.Tier) -> tuple[int, ...]:
        return tuple(
            sorted(checks.each("solution_ids", tier.solution_ids, read_id, limits.QUERY_SIZE))
        )

    tiers = checks.each("tiers", message.tiers, read_tier, limits.QUERY_SIZE)
    if len(ranked) < 2:
        raise invalid("tiers", "must order at least two solutions; to pick one, use best_id")
    return Ranking(tiers)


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
        message = f"{quoted(solution_id)} is not the id of a solution in this query"
        raise invalid(field, message, "UNKNOWN_SOLUTION")
    return places[solution_id]
