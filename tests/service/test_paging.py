import numpy as np
import pytest

from tests.support import Api, RefusedError, formula, real, table


def pages(method, **request):
    found = [method(**request)]
    while token := found[-1].next_page_token:
        found.append(method(**request, page_token=token))
    return found


def test_large_population_reaches_a_stock_client_in_pages(api):
    problem = {"benchmark": {"name": "dtlz2", "variable_count": 120}}
    found = pages(
        api.GetPopulation, run_id=api.create(problem, population_size=5000), page_size=5000
    )
    assert len(found) > 1
    assert len({solution.id for page in found for solution in page.solutions}) == 5000


def test_pages_join_up_to_the_whole_ranking(api):
    run_id = api.create()
    found = pages(api.GetPopulation, run_id=run_id, page_size=25)
    assert [len(page.solutions) for page in found] == [25] * 4
    assert [solution for page in found for solution in page.solutions] == api.population(run_id)


@pytest.mark.parametrize("label_length", [1, 2000])
def test_stored_first_page_and_later_ones_are_one_ranking(api, label_length):
    problem = table(np.random.default_rng(0).integers(30, size=(2300, 3)).tolist())
    for number, row in enumerate(problem["table"]["rows"], 1):
        row["label"] = f"{number:0{label_length}}"
    run_id = api.create(problem)
    query = api.GetQuery(run_id=run_id).query
    api.answer(run_id, query, best_id=query.solutions[0].id)
    ranking, other = (
        [
            s
            for page in pages(api.GetPopulation, run_id=run_id, page_size=size)
            for s in page.solutions
        ]
        for size in (300, 5000)
    )
    assert ranking == other
    assert sorted(solution.row_number for solution in ranking) == list(range(1, 2301))
    assert all(int(solution.label) == solution.row_number for solution in ranking)
    keys = [-solution.value for solution in ranking]
    assert keys == sorted(keys)


def test_page_token_is_good_for_one_ranking_of_one_run(api):
    run_id = api.create()
    token = api.GetPopulation(run_id=run_id, page_size=10).next_page_token
    api.Step(run_id=run_id, generations=1)
    for asked_id, code in ((run_id, "ABORTED"), (api.create(), "INVALID_ARGUMENT")):
        with pytest.raises(RefusedError) as refusal:
            api.GetPopulation(run_id=asked_id, page_token=token)
        assert refusal.value.code == code


def test_runs_are_listed_newest_first_in_pages_that_fit(own_server):
    api = Api(own_server.address)
    large = formula([real("x")], ["x" + " " * 450_000])
    created = [api.create(large) for _ in range(10)]
    for page_size, lengths in ((5, [5, 5]), (0, [8, 2])):
        found = pages(api.ListRuns, page_size=page_size)
        assert [len(page.runs) for page in found] == lengths
        assert [run.id for page in found for run in page.runs] == created[::-1]


def test_answers_are_listed_in_pages_that_outlast_changes(api):
    run_id = api.create()
    wish = {"run_id": run_id, "answer": {"aspiration": {"objectives": [0.2, 0.3]}}}
    ids = [api.SubmitPreference(**wish).preference_id for _ in range(3)]
    first = api.ListPreferences(run_id=run_id, page_size=2)
    api.RetractPreference(run_id=run_id, preference_id=ids[0])
    second = api.ListPreferences(run_id=run_id, page_token=first.next_page_token)
    assert [entry.id for entry in [*first.preferences, *second.preferences]] == ids
    assert not second.next_page_token
