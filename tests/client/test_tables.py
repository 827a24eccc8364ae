"""Results as DataFrames, and as the tables that a notebook shows."""

import copy
import dataclasses
import json
from xml.etree import ElementTree

import pandas as pd
import pytest

from bcemo_client import Problem, Settings, load_problem, runs_table
from tests.criteria.diamonds import NAN, diamonds
from tests.external import external
from tests.support import QUICK, ROOT, table

MARKUP = "<img src=x onerror=alert(1)> & $a$"


def grid(thing):
    """The text of each cell, row by row. Parsing fails on any markup that was not escaped."""
    root = ElementTree.fromstring(thing._repr_html_())
    return [[cell.text or "" for cell in row] for row in root.iter("tr")]


def is_flat(frame):
    return all(map(pd.api.types.is_scalar, frame.to_numpy().flat)) and frame.columns.is_unique


def test_population_of_a_table_has_grades_in_order_and_numbers_as_numbers(client):
    problem = diamonds({"Ada": [900, 2, NAN], "Bea": [901, 1, 70], "Cy": [1500.5, 3, 61]})
    for row, stock in zip(problem["table"]["rows"], ("3", "12", ""), strict=True):
        row["attributes"] = {"stock": stock, "code": "007", "rank": "top"}
    population = client.create_run(Problem(problem)).population()
    frame = population.to_dataframe()
    assert list(frame.index) == [solution.id for solution in population]
    assert list(frame["rank"]) == [1, 2, 3]
    frame = frame.set_index("label")
    assert frame["price"].to_dict() == {"Ada": 900, "Bea": 901, "Cy": 1500.5}
    assert list(frame.sort_values("cut")["cut"]) == ["Good", "Very Good", "Ideal"]
    assert list(frame.index[frame["depth"].isna()]) == ["Ada"]
    assert (frame["stock"].sum(), set(frame["code"])) == (15, {"007"})
    assert set(frame["rank (attribute)"]) == {"top"}
    headings, *rows = grid(population)
    assert {row[headings.index("price ($)")] for row in rows} == {"900.0", "901.0", "1,500.5"}
    assert list(copy.copy(population[1:]).to_dataframe()["rank"]) == [2, 3]
    assert population[:0].to_dataframe().empty


def test_model_with_arrays_is_flat_and_shown_in_part(client):
    problem = load_problem(ROOT / "examples" / "planning" / "portfolio.toml")
    run = client.create_run(problem, Settings(**QUICK | {"initial_generations": 3}))
    (query := run.next_query()).choose(0)
    found, population = run.recommendation(), run.population()
    for thing in (population, found, found.solution, query, run, run.info):
        assert is_flat(thing.to_dataframe())
        assert grid(thing)
    [(name, shares)] = [(n, v) for n, v in found.solution.labelled.items()][:1]
    first = found.to_dataframe().iloc[0]
    assert {label: first[f"{name}[{label}]"] for label in shares} == shares
    assert (first.name, first["role"], first["chance"]) == (
        found.solution.id,
        "recommended",
        found.chance,
    )
    assert len(found.to_dataframe()) == 1 + len(found.runners_up)
    assert json.dumps(dataclasses.asdict(found))
    assert len(grid(population)) == 21
    assert f"has {len(population) - 20} more rows" in population._repr_html_()


def test_users_text_stays_text_in_every_table(client):
    problem = table([[0, 2], [1, 1], [2, 0]])
    problem["table"]["objectives"][0] |= {"name": MARKUP, "unit": MARKUP}
    for row in problem["table"]["rows"]:
        row |= {"label": MARKUP + "\x1b\u202e", "attributes": {MARKUP + "!": MARKUP}}
    people = [{"id": "finance", "display_name": MARKUP}, {"id": "design"}]
    document = problem | {"participants": people, "labels": {"<i>": MARKUP}}
    run = client.create_run(Problem(document), display_name=MARKUP)
    (query := run.participant("finance").next_query()).choose(0)
    overview, listed = run.group.overview(), client.list_runs(labels={"<i>": MARKUP})
    for thing in (run, run.population(), run.recommendation(), run.best(), query, overview, listed):
        assert any(MARKUP in cell for row in grid(thing) for cell in row)
        assert thing._repr_html_().isprintable()
    frame = overview.to_dataframe()
    assert (frame["answers"].to_dict(), is_flat(frame)) == ({"finance": 1, "design": 0}, True)
    assert frame.loc["finance", "loss"] == overview.participants["finance"].loss


def test_evaluations_and_an_empty_population(client):
    run = client.create_run(Problem(external()))
    assert "There are none" in run.population()._repr_html_()
    run.report({run.lease()[0].id: {"failure": MARKUP}})
    headings, first, *_ = grid(run.evaluations())
    assert first[headings.index("failure")] == MARKUP
    assert run.evaluations().to_dataframe()["reported"].dt.year.count() == 1


def test_runs_are_a_table_and_still_an_iterator(client):
    problem = Problem(table([[0, 1], [1, 0]]))
    made = [client.create_run(problem, labels={"set": "quoll", "name": n}) for n in range(21)]
    runs = client.list_runs(labels={"set": "quoll"})
    assert (len(grid(runs)), "has the older ones" in runs._repr_html_()) == (21, True)
    assert [next(runs).id, *(run.id for run in runs)] == [run.id for run in made[::-1]]
    frame = runs.to_dataframe()
    assert list(frame["name (label)"]) == [str(n) for n in range(20, -1, -1)]
    assert frame.equals(runs_table(run.info for run in made[::-1]).to_dataframe())
    assert client.list_runs("no such quoll").to_dataframe().empty


@pytest.mark.parametrize("size", [1, 2])
def test_shortlist_comes_before_the_runners_up(client, size):
    problem = Problem(table([[i, 9 - i] for i in range(10)]))
    run = client.create_run(problem, Settings(seed=1, shortlist_size=size))
    run.next_query().choose(0)
    frame = (found := run.recommendation()).to_dataframe()
    assert list(frame.index[:size]) == [s.id for s in run.population(size)]
    assert ("shortlist chance" in frame) == bool(found.shortlist) == (size > 1)
