"""Drives the generations of a problem that workers evaluate."""

from collections.abc import Sequence

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.engine.generations import batches
from bcemo_server.engine.settings import Settings
from bcemo_server.engine.state import RunState, latest_batch, open_batch
from bcemo_server.engine.strategies.evolution import Evolution
from bcemo_server.problems.criteria import Criteria
from bcemo_server.search.population import Solutions
from bcemo_server.service.messages.evaluations import result_values
from bcemo_server.service.repository import Repository
from bcemo_server.service.simulators import surrogate_search
from bcemo_server.store.clock import now
from bcemo_server.store.records import Result


def with_results_so_far(runs: Repository, run_id: str, state: RunState) -> RunState:
    """The run once it has counted, and taken in, every result that has been reported."""
    if state.settings.uses_surrogate:
        return surrogate_search.with_results_so_far(runs, run_id, state)
    return ExternalSearch(runs, run_id, state.settings).with_early_results(state)


class ExternalSearch:
    def __init__(self, runs: Repository, run_id: str, settings: Settings) -> None:
        problem = runs.problem(run_id)
        self._run_id = run_id
        self._candidates = runs.store.candidates
        self._evaluations = runs.store.evaluations
        self._schema = problem.schema
        self._strategy = Evolution(problem, settings)

    def next_generation(self, state: RunState) -> RunState:
        """The run with a new batch, or past a complete one; `state` itself while workers work."""
        if not (batch := open_batch(state.settings, state.progress)):
            return self._offer(state)
        if state.proposal or self._candidates.is_awaited(self._run_id, batch, now()):
            return state
        self._candidates.fail_abandoned(self._run_id, batch, now())
        solutions, failure = self._results(batch)
        if len(solutions) < len(batch):
            return state
        return batches.complete(state, self._schema, solutions, failure)

    def with_early_results(self, state: RunState) -> RunState:
        batch = latest_batch(state.settings, state.progress)
        return batches.take_early(state, self._schema, *self._results(batch))

    def _results(self, batch: range) -> tuple[Solutions, str]:
        """Those of the batch that are in, and the reason for the last failure among them."""
        rows = self._candidates.results(self._run_id, batch)
        designs = np.array([design for design, _ in rows]).reshape(-1, len(self._schema.variables))
        failure = next((result.failure for _, result in reversed(rows) if result.failure), "")
        return self._solutions(designs, [result for _, result in rows]), failure

    def _offer(self, state: RunState) -> RunState:
        # Not cut to the budget yet, since designs with a recorded result cost nothing.
        designs = self._strategy.next_designs(state, state.settings.population_size)
        results = self._evaluations.recall(self._run_id, designs)
        is_new = np.array([result is None for result in results], np.bool_)
        recalled = self._solutions(designs[~is_new], list(filter(None, results)))
        return batches.offer(state, designs[is_new], recalled)

    def _solutions(self, designs: Floats, results: Sequence[Result]) -> Solutions:
        return Solutions.of(designs, result_values(results, self._schema), Criteria(self._schema))
