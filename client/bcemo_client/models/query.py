"""Queries, and the ways to say what one prefers.

Each way returns the id of the recorded preference or, with the asyncio client, an awaitable of it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Generic, Literal, Self, cast

from typing_extensions import TypeVar

from bcemo.v1 import preference_pb2 as pb
from bcemo.v1.run_service_pb2 import Acknowledgement, SubmitPreferenceResponse
from bcemo_client.arguments import checked_methods, described
from bcemo_client.errors import InvalidInputError
from bcemo_client.models.objectives import Value
from bcemo_client.models.results.population import Population, solutions_table
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.solution import Solution
from bcemo_client.notebooks.tables import Table, Tabular
from bcemo_formats.documents import short_name
from bcemo_formats.exports.columns import Cells
from bcemo_formats.names import quoted

# A solution or its id. In a query, also its index in `solutions`, or its label.
Named = Solution | str | int
SolutionPair = Iterable[Named]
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


@checked_methods
@dataclass(frozen=True)
class Opinions(Generic[Recorded]):
    """The answers that can be given to a query or volunteered without one."""

    info: RunInfo = field(repr=False)
    submit: Callable[[pb.Answer], Recorded] = field(repr=False)

    def rank(self, order: Iterable[Named | Iterable[Named]]) -> Recorded:
        """Best first, with tied solutions in a list. It says nothing of those left out."""
        return self.submit(pb.Answer(ranking=pb.Ranking(tiers=self._tiers(order))))

    def compare(
        self, pairs: Iterable[SolutionPair] = (), ties: Iterable[SolutionPair] = ()
    ) -> Recorded:
        """Each of `pairs` is (better, worse). They may contradict each other."""
        judged = [
            self._pair(pair, tie) for group, tie in ((pairs, False), (ties, True)) for pair in group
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

    def _tiers(self, order: Iterable[Named | Iterable[Named]]) -> list[pb.Tier]:
        tiers = ([tier] if isinstance(tier, Solution | str | Integral) else tier for tier in order)
        return [pb.Tier(solution_ids=list(map(self._id, cast(Any, tier)))) for tier in tiers]

    def _pair(self, pair: SolutionPair, tie: bool) -> pb.Pair:
        if len(ids := list(map(self._id, pair))) != 2:
            raise InvalidInputError(f"a pair has two solutions, not {len(ids)}")
        return pb.Pair(better_id=ids[0], worse_id=ids[1], tie=tie)

    def _id(self, named: Named) -> str:
        if not isinstance(named, Solution | str):
            message = f"outside a query, give a solution or its id, not {described(named)}"
            raise InvalidInputError(message, "UNKNOWN_SOLUTION")
        return named if isinstance(named, str) else named.id


@checked_methods
@dataclass(frozen=True)
class Query(Opinions[Recorded], Tabular):
    id: str
    solutions: Sequence[Solution]

    def choose(self, best: Named) -> Recorded:
        """`best` beats all the others shown."""
        return self.submit(pb.Answer(best_id=self._id(best)))

    def rank_top(self, order: Iterable[Named | Iterable[Named]]) -> Recorded:
        """Like `rank`, but those left out count as worse, though not as tied with each other."""
        return self.submit(pb.Answer(top_ranking=pb.TopRanking(tiers=self._tiers(order))))

    def skip(self) -> Recorded:
        """Spends the query and teaches nothing."""
        return self.submit(pb.Answer(skip=pb.Skip()))

    def _id(self, named: Named) -> str:
        if isinstance(named, Solution):
            return named.id
        shown, text = self.solutions, str(named)
        meant = {one.id for one in shown if one.id == text}
        meant = meant or {one.id for one in shown if one.label == text}
        if isinstance(named, Integral):  # A row's own id or label may be a number too.
            meant = meant | {shown[named].id} if 0 <= named < len(shown) else set()
        if len(meant) == 1:
            return meant.pop()
        fault = "could mean more than one" if meant else "is none"
        ways = f"an index from 0 to {len(shown) - 1}, " * (not meant)
        raise InvalidInputError(
            f"{described(named)} {fault} of this query's solutions; give one of `solutions`, "
            f"{ways}or its id: {', '.join(quoted(one.id) for one in shown)}",
            "UNKNOWN_SOLUTION",
        )

    def _table(self, is_shown: bool) -> Table:
        leading: Cells = {("", "index"): range(len(self.solutions))}
        table = solutions_table(self.solutions, self.info, leading, is_shown)
        return replace(table, title="Which do you prefer?", notes=["Answer with choose(index)."])


@dataclass(frozen=True)
class Turn(Generic[Recorded]):
    """What follows an answer: the best solutions and the next query, or None at the run's end."""

    info: RunInfo
    population: Population
    query: Query[Recorded] | None


def option_messages(options: Iterable[Mapping[str, Value]], run: RunInfo) -> list[pb.Option]:
    return [pb.Option(objectives=run.in_order(option, "an option")) for option in options]
