"""What steers a search and orders a ranking, apart from how it was learned."""

from typing import NamedTuple, Protocol

from bcemo_server.arrays import Floats, Indices, Singles


class Regrets(NamedTuple):
    """For each plausible value function, how far each solution falls short of its favourite."""

    rows: Indices  # Of the front: all of them, or on a large front a shortlist.
    shares: Singles  # (rows, draws), as shares of each draw's range over the front

    def expected_loss(self) -> float:
        """The lowest mean regret of any row."""
        return float(self.shares.mean(axis=1).min())


class ValueModel(Protocol):
    """How much solutions are liked, with the uncertainty about that.

    Each method takes costs (solutions, objectives): the objectives as `Criteria` maps them, so that
    lower is better, but not scaled. The rows of a `front` are distinct, and none dominates another.
    """

    @property
    def knows_trade_offs(self) -> bool:
        """Whether its values hold away from the front too, as exchange rates need."""

    @property
    def respects_dominance(self) -> bool:
        """Whether its value never rises as an objective worsens, but for rounding."""

    def values(self, objectives: Floats) -> Floats:
        """(solutions,): finite, and higher is better."""

    def value_draws(self, objectives: Floats) -> Floats:
        """(solutions, draws): equally likely value functions. A point estimate has one."""

    def sampled_values(self, objectives: Floats) -> Floats:
        """A few of `value_draws`' columns, for where all of them would be too slow."""

    def choice_chances(self, options: Floats, front_bounds: Floats) -> Floats | None:
        """(options,): that the person picks each, slips included. None for a point estimate."""

    def regrets(self, front: Floats) -> Regrets: ...

    def training_scores(self, objectives: Floats) -> Floats:
        """(solutions,): the order within a front while more answers may come, highest first."""

    def final_scores(self, objectives: Floats) -> Floats:
        """(solutions,): the order within a front in the final search, highest first."""

    def plausible_favourites(self, front: Floats) -> Indices:
        """A few rows that further answers might show to be the best, likeliest first."""
