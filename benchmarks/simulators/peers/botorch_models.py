"""The two models of preference exploration: of the simulator's outcomes, and of the person."""

from contextlib import suppress

import moocore
import numpy as np
import torch
from botorch.acquisition import LearnedObjective
from botorch.acquisition.preference import AnalyticExpectedUtilityOfBestOption
from botorch.exceptions import ModelFittingError
from botorch.fit import fit_gpytorch_mll
from botorch.models import SingleTaskGP
from botorch.models.pairwise_gp import PairwiseGP, PairwiseLaplaceMarginalLogLikelihood
from gpytorch.mlls import ExactMarginalLogLikelihood
from numpy.random import Generator

from benchmarks.learning.botorch_peer import candidate_pairs, directions_as_answers
from benchmarks.models.tastes import Floats
from benchmarks.simulators.peers.encoding import Encoding, damped_excesses
from benchmarks.simulators.simulator import Simulator

# Questions are about the evaluated designs, this many near them, and as many anywhere.
_POOL_SIZE, _NEAR = 512, 0.15
_FEWEST_FEASIBLE, _FEWEST_ON_FRONT = 10, 4  # The next best fill up, so that there is a choice.
_HEAVY_TAIL = 20  # A positive cost that reaches this many times its median is modelled by its log.
_NEARLY_ZERO = 1e-9
_FARTHEST = 10  # From the ideal point, in spans of the front. PairwiseGP fails on huge inputs.


class Outcomes:
    """A Gaussian process for each cost, then for each constraint, which is met at or below 0."""

    def __init__(
        self, simulator: Simulator, designs: Floats, outcomes: Floats, rng: Generator
    ) -> None:
        encoding, targets = Encoding(simulator), _targets(simulator, outcomes)
        self.inputs, self.cost_count = encoding.inputs(designs), len(simulator.objectives)
        self.violations, costs = self._violations(targets), targets[:, : self.cost_count]
        is_skewed = costs.max(axis=0) > _HEAVY_TAIL * np.median(costs, axis=0)
        self._is_logged = is_skewed & (costs > _NEARLY_ZERO).all(axis=0)
        np.log(costs, out=costs, where=self._is_logged)
        self.model = model = SingleTaskGP(torch.from_numpy(self.inputs), torch.from_numpy(targets))
        with suppress(ModelFittingError):  # Its default hyperparameters then stand.
            fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
        near = rng.normal(rng.choice(self.inputs, _POOL_SIZE), _NEAR)
        others = encoding.rounded(np.r_[near, rng.normal(0.5, 0.5, near.shape)].clip(0, 1))
        self._means, self._spreads = _predicted(model, np.r_[self.inputs, others])
        seen = self._means[: len(designs)] if simulator.noise else targets
        self.costs = self.costs_of(torch.from_numpy(seen)).numpy()

    def costs_of(self, targets: torch.Tensor) -> torch.Tensor:
        columns = zip(targets.unbind(-1), self._is_logged, strict=False)
        return torch.stack(
            [column.exp() if is_logged else column for column, is_logged in columns], -1
        )

    def front(self, rng: Generator | None = None) -> Floats:
        """Of the posterior mean or, with `rng`, of one sample as EUBO-ζ draws it."""
        draws = rng.standard_normal(self._means.shape[1]) if rng else 0
        targets = self._means + self._spreads * draws
        feasible = targets[_least(self._violations(targets), _FEWEST_FEASIBLE)]
        costs = self.costs_of(torch.from_numpy(feasible)).numpy()
        return costs[_least(moocore.pareto_rank(costs), _FEWEST_ON_FRONT)]

    def _violations(self, targets: Floats) -> Floats:
        return targets[:, self.cost_count :].clip(0).sum(axis=1)


class Utility:
    """PairwiseGP on costs, scaled to `front`. `answers` is (count, winner and loser, costs)."""

    def __init__(self, answers: Floats, front: Floats) -> None:
        self._ideal, self._spans = front.min(axis=0), np.ptp(front, axis=0).clip(_NEARLY_ZERO)
        made_up, chains = directions_as_answers(front.shape[1])
        shown = self._scaled(answers.reshape(-1, front.shape[1]))
        pairs = np.r_[chains, len(made_up) + np.arange(len(shown)).reshape(-1, 2)]
        model = PairwiseGP(torch.from_numpy(np.r_[made_up, shown]), torch.from_numpy(pairs))
        with suppress(ModelFittingError):
            fit_gpytorch_mll(PairwiseLaplaceMarginalLogLikelihood(model.likelihood, model))
        self._model = model.eval()

    def means(self, costs: Floats) -> Floats:
        return _predicted(self._model, self._scaled(costs))[0].ravel()

    @torch.no_grad()
    def question(self, costs: Floats, rng: Generator) -> Floats:
        """The two rows with the highest expected utility of the better one (EUBO)."""
        points = self._scaled(costs)
        pairs = candidate_pairs(*map(np.ravel, _predicted(self._model, points)), rng)
        scores = AnalyticExpectedUtilityOfBestOption(self._model)(torch.from_numpy(points[pairs]))
        return costs[pairs[scores.argmax()]]

    def objective(self, outcomes: Outcomes) -> LearnedObjective:
        """Of samples of all the outcomes, with one sample of the utility for each."""
        ideal, spans = torch.from_numpy(self._ideal), torch.from_numpy(self._spans)

        class OfCosts(LearnedObjective):
            def forward(self, samples: torch.Tensor, **_: object) -> torch.Tensor:
                scaled = (outcomes.costs_of(samples) - ideal) / spans
                return super().forward(scaled.clip(-_FARTHEST, _FARTHEST))

        return OfCosts(self._model, torch.Size([1]))

    def _scaled(self, costs: Floats) -> Floats:
        return ((costs - self._ideal) / self._spans).clip(-_FARTHEST, _FARTHEST)


def _targets(simulator: Simulator, outcomes: Floats) -> Floats:
    """Failing is one more constraint, and a failure's other values are the medians."""
    costs = simulator.objectives_of(outcomes) * simulator.signs
    targets, has_failed = np.c_[costs, damped_excesses(simulator, outcomes)], np.isnan(costs[:, 0])
    targets[has_failed] = np.nanmedian(targets, axis=0)
    return np.c_[targets, np.where(has_failed, 1, -1)] if simulator.can_fail else targets


@torch.no_grad()
def _predicted(model: SingleTaskGP | PairwiseGP, points: Floats) -> tuple[Floats, Floats]:
    """The means and standard deviations, each (points, outputs)."""
    posterior = model.posterior(torch.from_numpy(points)[:, None])
    return posterior.mean[:, 0].numpy(), posterior.variance[:, 0].sqrt().numpy()


def _least(values: Floats, count: int) -> np.ndarray:
    """Marks the `count` least values, and any that tie with them."""
    return values <= np.sort(values)[count - 1]
