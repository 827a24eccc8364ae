"""The recorded truths of benchmarks/simulators hold, and its figures mean what they say."""

import numpy as np
import pytest

from bcemo_client import Problem
from bcemo_server.service.messages.problems.specs import read_problem
from benchmarks.simulators.catalogue import SIMULATORS
from benchmarks.simulators.held_out import HELD_OUT
from benchmarks.simulators.measures.report import Figures, ratio
from benchmarks.simulators.measures.workers import busy_share
from benchmarks.simulators.tastes import TASTES

each_simulator = pytest.mark.parametrize(
    "simulator", (SIMULATORS | HELD_OUT).values(), ids=lambda simulator: simulator.name
)


def random_designs(simulator, count):
    return simulator.from_unit(np.random.default_rng(1).random((count, len(simulator.columns))))


@each_simulator
def test_server_reads_the_variables_in_the_same_order(simulator):
    schema = read_problem(Problem(simulator.document()).request.problem)[1].schema
    assert [v.name for v in schema.variables] == [v["name"] for v in simulator.variables]
    for design in random_designs(simulator, 20):
        assert all(c.allows(x) for c, x in zip(simulator.columns, design, strict=True))


@each_simulator
def test_recorded_best_design_has_the_recorded_value(simulator):
    for name in TASTES:
        outcome = simulator.exact(simulator.truth[name]["design"])
        assert simulator.is_feasible(outcome)
        shortfall = simulator.taste(name).shortfall(simulator.objectives_of(outcome))
        assert shortfall == pytest.approx(0, abs=1e-9)


@each_simulator
def test_no_sampled_design_beats_a_truth(simulator):
    designs = random_designs(simulator, 10 if simulator.is_slow else 20_000)
    if not simulator.is_slow:
        is_real = [column.levels is None for column in simulator.columns]
        steps = np.geomspace(1e-4, 0.3, len(designs))[:, None] * is_real
        bests = [np.array(simulator.truth[name]["design"]) for name in TASTES]
        designs = np.vstack([designs, *(best + steps * (designs - best) for best in bests)])
    outcomes = simulator.exact(designs)
    objectives = simulator.objectives_of(outcomes[simulator.is_feasible(outcomes)])
    for name in TASTES:
        assert simulator.taste(name).shortfall(objectives).min() > -1e-4


def test_missing_infeasible_or_failed_design_has_full_regret():
    beam, reactor = SIMULATORS["welded_beam"], SIMULATORS["failing_reactor"]
    assert beam.regret(beam.taste("linear"), None) == 1
    assert beam.regret(beam.taste("linear"), [0.125, 0.1, 10, 2]) == 1
    assert reactor.regret(reactor.taste("linear"), [400, 2, 4, 0.3, 3, 5]) == 1


def test_ratio_is_to_the_better_peer_on_the_cases_that_both_met():
    ours = Figures({("a", "linear"): [1, 3], ("b", "linear"): [10]})
    everywhere = Figures({("a", "linear"): [20], ("b", "linear"): [28]})
    in_part = Figures({("a", "linear"): [4]})
    assert ratio(ours, [everywhere]) == 0.25
    assert ratio(ours, [everywhere, in_part, Figures({})]) == 0.5
    assert ratio(ours, [Figures({})]) is None


def test_workers_are_idle_only_while_designs_are_left_to_start():
    spans = np.array([[0, 1], [0, 9], [3, 4], [4, 5]])
    assert busy_share(spans, 2) == 6 / 8
