"""Chooses each design by what Gaussian processes expect it to gain for the person."""

import functools

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator

from bcemo_server.arrays import Floats
from bcemo_server.engine.population import archive, predicted
from bcemo_server.engine.randomness import Use, generator
from bcemo_server.engine.state import Phase, RunState
from bcemo_server.preferences.bayesian import BayesianSettings
from bcemo_server.preferences.value_model import ValueModel
from bcemo_server.problems.problem import Problem
from bcemo_server.search.duplicates import without_repeats
from bcemo_server.search.selection import crowding
from bcemo_server.surrogates.emulator import FEWEST_RESULTS, Emulator
from bcemo_server.surrogates.forecasting import forecast
from bcemo_server.surrogates.history import History
from bcemo_server.surrogates.improvement import Improvement
from bcemo_server.surrogates.inputs import Inputs
from bcemo_server.surrogates.maximising import best_designs, scattered

_INITIAL_SHARE = 0.2  # Of the budget, for designs that only fill the space,
_LEAST_INITIAL = 6  # but at least this many,
_INITIAL_PER_VARIABLE = 2  # and no more than this many for each variable.
# In this last share of the budget the tastes are averaged, since only one design will be taken.
_CLOSING_SHARE = 0.15
# Factors on the predictions' doubt. With tens of evaluations, a little greed paid in trials.
_BOLDNESS, _CLOSING_BOLDNESS = 0.7, 0.5
_BOLDER = 2.5, 10  # Tried in turn once nothing more is expected, in case the models are too sure.
_FAVOURITES = 20  # The evaluated designs from which the search for the next one starts.
_LEAST_GAIN = 3e-4  # Of the value's range. A search that expects less has stopped improving.


class Surrogate:
    """It keeps nothing: what it has worked out is in the `History` that it returns."""

    def __init__(self, problem: Problem) -> None:
        self.schema, self._inputs = problem.schema, Inputs(problem)
        self._is_noisy = any(objective.noisy for objective in problem.schema.objectives)

    def emulator(self, state: RunState, pending: Floats | None = None) -> Emulator | None:
        """None while there are too few results."""
        history = state.surrogate_history
        if np.count_nonzero(history.succeeded()) < FEWEST_RESULTS:
            return None
        return Emulator(self._inputs, self.schema, history, pending, lambda: _favourites(state))

    def with_new_forecast(self, state: RunState, emulator: Emulator) -> RunState:
        history, model = emulator.history, state.value_model
        seeds = np.concatenate((history.forecast.variables, history.designs[history.succeeded()]))
        rng = generator(state.settings.seed, Use.FORECASTING, len(history.designs))
        favour = model.training_scores if model else crowding
        front = forecast(emulator, seeds, state.feasibility, favour, rng)
        return replace(state, history=replace(history, forecast=front))

    def with_next_design(self, state: RunState) -> RunState:
        """With one more design pending, unless none is left to try."""
        history = state.surrogate_history
        rng = generator(state.settings.seed, Use.VARIATION, len(history.designs))
        if len(design := _asked_for(state)):
            return replace(state, history=history.with_pending(design))
        is_initial = len(history.designs) - len(history.excused) < self._initial_count(state)
        emulator = None if is_initial else self.emulator(state, history.pending_designs())
        if emulator is None:
            return replace(state, history=history.with_pending(self._spread_design(state, rng)))
        if not len(history.forecast) and state.progress.phase is Phase.INITIAL_SEARCH:
            state = self.with_new_forecast(state, emulator)
        else:
            state = replace(state, history=emulator.history)
        return self._with_most_promising(state, emulator, rng)

    def _with_most_promising(self, state: RunState, emulator: Emulator, rng: Generator) -> RunState:
        history, budget = state.surrogate_history, state.budget()
        is_closing = budget - state.progress.charged_count <= _CLOSING_SHARE * budget
        front = archive.choosable(predicted.with_forecast(state)).objectives
        model = state.value_model or _prior(state, front)
        is_averaged = is_closing and state.value_model is not None
        worth = Improvement(
            emulator,
            functools.partial(_tastes, model, is_averaged),
            state.population.solutions,
            front,
            state.feasibility,
        )
        favourites = history.forecast.variables
        if len(favourites):
            favourites = favourites[model.plausible_favourites(history.forecast.objectives)]
        seeds = np.concatenate((history.prospects, _favourites(state), favourites))
        barred = self._barred(history)
        for boldness in (_CLOSING_BOLDNESS if is_closing else _BOLDNESS, *_BOLDER):
            log_gains = functools.partial(worth.log_gains, boldness)
            designs, gains = best_designs(log_gains, self._inputs, seeds, barred, rng)
            if not len(gains) or gains[0] > np.log(_LEAST_GAIN * max(boldness, 1)):
                break
        history = replace(history.with_pending(designs[:1]), prospects=designs[1:])
        has_stalled = boldness in _BOLDER
        return replace(state, history=history).with_effort(has_stalled=has_stalled)

    def _barred(self, history: History) -> Floats:
        """A noisy design may be measured again."""
        return history.designs[history.failed()] if self._is_noisy else history.tried()

    def _initial_count(self, state: RunState) -> int:
        most = min(
            round(_INITIAL_SHARE * state.budget()), _INITIAL_PER_VARIABLE * len(self._inputs)
        )
        return max(most, _LEAST_INITIAL)

    def _spread_design(self, state: RunState, rng: Generator) -> Floats:
        """The next row of a Latin hypercube or, once those are used, a random design."""
        history = state.surrogate_history
        first = generator(state.settings.seed, Use.SAMPLING, 0)
        designs = self._inputs.latin_hypercube(self._initial_count(state), first)
        designs = np.concatenate((designs, scattered(self._inputs, rng)))
        new = without_repeats(designs, history.tried())
        return (new if len(new) else without_repeats(designs, self._barred(history)))[:1]


def _favourites(state: RunState) -> Floats:
    """The evaluated designs that may be the best, or else the nearest to feasible."""
    front = archive.best_front(state)
    liked = archive.plausible_favourites(state, front).union(front.spread(_FAVOURITES))
    return liked.union(state.population.solutions).variables[:_FAVOURITES]


def _asked_for(state: RunState) -> Floats:
    """A predicted design that the person has deliberately preferred, if any has not been tried."""
    history, precedence = state.surrogate_history, state.statements.precedence
    if precedence is None:
        return history.designs[:0]
    is_unbeaten = precedence.beats.any(axis=1) & ~precedence.beats.any(axis=0)
    return without_repeats(precedence.named.variables[is_unbeaten], history.tried())[:1]


def _prior(state: RunState, front: Floats) -> ValueModel:
    """Whatever the learner, the search serves every likely taste until it knows the person's."""
    rng = generator(state.settings.seed, Use.LEARNING, 0)
    return BayesianSettings().start().prior_model(front, rng)


def _tastes(model: ValueModel, is_averaged: bool, costs: Floats) -> Floats:
    values = model.sampled_values(costs)
    return values.mean(axis=1, keepdims=True) if is_averaged else values
