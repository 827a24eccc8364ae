"""Grades, targets, filters, labels and pictures, and which rows are options."""

import base64
import io
from datetime import date

import numpy as np
import pandas as pd
import pytest

from bcemo_client import Problem, load_problem
from tests.results.images import image_file
from tests.spreadsheets.loading import CASES, numbers, read, reasons, refused, values

STONES = """\
stone,cut,depth,mass,price,listed,seller,certified
A,Fair,65.1,0.2 g,300,2026-01-05,"Lee, Ltd",yes
B,Ideal,61.5,150 mg,900,2026-02-01,Kay,no
C,very good,,0.3 g,sold,2026-03-09,Kay,Yes
D,Good,59.0,0.4 g,"1,500",,Moss,
"""
CUTS = {"cut": ["Fair", "Good", "Very Good", "Ideal"]}


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("cut != fair", "BCD"),
        ("cut = Ideal, Good", "BD"),
        ("cut >= Very Good", "BC"),
        ("cut contains good", "CD"),
        ("depth<62", "BD"),
        ("depth == 59", "D"),
        ("depth != 59", "ABC"),
        ('depth != ""', "ABD"),
        ("mass \u2264 200 mg", "AB"),
        ("price != sold", "ABD"),
        (["price != sold", "price > 1,000"], "D"),
        ("listed >= 2026-02-01", "BC"),
        ("seller = Lee, Ltd", "A"),
        ("\"seller\" != 'Kay'", "AD"),
        ("certified = true", "AC"),
    ],
)
def test_filter_keeps_the_rows_that_meet_it(table_of, where, kept):
    table = table_of(STONES, grades=CUTS, label="stone", where=where)
    assert "".join(row.label for row in table.rows) == kept
    assert numbers(table) == [2 + "ABCD".index(label) for label in kept]
    assert sum(exclusion.count for exclusion in table.exclusions) == 4 - len(kept)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"where": "cut != Fiar"}, 'no row has "Fiar"; did you mean "Fair"?'),
        ({"where": "seller = Brown"}, 'the column has "Kay", "Lee, Ltd", "Moss"'),
        ({"where": "depth > 90"}, 'no row meets the filter "depth > 90"'),
        ({"where": "depth"}, "--where takes a column, one of ="),
        ({"where": "depth => 3"}, "--where takes a column, one of ="),
        ({"where": "dept < 3"}, 'no column "dept" in row 1; did you mean "depth"?'),
        ({"where": "mass < 3 km"}, '"3 km" is not a number in g'),
        ({"where": "seller < Kay"}, "words that --grades puts in order"),
        ({"where": "price < 500"}, '"sold" in row 4 is not a number'),
        ({"grades": "cut=Good,Ideal"}, '"Fair" in row 2 is not among its grades (also missing'),
        ({"grades": "cut=Good,good"}, "two or more different words"),
        ({"grades": (), "maximize": "cut"}, "(Fair,Good,Ideal,very good); list them"),
        ({"target": "depth=deep"}, 'the target of "depth" must be a number, not "deep"'),
        ({"target": "depth"}, 'the target of "depth" must be a number'),
        ({"target": {"Cut": 1}}, "named twice"),
        ({"rows": "3-x"}, "--rows takes row numbers such as"),
        ({"rows": "9-"}, "--rows leaves none of the table's rows, which are 2-5"),
        ({"header": 70}, "there is no row 70"),
    ],
    ids=range(18),
)
def test_unclear_choice_is_refused_with_its_cause(table_of, options, cause):
    with refused(cause):
        table_of(STONES, **{"grades": CUTS} | options)


@pytest.mark.parametrize(
    "form", ["%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y 9:30", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y"]
)
def test_dates_are_filtered_in_the_form_that_the_column_has(table_of, form):
    days = [date(2026, 1, 3), date(2026, 3, 1), date(2026, 2, 14), date(2025, 12, 5)]
    text = "price;listed\n" + "".join(f"{i * i};{day:{form}}\n" for i, day in enumerate(days))
    assert numbers(table_of(text + "7;\n", minimize="price", where="listed > 2026-02-01")) == [3, 4]


def test_dates_whose_day_and_month_could_swap_are_not_guessed(table_of):
    with refused('"01/03/2026" could be 2026-03-01 or 2026-01-03'):
        table_of(
            "price,on\n1,01/03/2026\n2,02/02/2026\n", minimize="price", where="on > 2026-02-01"
        )


def test_rule_of_a_markdown_table_is_neither_a_unit_nor_a_number(table_of):
    text = "| van | price | km |\n|---|---:|:-:|\n| a | 1 | 5 |\n| b | 2 | 3 |\n"
    table = table_of(text, minimize=["price", "km"], label="van")
    assert [objective.unit for objective in table.objectives] == ["", ""]
    assert values(table)[-2:] == [1, 2]


def test_filtered_row_needs_neither_a_number_nor_a_grade(table_of):
    where = ["cut != Fair", "stone != C"]
    table = table_of(STONES, minimize="price", grades="cut=good,ideal", where=where)
    assert [row.objectives for row in table.rows] == [[900, 1], [1500, 0]]
    assert table.objectives[1].grades == ["Good", "Ideal"]
    assert reasons(table) == {
        'fails the filter "cut != Fair"': [2],
        'fails the filter "stone != C"': [4],
    }


def test_target_may_have_a_unit_and_rows_keep_their_own_values(table_of):
    table = table_of(STONES, target=["depth=61,5", "mass=250 mg"])
    assert [objective.target for objective in table.objectives] == [61.5, 0.25]
    assert values(table) == [65.1, 61.5, None, 59]


def test_filters_on_a_data_frame_agree_with_pandas():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"cut": rng.choice(CUTS["cut"], 500), "table": rng.normal(58, 2, 500)})
    table = read(frame, grades=CUTS, target={"table": 57}, where=["cut != Fair", "table < 60"])
    wanted = frame.query("cut != 'Fair' and table < 60")
    assert numbers(table) == list(wanted.index + 1)
    assert values(table) == list(map(CUTS["cut"].index, wanted.cut))
    assert [len(exclusion.first_rows) for exclusion in table.exclusions] == [20, 20]
    assert sum(exclusion.count for exclusion in table.exclusions) == 500 - len(wanted)


def test_column_goes_by_the_name_that_the_product_prints(table_of):
    text = 'Model,Model,"Make, model",,price\na,b,c,d,1\n'
    for label, expected in [
        ("Model (column A)", "a"),
        ("model (column b),(column D)", "b d"),
        ("make, model", "c"),
        (["column C", "column A"], "c a"),
    ]:
        assert table_of(text, minimize="price", label=label).rows[0].label == expected


def test_table_may_have_no_header(table_of):
    table = table_of("a,5\nb,7\n", header=0, minimize="column B", label="column A")
    assert (values(table), numbers(table)) == ([5, 7], [1, 2])


@pytest.mark.parametrize("columns", [["price", "km"], ["price"], ["km"]])
def test_gym_that_is_named_total_is_an_option(columns):
    assert numbers(read(CASES / "gyms.csv", minimize=columns, label="gym")) == [2, 3, 4, 5]


def test_row_that_may_be_a_total_can_be_settled_either_way(table_of):
    text, options = "gym,price\nFit,30\nEasy,20\nTotal Fitness,50\nPure,9\n", {"minimize": "price"}
    with refused("--skip 4 or, if it is an option, give --include 4"):
        table_of(text, **options)
    assert numbers(table_of(text, **options, include=4)) == [2, 3, 4, 5]
    assert numbers(table_of(text, **options, skip=4)) == [2, 3, 5]


def test_total_is_found_although_a_filter_takes_some_of_its_terms(table_of):
    text = "item,kind,price\na,x,1\nb,y,2\nc,x,4\nTotal,,7\n"
    for where in ("kind != y", "kind = x"):
        table = table_of(text, minimize="price", label="item", where=where)
        assert (numbers(table), reasons(table)["sums up other rows"]) == ([2, 4], [5])
        assert sum(exclusion.count for exclusion in table.exclusions) == 2


def test_total_is_found_although_a_filtered_row_has_text_for_a_number(table_of):
    text = "item,kind,price\na,x,1\nb,y,2\nc,y,POA\nd,x,4\nTotal,,7\n"
    for where in ("kind != y", "kind = x"):
        table = table_of(text, minimize="price", label="item", where=where)
        assert (numbers(table), reasons(table)["sums up other rows"]) == ([2, 5], [6])


@pytest.mark.parametrize("last", ["Total,99,", "Average,9,", "All four,15,"])
def test_keeping_gaps_makes_no_option_of_a_doubtful_total(table_of, last):
    text = f"item,price,km\na,1,8\nb,2,7\nc,4,5\nd,8,1\n{last}\n"
    with refused("leave it out with --skip 6"):
        table_of(text, minimize=["price", "km"], label="item", keep_gaps=True)


def test_total_of_other_columns_is_told_from_a_row_that_lacks_a_value(table_of):
    table = table_of("item,price,km\na,1,8\nb,2,\nc,4,5\nTotal,7,\n", minimize="km", label="item")
    assert reasons(table) == {"sums up other rows": [5]}


@pytest.mark.parametrize("columns", [["access", "cost", "size"], ["cost", "size"]])
def test_rows_of_weights_are_never_taken_for_options(columns):
    with refused("read only the options with --rows 5-7"):
        read(CASES / "weights-above.csv", maximize=columns)
    table = read(CASES / "weights-above.csv", maximize=columns, label="site", rows="5-7")
    assert [row.label for row in table.rows] == ["Quarry", "Airfield", "Docks"]
    assert reasons(table) == {"is outside the chosen rows, 5-7": [2, 3, 4]}


def test_second_table_is_not_read_under_the_first_one_s_header(table_of):
    text, options = (
        "van,price,range\na,1,2\nb,3,4\n\nvan,range,price\nc,6,5\n",
        {"minimize": "price"},
    )
    with refused("give --skip 5, or else --rows 2-3"):
        table_of(text, **options)
    assert values(table_of(text, **options, rows="6-")) == [5]


def test_rows_with_gaps_are_kept_on_request(client):
    options = {"minimize": ["price", "defects"], "maximize": "ISO14001", "label": "supplier"}
    for keep_gaps, count in ((False, 11), (True, 12)):
        table = {"file": CASES / "suppliers.csv", "keep_gaps": keep_gaps, **options}
        run = client.create_run(Problem({"table": table}))
        assert len(run.population()) == count
        assert [e.first_rows for e in run.info.exclusions] == [{13: "Larch"}] * (not keep_gaps)


def test_problem_file_takes_the_same_choices(tmp_path, table_of):
    expected = table_of(
        STONES, grades=CUTS, target={"depth": 61.5}, where="cut != Fair", rows="2-4"
    )
    (path := tmp_path / "p.toml").write_text(
        '[table]\nfile = "table.csv"\nwhere = ["cut != Fair"]\nrows = "2-4"\n'
        'target = { depth = 61.5 }\ngrades.cut = ["Fair", "Good", "Very Good", "Ideal"]\n'
    )
    assert str(load_problem(path).request.problem.table) == str(expected)
    path.write_text('[table]\nfile = "table.csv"\nminimise = "price"\n')
    with refused('problem.table: unknown key "minimise"; did you mean "minimize"?'):
        load_problem(path)


def test_data_for_formulas_takes_filters_units_and_yes_and_no(tmp_path):
    (path := tmp_path / "stones.csv").write_text(STONES)
    sheet = {"file": path, "rows": "stone", "columns": ["mass", "certified"], "where": "stone != D"}
    data = Problem({"formula": {"sheets": [sheet]}}).request.problem.formula.data
    assert [d.values for d in data] == [[0.2, 0.15, 0.3], [1, 0, 1]]


def test_picture_is_a_file_beside_the_sheet_a_data_url_or_a_chosen_link(tmp_path, table_of, caplog):
    (tmp_path / "a.png").write_bytes(red := image_file())
    noise = np.random.default_rng(0).bytes(110_000)  # Longer than Python's csv module takes.
    url = "data:image/png;base64," + base64.b64encode(blue := image_file("blue") + noise).decode()
    frame = pd.DataFrame({"photo": [url, "a.png", "https://example.com/c.png", "gone.png", ""]})
    frame.assign(price=[5, 1, 9, 4, 3]).to_csv(text := io.StringIO(), index=False)
    table = table_of(text.getvalue(), minimize="price", picture="photo")
    assert [row.picture.content for row in table.rows] == [blue, red, b"", b"", b""]
    assert not any(row.picture.link or row.attributes for row in table.rows)
    assert "row 4 is on another site" in caplog.text
    assert '"gone.png" in row 5 was not found' in caplog.text
    linked = table_of(text.getvalue(), minimize="price", picture="photo", link_pictures=True)
    assert linked.rows[2].picture.link == "https://example.com/c.png"
