from itertools import permutations

import pytest

from tests.external import RawRun
from tests.support import TRADE_OFF, table

ROWS = table([[i, -i] for i in range(4)])


def said(run):
    return run.ListPreferences().preferences[-1].wording


def tiers_of(ids, *tiers):
    return {"tiers": [{"solution_ids": [ids[place] for place in tier]} for tier in tiers]}


def test_every_order_of_the_best_few_reads_differently_and_names_all(api):
    summaries = set()
    orders = [[[a], [b]] for a, b in permutations(range(4), 2)] + [[[0, 1]], [[2], [0, 1]]]
    for order in orders:
        run = RawRun(api, ROWS, {"query_size": 4})
        query = run.GetQuery().query
        ids = [s.id for s in sorted(query.solutions, key=lambda s: s.row_number)]
        answer = {"top_ranking": tiers_of(ids, *order)}
        run.SubmitPreference(query_id=query.id, answer=answer)
        summaries.add(summary := said(run).summary)
        assert all(f"Row {number}" in summary for number in range(1, 5))
        if len(order[0]) == 1 == len(order[1]):
            assert summary.startswith(f"Row {order[0][0] + 1}, then Row {order[1][0] + 1}, over")
    assert len(summaries) == len(orders)


@pytest.mark.parametrize(
    ("pairs", "summary"),
    [
        ([(0, 1), (0, 2), (2, 3)], "Row 1 over Row 2 and Row 3; Row 3 over Row 4"),
        ([(0, 1), (1, 0)], "Row 1 over Row 2; Row 2 over Row 1"),
    ],
)
def test_pairs_that_are_no_order_are_all_listed(api, pairs, summary):
    run = RawRun(api, ROWS)
    ids = [s.id for s in sorted(run.GetPopulation().solutions, key=lambda s: s.row_number)]
    judged = [{"better_id": ids[better], "worse_id": ids[worse]} for better, worse in pairs]
    run.SubmitPreference(answer={"comparisons": {"pairs": judged}})
    assert (said(run).summary, said(run).HasField("winner")) == (summary, False)


def test_solution_is_called_an_option_only_if_a_query_numbered_it(api):
    run = RawRun(api, TRADE_OFF, {"initial_generations": 1})
    query = run.GetQuery().query
    ids = [solution.id for solution in query.solutions]
    run.SubmitPreference(answer={"ranking": tiers_of(ids, [1], [0])})
    volunteered = run.ListPreferences().preferences[0]
    assert volunteered.wording.summary == "Preferred one solution to another"
    assert volunteered.solutions[volunteered.wording.winner].id == ids[1]
    run.SubmitPreference(query_id=query.id, answer={"best_id": ids[1]})
    assert said(run).summary == "Chose Option 2"
