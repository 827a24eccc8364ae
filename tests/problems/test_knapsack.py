import numpy as np
import pytest

from bcemo_server.problems.knapsack import KnapsackSpec


@pytest.mark.parametrize("capacities", [[40.0], [60.0, 15.0], [0.0], [1e6]])
def test_repaired_packing_fits_and_keeps_what_already_did(capacities):
    rng = np.random.default_rng(0)
    weights = rng.integers(0, 20, (30, len(capacities))).astype(float)
    problem = KnapsackSpec(weights, rng.random((30, 3)), np.array(capacities)).build()
    designs = (rng.random((200, 30)) < rng.random((200, 1))).astype(float)
    designs.flags.writeable = False
    repaired = problem.repair(designs, lambda: rng)
    assert (repaired @ weights <= capacities).all()
    fitted = (designs @ weights <= capacities).all(axis=1)
    assert fitted.any()
    assert (repaired[fitted] >= designs[fitted]).all()
