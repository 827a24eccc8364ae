"""BoTorch's PairwiseGP with EUBO, over a table's front or over that of a pymoo search."""

import functools
import itertools
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import moocore
import numpy as np
import torch
from botorch.acquisition.preference import AnalyticExpectedUtilityOfBestOption
from botorch.exceptions import ModelFittingError
from botorch.fit import fit_gpytorch_mll
from botorch.models.pairwise_gp import PairwiseGP, PairwiseLaplaceMarginalLogLikelihood
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.core.problem import Problem
from pymoo.core.repair import Repair
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize
from pymoo.util.ref_dirs import get_reference_directions

from bcemo_server.arrays import Floats, unit_scaled
from bcemo_server.problems.criteria import Criteria
from bcemo_server.service.messages.problems.specs import read_problem
from benchmarks.learning.cases import GENERATIONS, POPULATION, Case, Person
from benchmarks.learning.problems import TABLES, subject

_SEARCHES_OF_A_PROBLEM = 5  # A search knows nothing of the person, so cases share them.
_LEADERS, _OTHERS, _RANDOM_PAIRS = 12, 20, 500


def conversation(case: Case, data: Path, directed: bool = False) -> Iterator[tuple[float, float]]:
    """After each answer: the regret, and the seconds that the refit and the choice took."""
    person = Person(case, data)
    front, scaled = options(case.problem, data, case.number())
    for _, means, seconds in fits(front, scaled, person, case.number(), directed):
        yield person.regret(front[means.argmax()]), seconds


def options(problem: str, data: Path, seed: int) -> tuple[Floats, Floats]:
    """The front that it chooses from, as it is and scaled."""
    if problem not in TABLES:
        front = _searched(problem, data, seed % _SEARCHES_OF_A_PROBLEM)
        return front, unit_scaled(front)
    # On a table it is given the person's own scale, so that extreme rows do not handicap it.
    known = subject(problem, data)
    return known.front, known.scaled(known.front)


def fits(
    front: Floats, scaled: Floats, person: Person, seed: int, directed: bool
) -> Iterator[tuple[PairwiseGP, Floats, float]]:
    """After each answer: the model, its mean for each row's value, and the seconds taken."""
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed + 1)
    made_up, chains = directions_as_answers(front.shape[1])
    points, all_points = torch.from_numpy(scaled), torch.from_numpy(np.r_[scaled, made_up])
    pair = rng.choice(len(front), 2, replace=False)
    answers = list(len(front) + chains) if directed else []
    while True:
        answers.append(pair[::-1] if person.choose(front[pair]) else pair)
        started = time.perf_counter()
        seen, places = np.unique(answers, return_inverse=True)
        model = PairwiseGP(all_points[seen], torch.from_numpy(places.reshape(-1, 2)))
        with suppress(ModelFittingError):  # Its default hyperparameters then stand.
            fit_gpytorch_mll(PairwiseLaplaceMarginalLogLikelihood(model.likelihood, model))
        with torch.no_grad():
            posterior = model.eval().posterior(points[:, None])
            means, spreads = (
                posterior.mean.ravel().numpy(),
                posterior.variance.ravel().sqrt().numpy(),
            )
            pairs = candidate_pairs(means, spreads, rng)
            pair = pairs[AnalyticExpectedUtilityOfBestOption(model)(points[pairs]).argmax()]
        yield model, means, time.perf_counter() - started


def directions_as_answers(count: int) -> tuple[Floats, np.ndarray]:
    """Made-up points, and pairs of them (winner, loser) that say which way each objective improves.

    For each objective: the ideal point, the centre with it at its best, the centre, the centre with
    it at its worst and the nadir, in that order.
    """
    steps = np.eye(count) / 2
    points = np.r_[np.outer([0, 0.5, 1], np.ones(count)), 0.5 - steps, 0.5 + steps]
    chains = ([0, 3 + i, 1, 3 + count + i, 2] for i in range(count))
    return points, np.array([pair for chain in chains for pair in itertools.pairwise(chain)])


def candidate_pairs(means: Floats, spreads: Floats, rng: np.random.Generator) -> np.ndarray:
    """Pairs of the most promising rows, and random ones. All pairs would take minutes."""
    hopeful = [(-means - boldness * spreads).argsort()[:_LEADERS] for boldness in (0, 1, 3)]
    rows = np.unique(np.concatenate([*hopeful, rng.integers(len(means), size=_OTHERS)]))
    pairs = [*itertools.combinations(rows, 2), *rng.integers(len(means), size=(_RANDOM_PAIRS, 2))]
    return np.array([pair for pair in pairs if pair[0] != pair[1]])


@functools.cache
def _searched(name: str, data: Path, seed: int) -> Floats:
    ours = read_problem(subject(name, data).problem.request.problem)[1]
    variables, criteria = ours.schema.variables, Criteria(ours.schema)
    rng = np.random.default_rng(seed)

    class Theirs(Problem):
        def _evaluate(self, designs, out, *_, **__):
            out["F"] = criteria.costs(ours.evaluate(designs.astype(float))[0])

    class SameRepair(Repair):
        def _do(self, _, designs, **__):
            return ours.repair(designs.astype(float), lambda: rng).astype(bool)

    operators = {}
    if variables[0].kind == "binary":
        operators = {
            "sampling": BinaryRandomSampling(),
            "crossover": UniformCrossover(),
            "mutation": BitflipMutation(),
            "repair": SameRepair(),
        }
    if len(criteria) < 4:
        algorithm = NSGA2(POPULATION, **operators)
    else:
        algorithm = NSGA3(_directions(len(criteria)), POPULATION, **operators)
    lower, upper = np.array([(variable.lower, variable.upper) for variable in variables], float).T
    problem = Theirs(n_var=len(variables), n_obj=len(criteria), xl=lower, xu=upper)
    found = minimize(problem, algorithm, ("n_gen", GENERATIONS + 1), seed=seed).pop.get("F")
    return found[moocore.is_nondominated(found)]


@functools.cache
def _directions(objective_count: int) -> Floats:
    return get_reference_directions("energy", objective_count, POPULATION, seed=1)
