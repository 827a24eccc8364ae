"""What arrays, shown definitions and conditions add to replies."""

from tests.external import RawRun
from tests.problems.formulas import categorical, formula, real

VARIABLES = [
    categorical("cooling", "none", "fan"),
    real("w", 1, 2, count=2, labels=["front", "back"], active_if="cooling == 'fan'"),
    {"name": "size", "ordinal": {"values": [8, 2.5]}},
    {"name": "rate", "real": {"lower": 1, "upper": 2.2, "log": True, "step": 0.5}},
]
STARTS = [{"variables": [0, 2, 2, 8, 1]}, {"variables": [1, 2, 1.5, 2.5, 1]}]
SETTINGS = {"population_size": 2, "initial_generations": 0, "query_size": 2, "seed": 1}


def test_every_solution_tells_its_shown_definitions_and_inactive_variables(api):
    problem = formula(VARIABLES, "size", ["w <= 5"], shown="w * size")
    problem["objectives"] += [{"name": "g", "direction": "DIRECTION_MINIMIZE", "formula": "w[0]"}]
    run = RawRun(api, {"formula": problem}, SETTINGS, starting_solutions=STARTS)
    query = run.GetQuery().query
    population = api.population(run.id)
    api.answer(run.id, query, "first", best_id=query.solutions[0].id)
    for solutions in (query.solutions, population, run.ListPreferences().preferences[0].solutions):
        told = sorted((s.definitions[:], s.inactive_variables[:]) for s in solutions)
        assert told == [([5, 3.75], []), ([8, 8], [1, 2])]
    info = run.GetRun().run
    [array] = info.variable_arrays
    assert (array.name, array.start, array.count, array.labels) == ("w", 1, 2, ["front", "back"])
    assert [d.name for d in info.definitions] == ["shown[0]", "shown[1]"]
    assert [(c.name, c.upper) for c in info.constraints] == [("c0[0]", 5), ("c0[1]", 5)]
    size, rate = info.variables[3].ordinal, info.variables[4].real
    assert (size.values, rate.upper, rate.step, rate.log) == ([2.5, 8], 2, 0.5, True)


def test_worker_is_told_which_variables_are_inactive(api):
    objectives = [{"name": "f", "direction": "DIRECTION_MINIMIZE"}]
    problem = {"external": {"variables": VARIABLES, "objectives": objectives}}
    run = RawRun(api, problem, SETTINGS, starting_solutions=STARTS)
    candidates = run.LeaseEvaluations(max_count=2).candidates
    told = sorted((c.variables[:3], c.inactive_variables[:]) for c in candidates)
    assert told == [([0, 1, 1], [1, 2]), ([1, 2, 1.5], [])]
