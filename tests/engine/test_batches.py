"""An external run, whose results arrive a batch at a time."""

import numpy as np
import pytest

from bcemo_server.engine import budget
from bcemo_server.engine.generations import batches
from bcemo_server.engine.settings import Settings
from bcemo_server.engine.state import FinishReason, open_batch
from bcemo_server.engine.strategies.evolution import Evolution
from bcemo_server.problems.external import ExternalSpec
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.search.population import Solutions
from tests.engine.driving import LESS, MORE, Run, X

EXTERNAL = ExternalSpec(ProblemSchema((X,), (LESS, MORE), external=True)).build()


def reported(state, failure_count=0):
    designs = state.proposal.designs
    costs = designs * [1, -1]
    costs[:failure_count] = np.nan
    batch = Solutions(designs, costs, designs[:, :0], costs * [1, -1])
    return batches.complete(state, EXTERNAL.schema, batch, "it broke" * bool(failure_count))


def test_failures_spend_budget_and_stay_out_of_the_population():
    state = Run(EXTERNAL).state
    assert open_batch(state.settings, state.progress) == range(20)
    state = reported(state, failure_count=3)
    progress = state.progress
    assert (progress.evaluation_count, progress.failure_count, len(state.population)) == (20, 3, 17)
    assert not open_batch(state.settings, progress)


def test_run_ends_if_its_whole_first_batch_fails():
    summary = reported(Run(EXTERNAL).state, failure_count=20).summary()
    assert summary.finish_reason is FinishReason.ALL_EVALUATIONS_FAILED
    assert summary.progress.latest_failure == "it broke"


def test_strategy_proposes_new_designs_and_the_budget_cuts_the_batch_short():
    state = reported(Run(EXTERNAL, max_evaluations=24).state)
    designs = Evolution(EXTERNAL, state.settings).next_designs(state, 7)
    known = state.population.solutions
    assert len({*designs[:, 0]} - {*known.variables[:, 0]}) == 7
    state = batches.offer(state, designs, known.head(0))
    assert open_batch(state.settings, state.progress) == range(20, 24)


@pytest.mark.parametrize(
    ("evaluations", "population", "initial", "between"),
    [(100, 8, 5, 1), (500, 16, 14, 1), (1000, 22, 21, 1), (10_000, 70, 70, 2)],
)
def test_defaults_shrink_to_a_budget_as_the_manual_says(evaluations, population, initial, between):
    fitted = budget.fitted(Settings(0, max_evaluations=evaluations), {"max_evaluations"}, True)
    found = fitted.population_size, fitted.initial_generations, fitted.generations_per_query
    assert found == (population, initial, between)
