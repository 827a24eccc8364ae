"""The reader in `bcemo_formats`, as a caller without paths, logs or flags uses it."""

import pytest

from bcemo_formats.spreadsheets.contract import Option, RemarkKind, TableError, TableOptions
from bcemo_formats.spreadsheets.reading import read_file

CLEAN = "name,price,area,floor\nCafé,1450.5,62,3\nOld town,1100,41.5,1\nRing road,980,55,2\n"


def read(text, **options):
    columns = {"minimize": ["price"], "maximize": ["area"], "label": "name"}
    return read_file("flats.csv", text.encode("cp1252"), TableOptions(**columns | options), None)


def test_bytes_give_a_named_problem_and_remarks_with_their_rows_and_no_log(caplog):
    request, remarks = read(
        "name,price,area,floor\n,EUR,m2,\nCafé,10,6,3\nTotal,7,4,1\n"
        "name,price,area,floor\nb,9,5\nSum,26,15,\n"
    )
    assert request.display_name == "flats"
    assert [row.row_number for row in request.problem.table.rows] == [3, 4, 6]
    assert {remark.kind: remark.row for remark in remarks} == {
        RemarkKind.ASSUMED_ENCODING: None,
        RemarkKind.UNITS_ROW: 2,
        RemarkKind.SUSPECTED_SUMMARY_KEPT: 4,
        RemarkKind.REPEATED_HEADER: 5,
        RemarkKind.SHORT_ROWS: 6,
        RemarkKind.SUMMARY_LEFT_OUT: 7,
    }
    assert not caplog.records


@pytest.mark.parametrize(
    ("text", "options", "option"),
    [
        (CLEAN, {"minimize": [], "maximize": []}, Option.OBJECTIVES),
        (CLEAN, {"sheet": "Flats"}, Option.SHEET),
        (CLEAN, {"separator": ";"}, Option.SEPARATOR),
        (CLEAN, {"separator": ";;"}, Option.SEPARATOR),
        (CLEAN, {"decimal": ","}, Option.DECIMAL),
        ("name;price;area\na;1,234;7\n", {}, Option.DECIMAL),
        (CLEAN, {"encoding": "utf-8"}, Option.ENCODING),
        (CLEAN.replace("980", "cheap"), {}, None),
    ],
    ids=range(8),
)
def test_error_carries_the_option_that_would_mend_it_and_names_no_flag(text, options, option):
    with pytest.raises(TableError) as refusal:
        read(text, **options)
    assert refusal.value.option is option
    assert "--" not in str(refusal.value)


def test_caller_puts_its_own_name_for_the_option_into_an_error():
    with pytest.raises(TableError, match="leave out the sheet's name") as refusal:
        read(CLEAN, sheet="Flats")
    assert refusal.value.worded(lambda option: option.name).endswith("; leave out SHEET")
