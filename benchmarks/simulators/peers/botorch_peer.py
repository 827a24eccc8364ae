"""Preference exploration (Lin, Astudillo, Frazier and Bakshy, 2022), from BoTorch's parts.

As in BoTorch's tutorial, questions and batches of evaluations alternate. A question is the pair of
sampled outcomes with the highest EUBO, and a batch maximises qLogNEI under the learned utility.
Beyond the tutorial, it is told which way each objective improves, asks only about outcomes that are
feasible and not dominated, damps heavy tails, and recommends a design that it has evaluated.
"""

import time
import warnings

import numpy as np
import torch
from botorch.acquisition import qLogNoisyExpectedImprovement
from botorch.optim import optimize_acqf
from botorch.sampling import SobolQMCNormalSampler
from scipy.stats import qmc

from bcemo_client import SimulatedDecisionMaker
from benchmarks.models.tastes import Floats
from benchmarks.simulators.cases import ANSWER_COUNT, Case, Result
from benchmarks.simulators.peers.botorch_models import Outcomes, Utility
from benchmarks.simulators.peers.encoding import Encoding
from benchmarks.simulators.simulator import Simulator

_FIRST_COUNT = 12  # Of Sobol designs.
# Batches grow past six designs only where there would be more than ten, to keep it affordable.
_BATCH_SIZE, _MOST_BATCHES = 6, 10
# The tutorial has 64 samples and 8 restarts, and optimises a batch's designs one after another.
_SAMPLES, _RESTARTS, _RAW_SAMPLES, _ITERATIONS = 32, 2, 64, 60
_INCUMBENTS = 4  # The best designs so far, which stand in for qLogNEI's pruned baseline.
_INFEASIBLE_LOSS = 10  # More than the learned utility's range, so any feasible design is a gain.


def results(simulator: Simulator, case: Case) -> dict[Case, Result]:
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.manual_seed(case.run_seed)
    started, taste = time.process_time(), simulator.taste(case.taste)
    study, person = _Study(simulator, case.run_seed), taste.person(case.run_seed)
    left = case.budget - _FIRST_COUNT
    stage_count = min(left // _BATCH_SIZE, _MOST_BATCHES)
    stages = zip(_shares(ANSWER_COUNT, stage_count), _shares(left, stage_count), strict=True)
    for question_count, size in stages:
        for _ in range(question_count):
            study.ask(person)
        study.evaluate(study.batch(size))
    seconds = time.process_time() - started - study.simulated_seconds
    regret = simulator.regret(taste, study.designs[study.ranking()[0]])
    return {case: Result(100 * regret, 1000 * seconds / case.budget)}


def _shares(total: int, count: int) -> list[int]:
    return [len(part) for part in np.array_split(range(total), count)]


class _Improvement(qLogNoisyExpectedImprovement):
    """BoTorch's own value for "nothing is feasible yet" raises an error with a LearnedObjective."""

    def _compute_best_feasible_objective(
        self, samples: torch.Tensor, obj: torch.Tensor
    ) -> torch.Tensor:
        floor = obj.amin(dim=-1, keepdim=True) - _INFEASIBLE_LOSS
        for constraint in self._constraints or ():
            obj = torch.where(constraint(samples) <= 0, obj, floor)
        return obj.amax(dim=-1)


class _Study:
    def __init__(self, simulator: Simulator, seed: int) -> None:
        self._simulator, self._rng = simulator, np.random.default_rng(seed)
        self.designs, self.simulated_seconds = np.empty((0, len(simulator.columns))), 0.0
        self._measured: list[Floats] = []
        self._answers: list[Floats] = []
        sobol = qmc.Sobol(len(simulator.columns), rng=self._rng)
        self.evaluate(simulator.from_unit(sobol.random(_FIRST_COUNT)))

    def evaluate(self, designs: Floats) -> None:
        started = time.process_time()
        self._measured.extend(self._simulator.measure(designs, self._rng))
        self.simulated_seconds += time.process_time() - started
        self.designs, measured = np.r_[self.designs, designs], np.array(self._measured)
        self._outcomes = Outcomes(self._simulator, self.designs, measured, self._rng)
        self._learn()

    def ask(self, person: SimulatedDecisionMaker) -> None:
        pair = self._utility.question(self._outcomes.front(self._rng), self._rng)
        self._answers.append(pair[::-1] if person.choose(pair * self._simulator.signs) else pair)
        self._learn()

    def _learn(self) -> None:
        self._utility = Utility(np.array(self._answers), self._outcomes.front())

    def ranking(self) -> np.ndarray:
        """Of the evaluated designs: the feasible ones first, by their expected utility."""
        return np.lexsort([-self._utility.means(self._outcomes.costs), self._outcomes.violations])

    def batch(self, size: int) -> Floats:
        """Discrete variables are relaxed, and then rounded."""
        outcomes, encoding = self._outcomes, Encoding(self._simulator)
        places = range(outcomes.cost_count, outcomes.model.num_outputs)
        improvement = _Improvement(
            outcomes.model,
            torch.from_numpy(outcomes.inputs[self.ranking()[:_INCUMBENTS]]),
            SobolQMCNormalSampler(torch.Size([_SAMPLES])),
            self._utility.objective(outcomes),
            constraints=[lambda samples, i=i: samples[..., i] for i in places] or None,
            prune_baseline=False,
            cache_root=False,  # So that old and new designs meet the same sample of the utility.
        )
        bounds = torch.from_numpy(np.outer([0.0, 1.0], np.ones(encoding.width)))
        options = {"options": {"maxiter": _ITERATIONS}, "retry_on_optimization_warning": False}
        inputs, _ = optimize_acqf(improvement, bounds, size, _RESTARTS, _RAW_SAMPLES, **options)
        return encoding.designs(inputs.numpy())
