import numpy as np
import pytest

from bcemo_server.solvers.model import model_of
from bcemo_server.solvers.repair.need import need_of
from bcemo_server.solvers.repair.newton import _multipliers
from bcemo_server.solvers.repair.repair import Repair
from tests.solvers.models import built, model, reals, wholes

AIMS = ["x[0]", "x[1]"]
TABLE = "reshape(x, 3, 4)"


def repaired(problem, designs=None, origins=None):
    found, rng = model_of(built(problem)), np.random.default_rng(0)
    if designs is None:
        designs = found.genes.decoded(found.genes.space.sample(100, rng))
    designs.flags.writeable = False
    return Repair(found, found.ranges)(designs, designs if origins is None else origins, rng)


@pytest.mark.parametrize(
    ("variable", "constraints", "error"),
    [
        (reals("x", 12), ["sum(x) == 1"], lambda x: x.sum() - 1),
        (reals("x", 3, -2, 2), ["x @ x == 1", "x[0] == x[1]"], lambda x: [x @ x - 1, x[0] - x[1]]),
        (reals("x", 3, 1e-6, 1e3, log=True), ["sum(log(x)) == -9"], lambda x: np.log(x).sum() + 9),
        (reals("x", 3, 0, 1e12), ["sum(x) == 1e12"], lambda x: x.sum() / 1e12 - 1),
        (reals("x", 4), ["x[0] + x[1] == 1", "2*x[0] + 2*x[1] == 2"], lambda x: x[:2].sum() - 1),
        (reals("x", 6, step=0.05), ["sum(x) == 1"], lambda x: x.sum() - 1),
        (
            wholes("x", 12, 0, 9),
            [f"sum({TABLE}, 1) == [12, 16, 20]", f"sum({TABLE}, 0) == 12"],
            lambda x: np.r_[x.reshape(3, 4).sum(1) - [12, 16, 20], x.reshape(3, 4).sum(0) - 12],
        ),
        (
            reals("x", 12),
            ["sum(x) == 1", "sum(x > 0) <= 3"],
            lambda x: [x.sum() - 1, max(np.count_nonzero(x) - 3, 0)],
        ),
    ],
    ids=["shares", "curved", "decades", "vast", "repeated", "steps", "flows", "at most three"],
)
def test_most_random_designs_are_moved_onto_the_constraints(variable, constraints, error):
    designs = repaired(model([variable], AIMS, constraints))
    assert np.mean([np.abs(error(design)).max() < 1e-10 for design in designs]) >= 0.7
    domain = variable.get("real") or variable["integer"]
    assert ((domain["lower"] <= designs) & (designs <= domain["upper"])).all()


def test_inequality_is_met_exactly_and_a_feasible_design_stays():
    problem = model([reals("x", 3, 0, 5)], AIMS, ["0.1*x[0] + 0.2*x[1] + 0.7*x[2] <= 0.3"])
    designs = repaired(problem, np.array([[0.7, 0.7, 0.7], [0.1, 0.2, 0.3]]))
    assert 0.3 - 1e-9 < built(problem).evaluate(designs)[1][0, 0] <= 0.3
    assert designs[1].tolist() == [0.1, 0.2, 0.3]


def test_system_that_rounding_has_made_singular_still_gives_a_step():
    grams, misses = np.array([np.eye(2), np.ones((2, 2))]), np.array([[1.0, 2.0], [4.0, 4.0]])
    assert np.matvec(grams, _multipliers(grams, misses)) == pytest.approx(misses)


def test_sparse_design_stays_sparse():
    problem = model([reals("x", 5)], AIMS, ["sum(x) == 1"])
    assert repaired(problem, np.array([[0, 0.2, 0, 0.4, 0]]))[0] == pytest.approx(
        [0, 0.4, 0, 0.6, 0]
    )


def test_a_job_that_is_moved_is_not_moved_back():
    rows = ["sum(reshape(x, 3, 3), 0) == 1", "sum(reshape(x, 3, 3), 1) == 1"]
    origins = np.tile(np.eye(3).ravel(), (2, 1))
    moved = origins.copy()
    moved[:, 1] = 1
    for design in repaired(model([wholes("x", 9)], AIMS, rows), moved, origins):
        table = design.reshape(3, 3)
        assert table[0, 1] == 1
        assert (table @ table.T == np.eye(3)).all()


def test_only_thin_constraints_call_for_repair():
    def need(constraint):
        return need_of(model_of(built(model([reals("x", 4)], AIMS, [constraint]))))

    assert need("sum(x) <= 2") is None
    assert not need("x[0]^2 <= 1e-4").is_lasting
    assert need("sum(x) == 2").is_lasting
