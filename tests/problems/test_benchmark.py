import numpy as np
import pytest
from pymoo.problems import get_problem

from bcemo_server.errors import RefusalError
from bcemo_server.problems.suites import benchmark, dtlz, wfg, zdt
from bcemo_server.problems.suites.benchmark import BenchmarkSpec


def random_designs(problem, count=20):
    lower, upper = np.array([(v.lower, v.upper) for v in problem.schema.variables]).T
    designs = np.random.default_rng(0).uniform(lower, upper, (count, len(lower)))
    designs.flags.writeable = False
    return designs


def assert_agrees(problem, peer):
    assert [v.lower for v in problem.schema.variables] == peer.xl.tolist()
    assert [v.upper for v in problem.schema.variables] == peer.xu.tolist()
    designs = np.vstack((random_designs(problem), peer.xl, peer.xu))
    expected = peer.evaluate(designs)
    np.testing.assert_allclose(problem.evaluate(designs)[0], expected, rtol=1e-10, atol=1e-10)


@pytest.mark.parametrize("name", dtlz.FUNCTIONS)
@pytest.mark.parametrize("sizes", [(2, 2), (12, 3), (25, 10)])
def test_dtlz_agrees_with_pymoo(name, sizes):
    assert_agrees(BenchmarkSpec(name, *sizes).build(), get_problem(name, *sizes))


@pytest.mark.parametrize("name", wfg.FUNCTIONS)
@pytest.mark.parametrize("sizes", [(6, 2), (24, 3), (25, 10)])
def test_wfg_agrees_with_pymoo(name, sizes):
    sizes = (sizes[0] + sizes[0] % 2 * (name in ("wfg2", "wfg3")), sizes[1])
    assert_agrees(BenchmarkSpec(name, *sizes).build(), get_problem(name, *sizes))


@pytest.mark.parametrize("name", zdt.FUNCTIONS)
@pytest.mark.parametrize("sizes", [{}, {"n_var": 2}, {"n_var": 41}])
def test_zdt_agrees_with_pymoo(name, sizes):
    assert_agrees(BenchmarkSpec(name, *sizes.values()).build(), get_problem(name, **sizes))


@pytest.mark.parametrize("name", benchmark.NAMES)
@pytest.mark.parametrize("sizes", [(None, None), (2, None), (3, 2), (None, 10), (41, 32)])
def test_every_benchmark_evaluates_or_refuses_its_size(name, sizes):
    try:
        problem = BenchmarkSpec(name, *sizes).build()
    except RefusalError as refusal:
        assert sizes != (None, None)
        assert refusal.field in ("variable_count", "objective_count")  # noqa: PT017
        return
    for count in (1, 20):
        objectives, constraints = problem.evaluate(random_designs(problem, count))
        assert objectives.shape == (count, sizes[1] or len(problem.schema.objectives))
        assert constraints.shape == (count, len(problem.schema.constraints))
        assert np.isfinite(objectives).all()
