"""A question for the person, and the ways to answer it."""

from collections.abc import Callable, Iterable, Sequence

from bcemo.v1 import preference_pb2 as pb
from bcemo_client.views import Solution

SolutionPair = tuple[Solution, Solution]


class Query:
    """Each way of answering returns the id of the recorded preference."""

    def __init__(
        self, query_id: str, solutions: Sequence[Solution], submit: Callable[[pb.Answer], str]
    ) -> None:
        self.id = query_id
        self.solutions = tuple(solutions)
        self._submit = submit

    def choose(self, best: Solution) -> str:
        """`best` beats all the others shown."""
        return self._submit(pb.Answer(best_id=best.id))

    def rank(self, order: Iterable[Solution | Iterable[Solution]]) -> str:
        """Best first, with tied solutions in a list. It says nothing of those left out."""
        tiers = ([tier] if isinstance(tier, Solution) else tier for tier in order)
        ranking = pb.Ranking(tiers=(pb.Tier(solution_ids=(s.id for s in tier)) for tier in tiers))
        return self._submit(pb.Answer(ranking=ranking))

    def compare(self, pairs: Iterable[SolutionPair] = (), ties: Iterable[SolutionPair] = ()) -> str:
        """Each of `pairs` is (better, worse). They may contradict each other."""
        judged = [
            pb.Pair(better_id=better.id, worse_id=worse.id, tie=tie)
            for group, tie in ((pairs, False), (ties, True))
            for better, worse in group
        ]
        return self._submit(pb.Answer(comparisons=pb.Comparisons(pairs=judged)))

    def skip(self) -> str:
        """Spends the query and teaches nothing."""
        return self._submit(pb.Answer(skip=pb.Skip()))
