"""People see and give each criterion as their sheet has it."""

import csv
import json
import re

import numpy as np
import pytest

from bcemo_client import (
    InvalidInputError,
    Limit,
    Problem,
    Settings,
    SimulatedDecisionMaker,
    export,
    load_problem,
)
from bcemo_client.cli.prompt.limits import is_limit, with_limit
from tests.cli.commands import bcemo
from tests.criteria.diamonds import CUTS, RINGS, diamonds, priced_diamonds, worth_with


@pytest.fixture
def run(client):
    return client.create_run(load_problem(RINGS), Settings(seed=1))


def test_problem_file_has_words_truths_names_and_gaps(run):
    rows = {solution.label: solution for solution in run.population()}
    assert list(rows["Bea"].objectives.values()) == [800, 3, 61.6, 0]
    assert rows["Bea"].grades == {"cut": "Ideal", "certified": "no"}
    assert rows["Gia"].grades == {"certified": "no"}
    assert np.isnan(rows["Fay"].objectives["price"])


@pytest.mark.parametrize(
    ("grades", "value", "words"),
    [
        (CUTS, "Ideel", r'rows\[0\].objectives\[0\]: "Ideel" is no grade of "cut"; did you mean'),
        ([3, 2, 1], 1, 'for the grade, write "1"'),
    ],
)
def test_unclear_grade_in_a_file_is_named(grades, value, words):
    with pytest.raises(InvalidInputError, match=words):
        Problem(diamonds({"Ada": [value]}, [{"name": "cut", "grades": grades}]))


def test_python_takes_words_in_limits_wishes_and_options(run):
    limits = {"cut": Limit(lower="Good"), "depth": Limit(60, 63)}
    assert run.update(limits=limits).limits == limits
    assert {s.label for s in run.population() if s.feasible} == {"Ada", "Bea", "Cleo", "Fay"}
    wish = {"price": 520, "cut": "good", "depth": 63, "certified": True}
    run.volunteer.aspire(wish)
    assert run.best().label == "Cleo"
    assert (
        run.preferences()[0].summary() == "price about 520, cut Good, depth about 63, certified yes"
    )
    better, unknown = run.score_options([wish, wish | {"price": None}])
    assert better.value > unknown.value
    run.volunteer.observe([wish, wish | {"cut": None}], 0)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("cut at least good", "cut at least Good"),
        ("cut > Fair", "cut at least Good"),
        ("Cut < Ideal", "cut at most Very Good"),
        ("Very Good <= cut <= Ideal", "cut at least Very Good and at most Ideal"),
        ("Fair < cut < Ideal", "cut at least Good and at most Very Good"),
        ("cut between Good and Very Good", "cut at least Good and at most Very Good"),
        ("depth between 60 and 63 %", "depth at least 60 and at most 63"),
        ("price <= $500", "price at most 500"),
        ("certified = yes", "certified exactly yes"),
    ],
)
def test_typed_limit(run, typed, meant):
    [(name, limit)] = with_limit({}, typed, run.info).items()
    assert (is_limit(typed), f"{name} {limit}") == (True, meant)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("cut >= 2", "choose from Fair, Good, Very Good, Ideal"),
        ("cut > Ideal", 'No grade is above "Ideal"'),
        ("cut between Ideal and Good", "Nothing can have cut at least Ideal and at most Good"),
    ],
)
def test_unclear_limit_is_explained(run, typed, words):
    with pytest.raises(ValueError, match=words):
        with_limit({}, typed, run.info)


def test_terminal_shows_words_values_and_gaps(server):
    address = "--server", server.address
    weights = "price=3,cut=1,depth=1,certified=1"
    shown = bcemo("run", RINGS, "--seed", 1, "--simulate", weights, *address).stdout
    assert "nearer 61.5 is better" in shown
    assert re.search(r"cut +Very Good\n.*depth +unknown", re.sub(r" +\n", "\n", shown))
    history = bcemo("show", re.search(r"Run (\w+)", shown)[1], *address).stdout
    assert not re.search(r"\bnan\b", shown + history)


def test_exports_have_words_gaps_and_units(run, api, tmp_path):
    run.next_query().skip()
    ranking, _ = export(run, tmp_path / "out.csv")
    assert ranking.read_bytes().decode() == api.ExportRanking(run_id=run.id).csv
    with ranking.open(encoding="utf-8-sig") as file:
        rows = {row["label"]: row for row in csv.DictReader(file)}
    headings = "price ($)", "cut", "depth (%)", "certified"
    assert [rows["Edie"][heading] for heading in headings] == ["450.0", "Very Good", "", "yes"]
    population = json.loads(export(run, tmp_path / "out.json")[0].read_text())["population"]
    [edie] = (solution for solution in population if solution["label"] == "Edie")
    assert (edie["objectives"]["depth"], edie["grades"]["cut"]) == (None, "Very Good")


@pytest.mark.parametrize("worths", [(0, 0.9, 0.95, 1), (0, 0.05, 0.1, 1), (0, 0.05, 0.95, 1)])
def test_steps_between_grades_need_not_be_equal(client, worths):
    run, value = client.create_run(Problem(priced_diamonds()), Settings(seed=1)), worth_with(worths)
    best = SimulatedDecisionMaker(value).solve(run)
    assert best.id == max(run.population(), key=lambda s: value(s.objectives)).id


def test_trade_offs_are_told_in_money_for_a_step_between_two_grades(client, server):
    run = client.create_run(Problem(priced_diamonds()), Settings(seed=1))
    person = SimulatedDecisionMaker(worth_with((0, 0.8, 0.9, 1)))
    person.solve(run)
    rows = [solution.objectives for solution in run.population(90)]
    # Close calls, so that the rates are sure enough to be told.
    for options in (rows[start : start + 3] for start in range(0, 90, 3)):
        run.volunteer.observe(options, person.choose(options))
    rates = {rate.objective: rate for rate in run.recommendation().exchange_rates}
    cut = rates["cut"]
    assert (cut.better_grade, cut.worse_grade, cut.in_terms_of) == ("Good", "Fair", "price")
    assert cut.amount == pytest.approx(240, rel=0.3)
    shown = bcemo("show", run.id, "--server", server.address).stdout
    assert re.search(r"Good rather than Fair for cut is worth about \d+ \$ of price", shown)
    assert re.search(r"% of depth towards 61.5 is worth about [\d.]+ \$ of price", shown)
