import numpy as np

from bcemo_client import Problem, Settings, SimulatedDecisionMaker, load_problem
from tests.support import ROOT, formula, real, table


def test_each_solution_left_out_is_alike_a_better_one_and_no_two_kept_are(client, api):
    run = client.create_run(load_problem(ROOT / "examples" / "footbridge.toml"), Settings(seed=1))
    SimulatedDecisionMaker(lambda z: z["life"] / 50 - z["cost"] / 3e3 - z["mass"] / 1e3).solve(run)
    everyone = {s.id: list(s.objectives.values()) for s in run.population()}
    page = api.GetPopulation(run_id=run.id, without_twins=True)
    kept = [solution.id for solution in page.solutions]
    assert 0 < page.twin_count == len(everyone) - len(kept)
    spans = np.ptp(list(run.recommendation().ranges.values()), axis=1)
    better = np.empty((0, 3))
    for name, values in everyone.items():
        nearest = (np.abs(better - values) / spans).max(axis=1).min(initial=1)
        assert nearest > 0.009 if name in kept else nearest < 0.011
        better = np.vstack((better, values)) if name in kept else better


def test_shortlist_of_a_search_has_no_twins(client):
    settings = Settings(seed=1, shortlist_size=3, max_queries=2, adaptive_effort=False)
    run = client.create_run(Problem(formula([real("x")], ["x", "1 - x"])), settings)
    SimulatedDecisionMaker(lambda z: -(z["f1"] ** 2) - z["f2"] ** 2).solve(run)
    values = sorted(entry.solution.objectives["f1"] for entry in run.recommendation().shortlist)
    assert len(values) == 3
    assert np.diff(values).min() > 0.009


def test_equal_rows_of_a_table_are_different_options(client, api):
    run = client.create_run(Problem(table([[0, 1], [0, 1], [1, 0]])))
    assert len(api.GetPopulation(run_id=run.id, without_twins=True).solutions) == 3
