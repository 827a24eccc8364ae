"""A problem's data and labels: written in place, from pandas, and from sheets."""

import csv
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from bcemo.v1.run_service_pb2 import ReadProblemFileRequest
from bcemo_client import InvalidInputError, Problem, load_problem
from tests.support import ROOT, RefusedError

PLANNING = ROOT / "examples" / "planning"
ITEMS = "Item,Cost,Share\nNut,1.5,0.011\nBolt,20,0.25\nGear,300,0.5\n"
COLUMNS = {"file": "a.csv", "rows": "item", "columns": ["cost", "share"]}
MATRIX = {"file": "b.csv", "matrix": "km", "rows": "item", "columns": "item"}


def model(**parts):
    return Problem({"formula": parts}).request.problem.formula


def arrays(formula):
    return {d.name: np.reshape(d.values, d.shape).tolist() for d in formula.data}


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda **files: [(tmp_path / f"{n}.csv").write_text(t) for n, t in files.items()]


def save_workbook(path, rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)


def read_on_server(api, name, content, files):
    request = ReadProblemFileRequest(name=name, content=content, files=files)
    return api.ReadProblemFile(request.SerializeToString())


def test_every_form_of_data_gives_the_same_arrays():
    plain = {"budget": 12, "price": [3, 5], "km": [[0, 1, 2], [3, 4, 5]]}
    messages = [{"name": n, "shape": np.shape(v), "values": np.ravel(v)} for n, v in plain.items()]
    frames = {"budget": np.int8(12), "price": pd.Series([3, 5]), "km": pd.DataFrame(plain["km"])}
    for data in (plain, messages, frames, {name: np.array(v) for name, v in plain.items()}):
        assert arrays(model(data=data)) == plain
    assert arrays(model(data=pd.DataFrame({"a": [1, 2], "b": [True, False]})))["b"] == [1, 0]


def test_pandas_objects_are_matched_by_label():
    price = pd.Series({"b": 2, "a": 1})
    km = pd.DataFrame({"b": {"a": 7, "b": 0}, "a": {"a": 0, "b": 9}})
    read = model(variables=[{"labels": price.index.sort_values()}], data={"p": price, "km": km})
    assert arrays(read) == {"p": [1, 2], "km": [[0, 7], [9, 0]]}


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ([[1, 2], [3]], "data.x[1]: has 1, but problem.formula.data.x[0] has 2 values"),
        ([[1, 2], 3], "data.x[1]: is no list"),
        ([1, [2]], "data.x[1]: must be a number"),
        ([[1, "two"]], 'data.x[0][1]: must be a number such as 1234.5, not "two"'),
        (pd.Series([1, None]), "data.x[1]: has no value"),
        ([], "data.x: is empty"),
    ],
)
def test_bad_data_is_refused_with_its_place(value, cause):
    with pytest.raises(InvalidInputError, match=re.escape(cause)):
        model(data={"x": value})


@pytest.mark.parametrize(
    "text",
    [
        ITEMS,
        "Parts;;\n\nITEM;Cost (EUR);Share\nNut;1,5;1,1%\n;;\nBolt;20;25%\nGear;300;50%\n",
        ITEMS.replace("Nut", ",EUR,\nNut") + "Total,321.5,0.761\n\nSource: invented\n",
    ],
    ids=range(3),
)
def test_sheet_as_people_save_it_reads_like_the_clean_one(write, text):
    write(a=text)
    read = model(sheets=[COLUMNS], variables=[{"name": "x", "labels": "item"}])
    assert arrays(read) == {"cost": [1.5, 20, 300], "share": [0.011, 0.25, 0.5]}
    assert (read.variables[0].count, read.variables[0].labels) == (3, ["Nut", "Bolt", "Gear"])


def test_sheets_and_the_sides_of_a_matrix_are_matched_by_label(write):
    write(
        a=ITEMS,
        b="Distances\n,bolt,Gear,Nut,Total,Notes\nGear,32,-,31,63,far\nNut,12,13,,25\nBolt,0,23,21,44",
    )
    for names in ({}, {"rows": "from", "columns": "to"}):
        read = model(sheets=[COLUMNS, MATRIX | names | {"missing": 0}])
        assert arrays(read)["km"] == [[0, 12, 13], [21, 0, 23], [31, 32, 0]]


def test_sheet_follows_the_order_of_written_choices(write):
    write(a=ITEMS)
    part = {"name": "part", "categorical": {"choices": ["Gear", "Nut", "Bolt"]}}
    assert arrays(model(sheets=[COLUMNS], variables=[part]))["cost"] == [300, 1.5, 20]
    with pytest.raises(InvalidInputError, match="list in different orders"):
        model(sheets=[COLUMNS], variables=[part, {"labels": ["Nut", "Gear", "Bolt"]}])


def test_labels_that_nearly_match_get_a_warning(write, caplog):
    write(a=ITEMS)
    model(sheets=[COLUMNS], variables=[{"labels": ["Bolt", "Nut", "Gaer"]}])
    assert 'a.csv: has "Gear" and lacks "Gaer"' in caplog.text


def test_labels_give_counts_sizes_and_choices(write):
    write(a=ITEMS)
    variables = [
        {"count": "item", "categorical": {"choices": "item"}},
        {"permutation": {"size": "item"}},
        {"labels": {"rows": ["am", "pm"], "columns": "item"}},
        {"labels": [["a", "b"], [1, 2]]},
    ]
    choice, order, pairs, written = model(sheets=[COLUMNS], variables=variables).variables
    assert choice.labels == choice.categorical.choices == order.labels == ["Nut", "Bolt", "Gear"]
    assert (choice.count, order.permutation.size, pairs.count) == (3, 3, 6)
    assert pairs.labels[2:4] == ["am / Gear", "pm / Nut"]
    assert written.labels == ["a / 1", "a / 2", "b / 1", "b / 2"]


@pytest.mark.parametrize(
    ("a", "b", "cause"),
    [
        (ITEMS.replace("20", ""), "", 'a.csv: cell B3 ("Bolt", "Cost") has no value'),
        (ITEMS.replace("20", "lots"), "", '"lots" in row 3 is not a number'),
        (ITEMS.replace("Bolt", ""), "", "cell A3 needs a label"),
        (ITEMS.replace("Bolt", "nut"), "", 'has the label "Nut" twice'),
        (ITEMS.replace("Cost", "Costs"), "", 'did you mean "Costs"?'),
        (ITEMS, ",x\nNut,1\nGear,2\nBlot,4", 'b.csv: has "Blot" and lacks "Bolt", unlike a.csv'),
        (ITEMS, "0,1\n1,0", "needs names down the side and across the top"),
        (ITEMS, ",x,y\nNut,1 km,2 mi", "write all of it in one unit"),
    ],
    ids=range(8),
)
def test_bad_sheet_is_refused_with_its_cause(write, a, b, cause):
    write(a=a, b=b)
    with pytest.raises(InvalidInputError, match=re.escape(cause)):
        model(sheets=[COLUMNS, MATRIX])


def test_workbook_beside_the_problem_reads_like_its_csv(api, tmp_path):
    shutil.copy(PLANNING / "stops.csv", tmp_path)
    top, *rows = csv.reader((PLANNING / "distances.csv").read_text().splitlines())
    cells = [[name, *map(float, values)] for name, *values in reversed(rows)]
    save_workbook(tmp_path / "distances.xlsx", [["Distances"], [], top, *cells])
    original, path = PLANNING / "delivery_round.toml", tmp_path / "round.toml"
    path.write_text(original.read_text().replace("distances.csv", "distances.xlsx"))
    files = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    sent = read_on_server(api, path.name, path.read_bytes(), files)
    assert sent.request == load_problem(path).request == load_problem(original).request


def test_server_reads_only_the_files_that_are_sent(api, tmp_path):
    def refusal(path, **files):
        content = f'formula.sheets = [{{file = "{path}", rows = "item"}}]'.encode()
        with pytest.raises(RefusedError) as refused:
            read_on_server(api, "p.toml", content, files)
        return refused.value

    (tmp_path / "a.csv").write_text(ITEMS)
    assert refusal(tmp_path / "a.csv").reason == "MISSING_FILE"
    book = Workbook()
    for step in range(7):
        book.active.cell(1 + 1500 * step, 1 + 100 * step, "item")
    book.save(wide := tmp_path / "wide.xlsx")
    assert "too large" in str(refusal("wide.xlsx", **{"wide.xlsx": wide.read_bytes()}))
    assert "save it as" in str(refusal("a.xlsx", **{"a.xlsx": b"text"}))


VARIABLES = [
    {"name": "w", "labels": ["a", "b", "c"], "real": {"lower": 0, "upper": 1}},
    {"name": "tour", "labels": ["x", "y"], "permutation": {}},
    {"name": "size", "ordinal": {"values": [8, 2.5]}, "active_if": "w[0] > 0"},
]


def start(variables):
    document = {
        "formula": {"variables": VARIABLES},
        "starting_solutions": [{"variables": variables}],
    }
    return Problem(document).request.starting_solutions[0].variables


@pytest.mark.parametrize(
    "variables",
    [
        {"w": np.array([0, 1, 0.5]), "tour": [1, 0]},
        {"w": {"c": 0.5, "b": 1}, "tour": ["y", "x"], "size": 2.5},
        {"w": pd.Series({"c": 0.5, "b": 1, "a": 0}), "tour": ["y", "x"]},
        {"w[0]": 0, "w[1]": 1, "w[2]": 0.5, "tour[0]": 1, "tour[1]": 0},
        [[0, 1, 0.5], [1, 0], 2.5],
        [0, 1, 0.5, 1, 0, 2.5],
    ],
    ids=range(6),
)
def test_every_form_of_starting_solution_gives_the_same_design(variables):
    assert start(variables) == [0, 1, 0.5, 1, 0, 2.5]


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"w": [0, 1], "tour": [1, 0]}, '"w" needs a list of 3 values, not 2'),
        ({"w": {"d": 1}, "tour": [1, 0]}, 'variables.w: unknown name "d"'),
        ({"w": [0, 1, 0], "tour": ["x", "z"]}, '"tour" has no item "z"'),
        ({"w": [0, 1, 0]}, 'has no value for "tour"'),
    ],
)
def test_bad_starting_solution_is_refused_with_its_cause(variables, cause):
    with pytest.raises(InvalidInputError, match=re.escape(cause)):
        start(variables)
