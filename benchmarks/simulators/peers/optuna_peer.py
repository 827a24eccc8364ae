"""Optuna's GPSampler on all the objectives, and then a perfect chooser among its feasible trials.

Every variable is always suggested, since the sampler would draw a conditional one at random.
"""

import itertools
import time
from collections.abc import Iterator, Sequence

import numpy as np
import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from benchmarks.models.model import Column
from benchmarks.models.tastes import Floats
from benchmarks.simulators.cases import BUDGETS, Case, Result
from benchmarks.simulators.peers.encoding import damped_excesses
from benchmarks.simulators.simulator import Simulator
from benchmarks.simulators.tastes import TASTES


def results(simulator: Simulator, case: Case) -> dict[Case, Result]:
    """The sampler knows no taste or budget, so one study serves every taste and smaller budget."""
    trials = list(itertools.islice(_trials(simulator, case.seed), case.budget))
    designs, outcomes, seconds = map(np.array, zip(*trials, strict=True))
    budgets = {case.budget, *(budget for budget in BUDGETS if budget < case.budget)}
    return {
        case._replace(taste=taste, budget=budget): Result(
            100 * _regret(simulator, taste, designs[:budget], outcomes[:budget]),
            1000 * seconds[:budget].mean(),
        )
        for taste, budget in itertools.product(TASTES, budgets)
    }


def _regret(simulator: Simulator, taste_name: str, designs: Floats, outcomes: Floats) -> float:
    """The chooser knows the taste exactly, but sees only what was measured."""
    taste, feasible = simulator.taste(taste_name), simulator.is_feasible(outcomes)
    values = taste.value(simulator.objectives_of(outcomes[feasible]))
    return simulator.regret(taste, designs[feasible][values.argmax()] if len(values) else None)


def _trials(simulator: Simulator, seed: int) -> Iterator[tuple[Floats, Floats, float]]:
    """Each design, its measured outcome, and the CPU seconds that proposing it took."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.GPSampler(seed=seed)
    study = optuna.create_study(sampler=sampler, directions=["minimize"] * len(simulator.signs))
    space = {str(place): _distribution(column) for place, column in enumerate(simulator.columns)}
    rng, successes = np.random.default_rng(seed), []
    while True:
        started = time.process_time()
        trial = study.ask(space)
        seconds = time.process_time() - started
        design = np.array(list(map(_value, simulator.columns, map(trial.params.get, space))))
        outcome = simulator.measure(design, rng)
        if not np.isnan(outcome[0]):
            successes.append(outcome)
        _tell(study, trial, simulator, outcome, successes)
        yield design, outcome, seconds


def _tell(
    study: optuna.Study,
    trial: optuna.Trial,
    simulator: Simulator,
    outcome: Floats,
    successes: Sequence[Floats],
) -> None:
    """The sampler ignores a failed trial, and would propose it again and again.

    So failing is one more constraint, and a failure's other values are the medians so far.
    """
    if not successes:
        study.tell(trial, state=optuna.trial.TrialState.FAIL)
        return
    if simulator.can_fail:
        has_failed = np.isnan(outcome[0])
        trial.set_constraint("failure", 1 if has_failed else -1)
        outcome = np.median(successes, axis=0) if has_failed else outcome
    excesses = damped_excesses(simulator, outcome)
    for name, excess in zip(simulator.constraints, excesses, strict=True):
        trial.set_constraint(name, excess)
    study.tell(trial, list(simulator.objectives_of(outcome) * simulator.signs))


def _distribution(column: Column) -> BaseDistribution:
    match column.kind:
        case "real":
            return FloatDistribution(column.lower, column.upper, log=column.log)
        case "integer":
            return IntDistribution(int(column.lower), int(column.upper), log=column.log)
        case "ordinal":
            return IntDistribution(0, len(column.levels) - 1)
    return CategoricalDistribution(column.levels.tolist())


def _value(column: Column, suggested: float) -> float:
    return float(column.levels[suggested] if column.kind == "ordinal" else suggested)
