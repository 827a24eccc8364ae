"""Queries, and the ways to say what one prefers.

Each way returns the id of the recorded preference or, with the asyncio client, an awaitable of it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, Self, cast

from typing_extensions import TypeVar

from bcemo.v1 import preference_pb2 as pb
from bcemo.v1.run_service_pb2 import Acknowledgement, SubmitPreferenceResponse
from bcemo_client.errors import InvalidInputError
from bcemo_client.models.objectives import Value
from bcemo_client.models.views import RunInfo, Solution
from bcemo_formats.documents import short_name

SolutionPair = tuple[Solution, Solution]
Effect = Literal["changed", "already_met", "infeasible", "out_of_reach", "still_best", "outweighed"]


class PreferenceId(str):
    """The id of a recorded answer, with what a statement did to the recommendation."""

    effect: Effect | None = None  # None for a choice among a query's solutions.
    explanation = ""  # `effect` as a sentence.

    @classmethod
    def from_message(cls, message: SubmitPreferenceResponse | Acknowledgement) -> Self:
        recorded = cls(message.preference_id)
        if message.effect:
            recorded.effect = cast(Effect, short_name(pb.Effect, message.effect))
            recorded.explanation = message.explanation
        return recorded


# What an answer returns: the preference's id, or an awaitable of it.
Recorded = TypeVar("Recorded", default=PreferenceId)


@dataclass(frozen=True)
class Opinions(Generic[Recorded]):
    """The answers that can be given to a query or volunteered without one."""

    info: RunInfo = field(repr=False)
    submit: Callable[[pb.Answer], Recorded] = field(repr=False)

    def rank(self, order: Iterable[Solution | Iterable[Solution]]) -> Recorded:
        """Best first, with tied solutions in a list. It says nothing of those left out."""
        return self.submit(pb.Answer(ranking=pb.Ranking(tiers=_tiers(order))))

    def compare(
        self, pairs: Iterable[SolutionPair] = (), ties: Iterable[SolutionPair] = ()
    ) -> Recorded:
        """Each of `pairs` is (better, worse). They may contradict each other."""
        judged = [
            pb.Pair(better_id=better.id, worse_id=worse.id, tie=tie)
            for group, tie in ((pairs, False), (ties, True))
            for better, worse in group
        ]
        return self.submit(pb.Answer(comparisons=pb.Comparisons(pairs=judged)))

    def aspire(self, objectives: Mapping[str, Value]) -> Recorded:
        """Says that about these values, one for every objective, would be good."""
        values = self.info.in_order(objectives, "an aspiration")
        return self.submit(pb.Answer(aspiration=pb.Aspiration(objectives=values)))

    def observe(self, options: Iterable[Mapping[str, Value]], chosen: int) -> Recorded:
        """A choice made elsewhere: the index of one of `options`. It cannot answer a query."""
        if not 0 <= chosen < len(messages := option_messages(options, self.info)):
            raise InvalidInputError(f"chosen must be the index of an option, not {chosen}")
        return self.submit(pb.Answer(observed=pb.Observed(options=messages, chosen=chosen)))


@dataclass(frozen=True)
class Query(Opinions[Recorded]):
    id: str
    solutions: Sequence[Solution]

    def choose(self, best: Solution) -> Recorded:
        """`best` beats all the others shown."""
        return self.submit(pb.Answer(best_id=best.id))

    def rank_top(self, order: Iterable[Solution | Iterable[Solution]]) -> Recorded:
        """Like `rank`, but those left out count as worse, though not as tied with each other."""
        return self.submit(pb.Answer(top_ranking=pb.TopRanking(tiers=_tiers(order))))

    def skip(self) -> Recorded:
        """Spends the query and teaches nothing."""
        return self.submit(pb.Answer(skip=pb.Skip()))


@dataclass(frozen=True)
class Turn(Generic[Recorded]):
    """What follows an answer: the best solutions and the next query, or None at the run's end."""

    info: RunInfo
    population: Sequence[Solution]
    query: Query[Recorded] | None


def option_messages(options: Iterable[Mapping[str, Value]], run: RunInfo) -> list[pb.Option]:
    return [pb.Option(objectives=run.in_order(option, "an option")) for option in options]


def _tiers(order: Iterable[Solution | Iterable[Solution]]) -> list[pb.Tier]:
    tiers = ([tier] if isinstance(tier, Solution) else tier for tier in order)
    return [pb.Tier(solution_ids=(solution.id for solution in tier)) for tier in tiers]
