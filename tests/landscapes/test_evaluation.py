import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare, halfnorm, kstest

from bcemo_client import InvalidInputError, Landscape, Settings, SimulatedDecisionMaker
from tests.landscapes import slow


def random_solutions(count, variable_count):
    return [
        "".join(row) for row in np.random.default_rng(0).choice(["0", "1"], (count, variable_count))
    ]


@pytest.mark.parametrize(
    "landscape",
    [
        Landscape.random(1, [1]),
        Landscape.random(7, [1, 4, 7], sigma=1),
        Landscape.random(15, [4, 2]),
        Landscape.random(300, [5, 2], terms_per_order=300, seed=4),
        Landscape.explicit(3, [([((), 2), ((2, 0), 0.1), ((0, 2), 0.3), ((1,), 0)], "011")]),
    ],
)
def test_values_follow_the_definition(client, landscape):
    solutions = random_solutions(1200, landscape.message.variable_count)
    explicit = client.expand_landscape(landscape)
    found = client.evaluate_landscape(landscape, solutions)
    assert client.evaluate_landscape(explicit, solutions) == found
    for i, objective in enumerate(explicit.objectives):
        expected = [float(slow.value(objective, solution)) for solution in solutions[::100]]
        assert found.values[i][::100] == pytest.approx(expected, abs=1e-11)
        assert found.maxima[i] == pytest.approx(sum(term.coefficient for term in objective.terms))
        assert client.evaluate_landscape(landscape, [objective.optimum]).values[i] == [
            found.maxima[i]
        ]


def test_worked_example(client):
    terms = [((0,), 1.0), ((0, 1), 0.5), ((0, 1, 2), 0.25)]
    landscape = Landscape.explicit(3, [(terms, "000"), (terms, "111")])
    found = client.evaluate_landscape(landscape, ["000", "100", "111"])
    assert found.values == [[1.75, -1.75, -0.75], [-0.75, 0.75, 1.75]]


def test_random_landscape_has_every_term_with_the_papers_coefficients(client):
    objectives = client.expand_landscape(
        Landscape.random(14, [4, 1, 1], sigma=3, seed=7)
    ).objectives
    expected = [c for order in range(1, 5) for c in itertools.combinations(range(14), order)]
    assert [term.variables for term in objectives[0].terms] == expected
    exponents = [-math.log(term.coefficient) for term in objectives[0].terms]
    assert kstest(exponents, halfnorm(scale=3).cdf).pvalue > 0.01
    assert [objective.optimum for objective in objectives[:2]] == ["0" * 14, "1" * 14]
    assert set(objectives[2].optimum) == {"0", "1"}
    assert objectives[1].terms != objectives[2].terms


@pytest.mark.parametrize("terms_per_order", [None, 5])
def test_shared_coefficients_nest_the_lower_order_in_the_higher(client, terms_per_order):
    landscape = Landscape.random(
        9, [2, 3], shared_coefficients=True, terms_per_order=terms_per_order
    )
    lower, higher = client.expand_landscape(landscape).objectives
    assert lower.terms == [term for term in higher.terms if len(term.variables) <= 2]


@pytest.mark.parametrize("count", [4, 12])
def test_sparse_terms_are_distinct_and_uniform(client, count):
    drawn = Counter()
    for seed in range(10):
        landscape = Landscape.random(6, [3] * 30, terms_per_order=count, seed=seed)
        for objective in client.expand_landscape(landscape).objectives:
            triples = {term.variables for term in objective.terms if len(term.variables) == 3}
            assert len(triples) == count
            drawn.update(triples)
    assert len(drawn) == 20
    assert chisquare(list(drawn.values())).pvalue > 0.01


def test_batch_larger_than_a_reply_is_split(client):
    landscape = Landscape.random(2, [1] * 32)
    few = client.evaluate_landscape(landscape, ["01", "11"])
    many = client.evaluate_landscape(landscape, ["01", "11"] * 10_000)
    assert many.values == [values * 10_000 for values in few.values]


def explicit(variables, coefficient=1.0, optimum="000"):
    return Landscape.explicit(3, [([((0,), 1), (variables, coefficient)], optimum)])


@pytest.mark.parametrize(
    ("landscape", "solutions", "field"),
    [
        (explicit([1], -0.5), [], "landscape.explicit.objectives[0].terms[1].coefficient"),
        (explicit([1], math.nan), [], "landscape.explicit.objectives[0].terms[1].coefficient"),
        (explicit([1], None), [], "landscape.explicit.objectives[0].terms[1].coefficient"),
        (explicit([1, 0, 1]), [], "landscape.explicit.objectives[0].terms[1].variables[2]"),
        (explicit([3, 0]), [], "landscape.explicit.objectives[0].terms[1].variables[0]"),
        (explicit([0, -1]), [], "landscape.explicit.objectives[0].terms[1].variables[1]"),
        (explicit([1], optimum=""), [], "landscape.explicit.objectives[0].optimum"),
        (explicit([1]), ["010", "01", "0101"], "solutions[1]"),
        (explicit([1]), ["010", "0é1"], "solutions[1]"),
        (explicit([1]), ["020"], "solutions[0]"),
        (Landscape.random(0, [1]), [], "landscape.variable_count"),
        (Landscape.random(3, []), [], "landscape.random.max_orders"),
        (Landscape.random(3, [1, 4]), [], "landscape.random.max_orders[1]"),
        (Landscape.random(3, [1], sigma=-1), [], "landscape.random.sigma"),
        (Landscape.random(3, [1], terms_per_order=0), [], "landscape.random.terms_per_order"),
        (Landscape.random(10_000, [32]), [], "landscape.random.max_orders"),
        (Landscape.random(100, [3, 3]), ["0" * 100] * 30_000, "solutions"),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_bad_request_is_refused_by_field(client, landscape, solutions, field):
    with pytest.raises(InvalidInputError) as refusal:
        client.evaluate_landscape(landscape, solutions)
    assert refusal.value.field == field


def test_terms_too_many_for_a_reply_are_refused(client):
    with pytest.raises(InvalidInputError, match="include_terms"):
        client.expand_landscape(Landscape.random(100, [3, 3]))


def test_decision_maker_steers_to_the_enumerated_favourite(client):
    landscape = Landscape.random(14, [1, 3], sigma=3, seed=2)
    front = client.analyze_landscape(landscape).pareto_set
    values = np.array(client.evaluate_landscape(landscape, front).values)
    for seed, share in enumerate([0.2, 0.8]):
        weights = np.array([share, 1 - share]) / np.ptp(values, axis=1)
        run = client.create_run(landscape.problem(), Settings(seed=seed, query_size=10))
        best = SimulatedDecisionMaker(lambda z, w=weights: w @ [z["f1"], z["f2"]]).solve(run)
        assert "".join(map(str, best.variables.values())) == front[(weights @ values).argmax()]
