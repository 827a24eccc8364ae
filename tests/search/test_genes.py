import numpy as np
import pytest

from bcemo_server.problems.schema import Array, ProblemSchema, Variable
from bcemo_server.search import permutations
from bcemo_server.search.genes import Genes
from bcemo_server.search.moves import Moves

SCHEMA = ProblemSchema(
    (
        Variable("rate", "real", 1e-6, 1, log=True),
        Variable("units", "integer", 1, 1000, log=True),
        Variable("width", "real", 0.1, 0.7, step=0.1),
        Variable("size", "ordinal", 2, 50, values=(2, 3.5, 50)),
        Variable("metal", "categorical", 0, 2, choices=("a", "b", "c")),
        *(Variable(f"tour[{i}]", "integer", 0, 3) for i in range(4)),
    ),
    (),
    variable_arrays=(Array("tour", 5, 4, is_permutation=True),),
)


def test_samples_and_moves_stay_in_each_domain_and_cover_it():
    genes, rng = Genes(SCHEMA), np.random.default_rng(0)
    parents = genes.space.sample(2000, rng)
    children = parents.copy()
    Moves(genes.space, np.zeros(9, bool)).mix_into(children, parents, rng)
    for designs in map(genes.decoded, (parents, children)):
        rate, units, width, size, metal = designs.T[:5]
        assert np.median(np.log10(rate)) == pytest.approx(-3, abs=0.3)
        assert set(units) <= set(range(1, 1001))
        assert 20 < np.median(units) < 50
        assert set(width) == {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7}
        assert (set(size), set(metal)) == ({2, 3.5, 50}, {0, 1, 2})
        assert (np.sort(designs[:, 5:]) == range(4)).all()
        assert genes.decoded(genes.encoded(designs)) == pytest.approx(designs, rel=1e-12)


def test_log_scale_reaches_its_bounds_exactly():
    genes = Genes(SCHEMA)
    assert genes.decoded(np.array([genes.space.lower, genes.space.upper]))[:, 0].tolist() == [
        1e-6,
        1,
    ]


@pytest.mark.parametrize("size", [1, 2, 3, 17])
def test_children_of_orders_are_orders_and_every_move_changes_one(size):
    rng = np.random.default_rng(size)
    parents = rng.random((300, size)).argsort() * 1.0
    assert (np.sort(permutations.children(parents, 500, rng)) == range(size)).all()
    assert (permutations.moved(parents, rng) != parents).any(axis=1).mean() >= 0.9 * (size > 3)
