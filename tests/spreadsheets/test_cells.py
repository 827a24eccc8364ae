"""Amounts, durations, and yes and no, as people write them."""

import datetime

import pandas as pd
import pytest

from bcemo_formats.spreadsheets.cells.units import are_alike
from tests.spreadsheets.loading import CASES, numbers, read, refused, values


@pytest.fixture
def column(table_of):
    def read_cells(cells, heading="x", **options):
        lines = ('row{};"{}"'.format(i, cell.replace('"', '""')) for i, cell in enumerate(cells))
        text = "\n".join([f"name;{heading}", *lines])
        return table_of(text, **{"maximize": "x", "label": "name", "separator": ";"} | options)

    return read_cells


@pytest.mark.parametrize(
    ("cells", "amounts", "unit"),
    [
        (
            ['10.1"', "13''", "15.6\u2033", "8 in", "11 inches", "14-inch"],
            [10.1, 13, 15.6, 8, 11, 14],
            "in",
        ),
        (['13.3" IPS', '14"'], [13.3, 14], "in"),
        (["0.48kg", "0.7kgs", "310 g", "2 KG"], [0.48, 0.7, 0.31, 2], "kg"),
        (["64GB eMMC", "1TB SSD", "8 GB (DDR)", "512 MB"], [64, 1000, 8, 0.512], "GB"),
        (["2 days", "1 day", "3 weeks", "12 hours"], [2, 1, 21, 0.5], "days"),
        (["6 months", "2 years", "18 months"], [6, 24, 18], "months"),
        (["7B", "350M", "13B"], [7, 0.35, 13], "B"),
        (["2 seats", "1 seat", "5 Seats"], [2, 1, 5], "seats"),
        (["300 nits", "450 nits peak"], [300, 450], "nits"),
        (["700 sq ft", "900 sq. ft."], [700, 900], "sq ft"),
        (["$5/month", "$7/month"], [5, 7], "$/month"),
        (["5,1 l/100 km", "7 l/100 km"], [5.1, 7], "l/100 km"),
        (["4.5/5", "3/5"], [4.5, 3], "/5"),
        (["5 in stock", "12 in stock"], [5, 12], "in stock"),
        (
            ["0 days 00:01:02", "1:00:00", "1 day, 0:00:00.5", "PT1M5S"],
            [62, 3600, 86400.5, 65],
            "s",
        ),
        (["1h 30m", "45 min", "2h", "1 hour 5 minutes"], [90, 45, 120, 65], "min"),
        (["30m", "45m", "2h"], [30, 45, 120], "min"),
        (["1:30", "0:45"], [90, 45], "min"),
        (["59:30", "1:00:10"], [3570, 3610], "s"),
        (["1:02.5", "0:59.25"], [62.5, 59.25], "s"),
        (["5'11\"", "6 ft 1 in"], [71, 73], "in"),
    ],
)
def test_amounts_are_converted_to_the_unit_that_most_have(column, cells, amounts, unit):
    table = column(cells)
    assert (values(table), table.objectives[0].unit) == (amounts, unit)


@pytest.mark.parametrize(
    "cells",
    [
        ["256GB SSD", "128GB SSD + 1TB HDD"],
        ["8 GB", "2 GB x 2"],
        ["5 kg", "5 kg to 7 kg"],
        ["5 GB per day", "50 GB per month"],
        ["5 GB daily", "50 GB monthly"],
        ["$5/month", "$50/year"],
        ["$900", "$1.2 million"],
        ["5 m USD", "6 m EUR"],
        ["5 M USD", "6 M EUR"],
        ["5k", "800m"],
        ["700 sq ft", "60 sq yd"],
        ["20 days", "2 months"],
        ["5 kg", "3 m"],
        ["0.5", "310 g"],
        ["1/2024", "3/2024"],
        ["1920x1080", "1280x1080"],
    ],
    ids=" and ".join,
)
def test_amounts_that_could_be_misread_are_refused(column, cells):
    with refused('column "x": "'):
        column(cells)


def test_heading_gives_the_unit_of_bare_numbers_and_of_a_clock(column):
    assert values(column(["0.5", "310 g", "200 g"], "x (kg)")) == [0.5, 0.31, 0.2]
    assert column(["1:30", "0:45"], "x (mm:ss)").objectives[0].unit == "s"


def test_conversion_is_said_and_words_after_a_unit_stay_in_sight(column, caplog):
    table = column(["64GB eMMC", "32GB eMMC", "1TB SSD"])
    assert '"1TB SSD" in row 4 is read as 1,000 GB' in caplog.text
    assert table.rows[2].attributes == {"x, as written": "1TB SSD"}


def test_text_among_numbers_can_count_as_missing(column):
    with refused('--skip 3, or count such text as missing with --text-as-missing "x"'):
        column(["5", "POA", "1.2.3", "7"])
    assert values(column(["5", "POA", "1.2.3", "7"], text_as_missing="x")) == [5, None, None, 7]


@pytest.mark.parametrize(
    ("cells", "grades", "indices"),
    [
        (["yes", "no", "Yes", "yes", "?"], ["no", "yes"], [1, 0, 1, 1, None]),
        (["TRUE", "FALSE"], ["FALSE", "TRUE"], [1, 0]),
        (["Ja", "Nein", ""], ["Nein", "Ja"], [1, 0, None]),
        (["x", "", "X", "x"], ["no", "x"], [1, 0, 1, 1]),
        (["\u2713", "x"], ["x", "\u2713"], [1, 0]),
    ],
)
def test_yes_and_no_need_no_list(column, cells, grades, indices):
    for table in (column(cells), column(cells, maximize=(), grades="x")):
        assert (table.objectives[0].grades, values(table)) == (grades, indices)
    assert column(cells, maximize=(), minimize="x").objectives[0].grades == grades[::-1]


def test_data_frame_may_hold_durations_and_truth_values():
    boot = [datetime.timedelta(seconds=62), None, datetime.timedelta(days=1)]
    frame = pd.DataFrame({"boot": boot, "pen": [True, False, True]})
    table = read(frame, minimize="boot", maximize="pen")
    assert (values(table), values(table, 1)) == ([62, None, 86400], [1, 0, 1])


def test_tablets_are_read_whole():
    table = read(
        CASES / "tablets.csv",
        minimize=["weight", "boot time", "price"],
        maximize=["screen", "storage", "stylus"],
        grades={"finish": ["poor", "fair", "good", "excellent"]},
        label="make,model",
    )
    assert [o.unit for o in table.objectives] == ["kg", "s", "", "in", "GB", "", ""]
    assert numbers(table) == [2, 3, 5, 6]
    assert {row.label: row.objectives for row in table.rows} == {
        "Acme S": [0.48, 21.5, 249, 10.1, 64, 0, 1],
        "Acme L": [0.7, 9.25, 799, 12.9, 256, 1, 2],
        "Borealis 8": [0.31, 62, 129, 8, 32, 0, 0],
        "Borealis Pro": [0.89, 7, 1299, 13, 1000, 1, 3],
    }


def test_spellings_of_one_unit_are_alike_and_other_units_are_not():
    for one, other in ("days", "DAY"), ("€/month", "EUR/month"), ("USD", "$"), ("kg", "kilos"):
        assert are_alike(one, other)
    for one, other in ("kg", "g"), ("$", "EUR"), ("USD", "CAD"), ("mW", "MW"), ("€/h", "EUR"):
        assert not are_alike(one, other)
