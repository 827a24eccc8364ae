import datetime
import math
import re

import openpyxl
import pandas as pd
import pytest

from bcemo_client import InvalidInputError, load_table

COLUMNS = {"minimize": ["price"], "maximize": ["area"], "label": "name"}
CLEAN = "name,price,area,floor\nCafé,1450.5,62,3\nOld town,1100,41.5,1\nRing road,980,55,2\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
CELLS = [
    ["name", "price", "area", "floor"],
    ["Café", 1450.5, 62, 3],
    ["Old town", 1100, 41.5, 1],
    ["Ring road", 980, 55, 2],
]
ROWS = [(name, [price, area], {"floor": str(floor)}) for name, price, area, floor in CELLS[1:]]


def read(source, **options):
    return load_table(source, **COLUMNS | options).request.problem.table


def rows_of(table):
    return [(row.label, row.objectives[:], dict(row.attributes)) for row in table.rows]


def numbers_of(table):
    return [row.row_number for row in table.rows]


def refused(cause):
    return pytest.raises(InvalidInputError, match=re.escape(cause))


@pytest.fixture
def load(tmp_path):
    def written_and_loaded(content, suffix=".csv", **options):
        path = tmp_path / f"flats{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(path, **options)

    return written_and_loaded


@pytest.fixture
def prices(load):
    def loaded(cells, separator=";", **options):
        rows = [["name", "price", "area"], *(["x", f'"{cell}"', "7"] for cell in cells)]
        table = load("\n".join(map(separator.join, rows)), **options)
        return [row.objectives[0] for row in table.rows], table.objectives[0].unit

    return loaded


@pytest.fixture
def workbook(tmp_path):
    def saved(hidden=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "flats.xlsx")
        return tmp_path / "flats.xlsx"

    return saved


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1450", "1.450").replace("1100", "1.100"),
    "thousands commas": CLEAN.replace("1450.5", '"1,450.5"').replace("1100", '"1,100"'),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": GERMAN.encode("cp1252"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows lines": CLEAN.replace("\n", "\r\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "separator line": "sep=;\n" + GERMAN,
    "title": "Flats, March 2026\n\n" + GERMAN,
    "other spelling": CLEAN.replace("name,price,area", "NAME , Price ,A_rea"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "separators at the ends": CLEAN.replace("\n", ",\n") + ",,,,\n,,,,\n",
    "separators after rows only": re.sub(r"(\d)\n", r"\1,\n", CLEAN),
    "units row": CLEAN.replace("floor\n", "floor\n,EUR,m2,\n"),
    "repeated header": CLEAN.replace("Ring", "name,price,area,floor\nRing"),
    "total": CLEAN + "Total,3530.5,158.5,\n",
    "total on top": CLEAN.replace("floor\n", "floor\nTOTAL:,3530.5,158.5,\n"),
    "total without a name": CLEAN + ",3530.5,158.5,\n",
    "total of one column": CLEAN + "Summe,3530.5,,\n",
    "subtotal": CLEAN.replace("Ring", "Centre total,2550.5,103.5,\nRing"),
    "subtotals and total": CLEAN.replace("Ring", "Subtotal,2550.5,103.5,\nRing")
    + "Subtotal,980,55,\nGrand total,3530.5,158.5,\n",
    "rounded statistics": CLEAN + "Average,1177,52.8,\nMax,1450.5,62,\n",
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_file_as_people_save_it_reads_like_the_clean_one(load, content):
    assert rows_of(load(content)) == ROWS


def test_rows_are_numbered_as_a_spreadsheet_shows_them(load, workbook):
    content = 'sep=,\nFlats\n\nname,price,area\n"two\nlines",1,2\n\n,,\nb,,3\nc,2,1\n'
    assert numbers_of(load(content)) == [4, 7, 8]
    shifted = [[None, *row] for row in CELLS]
    table = read(workbook(Flats=[[], [None, "Flats"], [], *shifted[:2], [], *shifted[2:]]))
    assert (rows_of(table), numbers_of(table)) == (ROWS, [5, 7, 8])


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["1,234", "12,5"], [1.234, 12.5], ""),
        (["1,234", "1,234,567", "12,34,567"], [1234, 1234567, 1234567], ""),
        (["0,125", "1,234"], [0.125, 1.234], ""),
        (["1 234,5", "1\u202f000", "2'000"], [1234.5, 1000, 2000], ""),
        (["$1,200.50", "($40)", "-$3", "$ -", "7"], [1200.5, -40, -3, 0, 7], "$"),
        (["12,50 €", "3€"], [12.5, 3], "€"),
        (["12,-", "4,50", "3,\u2013 €"], [12, 4.5, 3], "€"),
        (["12.5%", "-3 %"], [12.5, -3], "%"),
        (["4 kg", "5.5kg"], [4, 5.5], "kg"),
        (["\u22124", "5-", "+1.5E3", ".5", "\uff11\uff12"], [-4, -5, 1500, 0.5, 12], ""),
    ],
)
def test_numbers_are_read_as_they_were_meant(prices, cells, values, unit):
    assert prices(cells) == (values, unit)


@pytest.mark.parametrize("cell", ["", " ", "N/A", "n.a.", "NaN", "-", "?", "#DIV/0!", "#N/A"])
def test_missing_value_is_sent_as_missing(prices, cell):
    (first, second), _ = prices([cell, "2"])
    assert (math.isnan(first), second) == (True, 2)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1,234", "2,500"], '--decimal "." if it is 1234, or --decimal "," if it is 1.234'),
        (["1.234", "2"], '"1.234" in row 2 can be read in two ways'),
        (["1.5", "2,5"], '"2,5" in row 3 and "1.5" in row 2 differ in decimal mark'),
        (["5%", "0.07"], '"0.07" in row 3 is not in the unit of "5%" in row 2'),
        (["$5", "€5"], "is not in the unit of"),
        (["950", "1.2k"], "is not in the unit of"),
        (["1", "1e999"], "is infinite or too large"),
        (["", "n/a"], 'column "price" has no numbers'),
        *(
            (["1", cell], f'"{cell}" in row 3 is not a number')
            for cell in ["about 5", "<5", "5-7", "1.2.3", "2024-03-01", "1_0", "10²", "(5", "inf"]
        ),
        *(([date], "is not a number") for date in ["3-Mar", "MAR-3", "01. Mai", "4 Oct"]),
    ],
)
def test_unclear_number_is_refused_with_its_row(prices, cells, cause):
    with refused(cause):
        prices(cells)


def test_decimal_option_settles_a_column_and_is_held_to_it(prices):
    assert prices(["1,234"], decimal=".")[0] == [1234]
    assert prices(["1,234"], decimal=",")[0] == [1.234]
    with refused('"1,5" in row 2 is not a number with --decimal "."'):
        prices(["1,5"], decimal=".")


def test_between_commas_a_point_is_decimal_unless_it_looks_like_thousands(prices):
    assert prices(["1.234", "2"], ",")[0] == [1.234, 2]
    for cells in (["1.234", "950"], ["1,234", "2,500"]):
        with refused("can be read in two ways"):
            prices(cells, ",")


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (CLEAN, {"minimize": "prize"}, 'no column "prize" in row 1; did you mean "price"?'),
        ("Flats\n" + CLEAN, {"label": "zzz"}, "in row 2; choose from name, price, area, floor"),
        (CLEAN.replace("floor", "price"), {}, 'could be column B ("price") or D ("price")'),
        (CLEAN, {"maximize": "Price"}, '"Price" is named twice'),
        (CLEAN, {"minimize": [], "maximize": []}, "--minimize or --maximize"),
        (CLEAN, {"separator": ";"}, "give --separator"),
        (CLEAN, {"sheet": "Flats"}, "only a workbook has sheets"),
        (CLEAN, {"encoding": "klingon"}, 'there is no encoding "klingon"'),
        (CLEAN.replace("1100", "1,100"), {}, "row 3 has 5 cells, but the header has 4"),
        (CLEAN.replace("1100,41.5,1", "1,100,41.5,"), {}, "row 3 has 5 cells"),
        (CLEAN.replace("Old", '"Old'), {}, "row 3 has a stray or unclosed quote"),
        (CLEAN + "Total,9999,158.5,\n", {}, 'row 5 ("Total") is named like a summary'),
        (CLEAN + "Razem,3530.5,158.5,\n", {}, 'row 5 ("Razem") is the sum of the rows above'),
        (CLEAN + "Max,1450.5,62,\n", {}, "looks like a summary"),
        ("name,price,area\n", {}, "no rows below the header"),
        ("", {}, "flats.csv: the table is empty"),
        (CLEAN, {"suffix": ".xlsx"}, "cannot be opened as a workbook"),
        (CLEAN, {"suffix": ".pdf"}, "must end in one of .csv"),
    ],
    ids=range(18),
)
def test_unclear_table_is_refused_with_its_cause(load, content, options, cause):
    with refused(cause):
        load(content, **options)


@pytest.mark.parametrize("name", ["Total", "Mean Machine", "Max", "Colgate Total"])
def test_option_that_is_only_named_like_a_summary_is_kept(load, name):
    table = load(SAVED["total"].replace("Old town", name))
    assert [row.label for row in table.rows] == ["Café", name, "Ring road"]


def test_stray_control_character_stays_in_its_cell(load):
    assert load(CLEAN.replace("Old ", "Old\0") + "x,1,9,1\n" * 9).rows[1].label == "Old\0town"


def test_ascii_text_with_colour_codes_gets_no_warning_about_its_encoding(load, caplog):
    load(CLEAN.replace("Café", "\x1b[32mCafe\x1b[0m") + "x,1,9,1\n" * 40)
    assert not caplog.messages


def test_whatever_is_not_read_as_an_option_is_said(load, caplog):
    load((SAVED["units row"] + "Total,3530.5,158.5,\n").encode("cp1252"))
    assert [message.partition(": ")[2] for message in caplog.messages] == [
        "read as Windows-1252; if letters look wrong, save it as UTF-8.",
        "row 2 is read as the units: EUR, m2.",
        'row 6 ("Total") sums up other rows and is left out.',
    ]


def test_assumed_encoding_is_said_even_if_the_table_is_refused(load, caplog):
    with refused('no column "cena"'):
        load(CLEAN.encode("cp1252"), minimize="cena")
    assert "read as Windows-1252" in caplog.text


def test_warnings_past_the_tenth_are_only_counted(load, caplog):
    load((CLEAN + "name,price,area,floor\n" * 12).encode("cp1252"))
    assert len(caplog.messages) == 12  # The encoding, ten rows and the count.
    assert caplog.messages[-1].endswith("flats.csv: and 2 more such notes.")


def test_other_encodings_are_read_on_request_without_detection(load, monkeypatch):
    monkeypatch.setattr("chardet.detect", None)
    content = CLEAN.replace("Café", "Łódź").encode("cp1250")
    assert load(content, encoding="cp1250").rows[0].label == "Łódź"


def test_heading_gives_its_unit_and_may_hold_a_comma(load):
    table = load(GERMAN.replace("price;area", "Price (€);area, net [m²]"), maximize="area net")
    assert [(o.name, o.unit) for o in table.objectives] == [("price", "€"), ("area net", "m²")]


def test_every_other_column_is_kept_unless_some_are_chosen(load):
    content = "name,price,area,note,,note,id\na,1,2,x,y,z,007\n"
    assert load(content).rows[0].attributes == {
        "note (column D)": "x",
        "(column E)": "y",
        "note (column F)": "z",
        "id": "007",
    }
    assert load(content, keep="ID").rows[0].attributes == {"id": "007"}


def test_workbook_is_read_from_the_one_visible_sheet_with_the_columns(workbook):
    path = workbook(Notes=[["Read me"]], Old=CELLS[:2], Flats=CELLS, hidden=["Old"])
    assert rows_of(read(path)) == ROWS
    assert rows_of(read(path, sheet="old")) == ROWS[:1]
    with refused('no sheet "Flat"; did you mean "Flats"?'):
        read(path, sheet="Flat")
    with refused('the sheets "May" and "June" have these columns; choose one with --sheet'):
        read(workbook(May=CELLS, June=CELLS))


def test_workbook_cells_keep_their_meaning(workbook):
    day = datetime.datetime(2026, 5, 1)
    table = read(workbook(Flats=[CELLS[0], [2024, "1,5", 1.234, day], ["b", 2, "#N/A", True]]))
    assert rows_of(table)[0] == ("2024", [1.5, 1.234], {"floor": "2026-05-01"})
    assert math.isnan(table.rows[1].objectives[1])
    with refused('"2026-05-01" in row 2 is not a number'):
        read(workbook(Flats=[CELLS[0], ["a", day, 1, 1]]))


def test_data_frame_reads_like_the_file():
    frame = pd.DataFrame(CELLS[1:], columns=CELLS[0])
    indexed = frame.set_index("name"), frame.set_index("name", drop=False)
    for variant in (frame, frame.convert_dtypes(), frame.astype(str), *indexed):
        table = read(variant)
        assert (rows_of(table), numbers_of(table)) == (ROWS, [1, 2, 3])
    with refused("a path or a DataFrame, not a list"):
        read(CELLS)
    with refused("names of their own"):
        read(frame.rename(columns={"floor": "price"}))


def test_data_frame_gaps_are_missing_values():
    frame = pd.DataFrame({"name": [None, "b"], "price": [pd.NA, 2], "area": [math.nan, 1]})
    gap, whole = read(frame).rows
    assert (gap.label, list(map(math.isnan, gap.objectives))) == ("", [True, True])
    assert whole.objectives == [2, 1]


def test_table_too_large_to_send_is_refused_with_the_way_out():
    frame = pd.DataFrame({"name": "a", "price": range(7_000), "area": 1, "essay": "x" * 10_000})
    with refused("a server accepts 64; name fewer other columns with --keep"):
        read(frame)
    assert len(read(frame, keep=[]).rows) == 7_000
