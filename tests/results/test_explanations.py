"""What the report says of the runners-up is checked by making the changes that it names."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest

from bcemo_client import Limit, Problem, SvmRank
from bcemo_server.engine.explanations.contributions import contributions
from tests.results.reading import LEARNERS, answered, catalogue, tables
from tests.support import QUICK, TRADE_OFF

GRADES = ["Fair", "Good", "Very Good", "Ideal"]


def gems():
    rng, rows = np.random.default_rng(3), []
    for i in range(60):
        cut, depth = int(rng.integers(4)), round(rng.normal(61.5, 1.5), 1)
        price = round(900 + 150 * cut - 80 * abs(depth - 61.5) + rng.uniform(0, 90))
        rows.append({"objectives": [price, cut, depth if i % 9 else None]})
    objectives = [{"name": "price", "direction": "min"}, {"name": "cut", "grades": GRADES}]
    objectives.append({"name": "depth", "target": 61.5})
    return Problem({"table": {"objectives": objectives, "rows": rows, "keep_gaps": True}})


def gem_cost(gem):
    price, cut, depth = gem.objectives.values()
    return price - 160 * cut + 90 * np.nan_to_num(abs(depth - 61.5), nan=5)


CASES = {
    "table": lambda: {"problem": catalogue()},
    "twelve objectives": lambda: {"problem": catalogue(width=12), "count": 3},
    "grades, target and gaps": lambda: {"problem": gems(), "cost": gem_cost},
    "formulas": lambda: (
        {"problem": Problem({"problem": TRADE_OFF})}
        | {name: value for name, value in QUICK.items() if name != "seed"}
        | {"max_queries": 5, "final_generations": 0}  # Only a finished run surely has runners-up.
    ),
}


@pytest.fixture(scope="module", params=list(itertools.product(CASES, LEARNERS)), ids=str)
def run(request, client):
    case, learner = request.param
    return answered(client, **CASES[case](), **LEARNERS[learner])


def test_points_add_up_to_the_gap_in_score_exactly_and_as_printed(run):
    scores = {solution.id: solution.score for solution in run.population()}
    comparisons = tables(run.get_report(), "comparison")
    compared = {table.rows[0].solution_id for table in comparisons}
    assert compared >= {other.solution.id for other in run.recommendation().runners_up} > set()
    for *parts, total in (table.rows for table in comparisons):
        gap = 100 - scores[total.solution_id]
        assert sum(part.cells[3].number for part in parts) == pytest.approx(gap, abs=0.01)
        own, other, lead = (float(cell.text) for cell in total.cells[1:])
        assert sum(float(part.cells[3].text) for part in parts) == pytest.approx(lead)
        assert own - other == pytest.approx(lead)


def test_runner_up_overtakes_at_the_figure_given_and_not_well_short_of_it(run):
    (best, *_), by_id = run.population(), {s.id: s.objectives for s in run.population()}
    claims = [c for c in run.get_report().table("changes") if isinstance(c["It would need"], float)]
    assert claims
    for claim in claims:
        name, rival = claim["Criterion"], by_id[claim["solution_id"]]
        figure, present = claim["It would need"], claim["It has"]
        # Rounding may add a tenth of the change, or the last digit of a column.
        short = figure + np.sign(present - figure) * max(abs(present - figure) / 5, 1)
        is_between = min(present, figure) < short < max(present, figure) and name != "cut"
        options = [rival | {name: figure}, rival | {name: short if is_between else present}]
        at, before, leader = (s.value for s in run.score_options([*options, best.objectives]))
        point, first = (np.array([*s.values()]) for s in (options[0], best.objectives))
        assert at > leader or (run.info.settings.svm_rank and (point <= first).all())
        assert before <= leader or run.info.settings.svm_rank


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("case", ["table", "grades, target and gaps"])
def test_row_that_is_corrected_to_the_figure_given_ranks_above_the_choice(client, case, learner):
    run = answered(client, **CASES[case](), **LEARNERS[learner])
    best = run.finish()
    claims = [c for c in run.get_report().table("changes") if isinstance(c["It would need"], float)]
    assert claims
    for claim in claims:
        rival, name = claim["solution_id"], claim["Criterion"]
        run.update_rows(correct={rival: {name: claim["It would need"]}})
        ranking = [solution.id for solution in run.population()]
        assert ranking.index(rival) < ranking.index(best.id)
        assert ranking[0] == rival or learner == "svm_rank"
        run.update_rows(correct={rival: {name: claim["It has"]}})
        assert run.best().id == best.id


def test_runner_up_overtakes_when_a_weight_of_a_linear_taste_changes_as_given(client):
    run = answered(client, catalogue(), svm_rank=SvmRank(kernels=["linear"]))
    (best, *_), by_id = run.population(), {s.id: s.objectives for s in run.population()}
    names = list(best.objectives)
    corners = [dict(zip(names, point, strict=True)) for point in 100 * np.eye(4, 3)]
    *values, origin = (score.value for score in run.score_options(corners))
    weights = dict(zip(names, np.subtract(values, origin), strict=True))
    column = "Or the criterion would have to"
    claims = [c for c in run.get_report().table("changes") if isinstance(c.get(column), float)]
    assert claims

    def lead(claim, factor):
        scaled = weights | {claim["Criterion"]: weights[claim["Criterion"]] * factor}
        return sum(
            w * (best.objectives[n] - by_id[claim["solution_id"]][n]) for n, w in scaled.items()
        )

    for claim in claims:
        factor = claim[column]
        assert lead(claim, factor) < 0 < lead(claim, factor + np.sign(1 - factor) * 0.1001)


@pytest.mark.parametrize("width", [4, 14])
def test_contributions_are_shapley_values(width):
    rng = np.random.default_rng(0)
    pairs, (own, other) = rng.normal(size=(width, width)), rng.normal(size=(2, width))
    model = SimpleNamespace(values=lambda x: np.einsum("ni,ij,nj->n", x, pairs, x))
    # For a quadratic, they are the change times the slope halfway.
    expected = (own - other) * ((pairs + pairs.T) @ (own + other) / 2)
    assert contributions(model, own, other, rng) == pytest.approx(expected)


def test_no_figure_is_offered_that_a_limit_would_rule_out(client):
    run = answered(client, catalogue())
    floor = min(solution.objectives["f0"] for solution in run.population(3))

    def figures():
        claims = [c for c in run.get_report().table("changes") if c["Criterion"] == "f0"]
        return [c["It would need"] for c in claims if isinstance(c["It would need"], float)]

    assert min(figures()) < floor
    run.update(limits={"f0": Limit(lower=floor)})
    assert all(figure >= floor for figure in figures())


def test_verdict_that_rests_on_a_gap_says_so(client):
    rows = [{"label": "Known", "objectives": [5, 2]}, {"label": "Vague", "objectives": [None, 1]}]
    rows.append({"label": "Dear", "objectives": [9, 3]})
    objectives = [{"name": name, "direction": "min"} for name in ("rent", "noise")]
    table = {"objectives": objectives, "rows": rows, "keep_gaps": True}
    reasons = client.create_run(Problem({"table": table})).get_report().sections["reasons"]
    assert reasons.count("counts the unknown") == 1
    assert "That counts the unknown rent of Vague as the worst on record." in reasons
