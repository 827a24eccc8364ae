"""The problems of benchmarks/models say the same in formulas as their references do in NumPy."""

import numpy as np
import pytest
from pymoo.problems import get_problem

from bcemo_client import Problem
from bcemo_server.service.messages.problems.specs import read_problem
from benchmarks.models import cec
from benchmarks.models.catalogue import MODELS, TOURS


def built(document):
    return read_problem(Problem(document).request.problem)[1]


@pytest.mark.parametrize("name", cec.NAMES)
def test_cec_formulas_agree_with_pymoo(name):
    theirs, document = get_problem(name), cec.cec_document(name)
    drawn = np.random.default_rng(0).uniform(theirs.xl, theirs.xu, (50, theirs.n_var))
    designs = np.vstack([drawn, theirs.pareto_set()])
    f, g, h = theirs.evaluate(designs, return_values_of=["F", "G", "H"])
    ours = np.hstack(built(document).evaluate(designs)[:2])
    np.testing.assert_allclose(ours, np.hstack([f, g, h]), rtol=1e-10, atol=1e-8)
    bounds = [(c.get("lower"), c["upper"]) for c in document["formula"]["constraints"]]
    assert bounds == [(None, 0)] * g.shape[1] + [(0, 0)] * h.shape[1]


@pytest.mark.parametrize("model", (MODELS | TOURS).values(), ids=lambda model: model.name)
def test_model_objectives_agree_with_numpy(model):
    designs = model.random_designs(20, np.random.default_rng(0))
    objectives = built(model.document).evaluate(designs)[0]
    np.testing.assert_allclose(objectives, model.evaluate(designs).objectives, rtol=1e-9)


@pytest.mark.parametrize("name", ["blend", "four_funds", "power_balance", "congested_shipping"])
def test_recorded_truth_is_what_the_solver_finds(name):
    model = MODELS[name]
    taste = model.taste(2)
    design = model.solver(model, taste)
    assert model.allows(design)
    assert taste.regret(model.evaluate(design[None]).objectives[0]) == pytest.approx(0, abs=1e-5)
