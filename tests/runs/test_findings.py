import pytest
from rich.console import Console

from bcemo_client import Problem, Settings, SimulatedDecisionMaker
from bcemo_client.cli.render.findings import show_findings
from bcemo_server.engine.results import findings
from tests.support import table


@pytest.mark.parametrize(
    ("importances", "order", "leaders"),
    [
        ([0.2, 0.7, 0.1], [1, 0, 2], [1]),
        ([0.4, 0.1, 0.5], [2, 0, 1], [2, 0]),
        ([0.32, 0.36, 0.32], [1, 0, 2], []),
        ([1.0], [0], []),
        ([], [], []),
    ],
)
def test_objectives_lead_only_if_some_other_is_clearly_behind(importances, order, leaders):
    assert findings.importance_order(importances) == order
    assert findings.leading_objectives(importances) == leaders


@pytest.mark.parametrize(
    ("best", "worst", "step"),
    [(0, 30, 10), (0, 29, 1), (600, 200, 100), (0.05, 0.26, 0.01), (-1e308, 1e308, 1e307)],
)
def test_step_is_the_largest_power_of_ten_within_a_third_of_the_range(best, worst, step):
    assert findings.round_step(best, worst) == step


def test_step_is_one_if_there_is_no_range_to_speak_of():
    assert findings.round_step(2, 2) == findings.round_step(0, 5e-324) == 1


def test_rate_is_informative_unless_its_interval_is_very_wide():
    assert all(map(findings.is_informative, [None, (1, 50)]))
    assert not any(map(findings.is_informative, [(1, 51), (0, 0.1)]))


def test_command_tells_the_findings_that_the_server_chose(client):
    rows = [[(30 - i) ** 2, i] for i in range(31)]
    run = client.create_run(Problem(table(rows)), Settings(seed=1))
    SimulatedDecisionMaker(lambda z: -z["f1"] / 900 - z["f2"] / 20).solve(run)
    found, out = run.recommendation(), Console(record=True, width=100)
    [rate] = found.exchange_rates
    assert (found.importance_order, found.leading_objectives) == (["f2", "f1"], ["f2"])
    assert (rate.objective, rate.step, rate.informative) == ("f1", 100, True)
    show_findings(found, run.info, out)
    told = out.export_text().partition("You care most about f2")[2]
    assert told.index("f2") < told.index("f1")
    assert "100 of f1 is worth" in told
