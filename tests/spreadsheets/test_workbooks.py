"""Workbooks that are merged, stray, damaged or too large."""

import datetime
import io
import random
import zipfile
from contextlib import suppress

import openpyxl
import pytest

from bcemo_formats.spreadsheets.contract import UPLOAD, TableError, TableOptions
from bcemo_formats.spreadsheets.reading import read_file
from tests.spreadsheets.loading import numbers, values

ROWS = [["make", "model", "price"], ["Acme", "S", 5], [None, "L", None], ["Borel", "X", 9]]
OPTIONS = TableOptions(minimize=["price"], label=["make", "model"])


def book():
    made = openpyxl.Workbook()
    for row in ROWS:
        made.active.append(row)
    return made


def saved(made):
    made.save(content := io.BytesIO())
    return content.getvalue()


def read(content, name="a.xlsx", options=OPTIONS, bounds=UPLOAD):
    request, remarks = read_file(name, content, options, None, bounds)
    return request.problem.table, [remark.message for remark in remarks]


def ods(rows):
    spaces = "".join(
        f' xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content{spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="A">{"".join(rows)}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return content.getvalue()


def ods_row(*cells, attributes=""):
    return f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>"


def ods_cell(text, height=1):
    return (
        f'<table:table-cell office:value-type="string" table:number-rows-spanned="{height}">'
        f"<text:p>{text}</text:p></table:table-cell>"
    )


def test_cell_that_is_merged_down_belongs_to_each_of_its_rows():
    made = book()
    for cells in ("A2:A3", "C2:C3", "A4:A5", "B4:B5", "C4:C5"):  # The last option is two rows tall.
        made.active.merge_cells(cells)
    covered = "<table:covered-table-cell/>"
    rows = [
        ods_row(*map(ods_cell, ROWS[0])),
        ods_row(ods_cell("Acme", 2), ods_cell("S"), ods_cell(5, 2)),
        ods_row(covered, ods_cell("L"), covered),
        ods_row(*map(ods_cell, ROWS[3])),
    ]
    for table, _ in (read(saved(made)), read(ods(rows), "a.ods")):
        assert [row.label for row in table.rows] == ["Acme S", "Acme L", "Borel X"]
        assert values(table) == [5, 5, 9]


def test_stray_cell_far_from_the_table_is_passed_over():
    made = book()
    made.create_sheet("Unused")["XFD1048576"] = "oops"
    assert read(saved(made)) == (read(saved(book()))[0], [])
    made.active["XFD1048576"] = 1
    table, remarks = read(saved(made))
    assert numbers(table) == [2, 3, 4]
    assert remarks == ["cell XFD1048576 is far from the table and is left out"]


@pytest.mark.parametrize("days", [-1e300, 2e9])
def test_extreme_duration_is_named_and_spoils_only_its_own_sheet(days, capfd):
    made = book()
    made.active["C2"], made.active["C4"] = datetime.timedelta(seconds=62), datetime.time(1, 30)
    cell = made.create_sheet("Other")["B3"]
    cell.value, cell.number_format = days, "[h]:mm:ss"
    assert values(read(saved(made))[0]) == [62, None, 5400]
    with pytest.raises(TableError, match=r'"Other" has .* far out of range in row 3'):
        read(saved(made), options=TableOptions(minimize=["price"], sheet="Other"))
    assert capfd.readouterr().err == ""


def test_file_beyond_the_bounds_is_refused():
    with zipfile.ZipFile(bomb := io.BytesIO(saved(book())), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/filler.xml", bytes(2**21))
    repeated = 'table:number-rows-repeated="1000000"'
    wide = ods_cell("x").replace('rows-spanned="1"', 'columns-repeated="16000"')
    for content, name, bounds in [
        (bomb.getvalue(), "a.xlsx", UPLOAD._replace(unpacked_bytes=2**20)),
        (saved(book()), "a.xlsx", UPLOAD._replace(cells=10)),
        (ods([ods_row(wide, attributes=repeated)]), "a.ods", UPLOAD),
        (b"make,model,price" + b"," * 5000 + b"\na,b,1" * 5000, "a.csv", UPLOAD),
    ]:
        with pytest.raises(TableError, match=r"too large|save it as"):
            read(content, name, bounds=bounds)


def test_damaged_workbook_is_read_or_refused():
    rng, whole = random.Random(1), saved(book())
    for _ in range(8):
        content = bytearray(whole[: rng.choice([len(whole), rng.randrange(len(whole))])])
        content[rng.randrange(len(content))] ^= 0xFF
        with suppress(TableError):
            assert numbers(read(bytes(content))[0]) == [2, 3, 4]
