"""PreviewTable, and CreateRun from a file."""

import time
from base64 import b64encode

import pytest
from google.protobuf.json_format import MessageToDict

from bcemo.v1 import table_file_pb2 as pb
from bcemo_client import load_table
from bcemo_server.errors import RefusalError
from bcemo_server.service.validation.time_limit import time_limit
from tests.spreadsheets.loading import CASES
from tests.spreadsheets.test_workbooks import book, saved
from tests.support import RefusedError


def upload(content, name="a.csv", **choices):
    content = content if isinstance(content, bytes) else content.encode()
    return {"name": name, "content": b64encode(content).decode(), "choices": choices}


@pytest.fixture
def preview(api):
    return lambda *file, **choices: api.PreviewTable(file=upload(*file, **choices)).preview


def test_preview_describes_each_column_and_only_suggests(preview):
    shown = preview((CASES / "tablets.csv").read_bytes())
    role = lambda column: pb.ColumnRole.Name(column.suggested_role).rpartition("_")[2]  # noqa: E731
    assert {c.name: (c.description, role(c)) for c in shown.columns} == {
        "Make": ("Acme, Borealis", "LABEL"),
        "Model": ("8, L, Pro, S", "LABEL"),
        "Screen": ("8 to 13 in", "UNSPECIFIED"),
        "Weight": ("0.31 to 0.89 kg", "MINIMIZE"),
        "Storage": ("32 to 1000 GB", "MAXIMIZE"),
        "Boot time": ("7 to 62 s", "MINIMIZE"),
        "Stylus": ("Yes in 2, no in 2", "UNSPECIFIED"),
        "Finish": ("excellent, fair, good, poor", "GRADED"),
        "Price": ("129 to 1299", "MINIMIZE"),
    }
    assert all(bool(column.reason) == bool(column.suggested_role) for column in shown.columns)
    assert [word.text for word in shown.columns[7].words] == ["poor", "fair", "good", "excellent"]
    assert [bool(row.left_out) for row in shown.rows] == [False, False, True, False, False]
    assert (sum(shown.columns[8].histogram), shown.summary) == (4, "4 options, of 5 rows")


def test_heading_whose_word_misleads_gets_no_suggestion(preview):
    shown = preview(b"Return,Return rate,Run time,Max weight,Weight\n1,1,1,1,1\n2,2,2,2,2\n")
    assert [c.name for c in shown.columns if c.suggested_role] == ["Return", "Weight"]


def test_footnotes_are_no_options_but_a_row_without_figures_is_one(preview):
    shown = preview(b"van,price\na,1\nb,3\nNew model,\n\n* Without tax\nSource: the dealers\n")
    assert [row.row_number for row in shown.rows] == [2, 3, 4]
    assert shown.notes == ["Rows 6-7 are notes below the table, and so left out."]


PRICE = {"minimize": ["price"]}
DOUBTS = {
    "header": ("Vans,,\n\nvan,price,range\na,1,2\nb,3,5\n", {}, "header", True, [2, 2, 1, 3]),
    "total": ("van,price\na,1\nb,3\nTotal,4\n", PRICE, "row 4", True, [2, 3]),
    "unnamed total": ("van,price\na,1\nb,3\nc,5\nRazem,9\n", PRICE, "row 5", False, [3, 4]),
    "decimal": ("van;price\na;1,234\nb;2\n", PRICE, "decimal", False, [2, 2]),
    "decimal, unmarked": ("van;price\na;1,234\nb;2\n", {}, "decimal", False, [2, 2]),
    "text": ("van,price\na,1\nb,POA\nc,4\n", PRICE, "text in row 3 of price", False, [2, 2]),
    "gaps": (
        "van,price,km\na,1,\nb,2,3\nc,,\n",
        {"minimize": ["price", "km"]},
        "gaps",
        False,
        [2, 1],
    ),
    "long row": ("van,price\na,1\nb,2,5\nc,4\n", PRICE, "long row 3", False, [2]),
    "weights": (
        (CASES / "weights-above.csv").read_text(),
        {"minimize": ["cost"]},
        "rows 2-4",
        False,
        [3, 5],
    ),
}


@pytest.mark.parametrize(
    ("text", "choices", "id", "assumed", "counts"), DOUBTS.values(), ids=DOUBTS
)
def test_each_answer_settles_its_doubt(api, preview, text, choices, id, assumed, counts):
    [question] = preview(text, **choices).questions
    assert (question.id, question.assumed, "--" in question.text) == (id, assumed, False)
    found = []
    for answer in question.answers:
        merged = choices | MessageToDict(answer.choices)
        shown = preview(text, **merged)
        assert not shown.fault
        found.append(shown.option_count)
        if choices:
            run = api.CreateRun(table_file=upload(text, **merged)).run
            assert len(api.population(run.id)) == shown.option_count
    assert found == counts


def test_decimal_mark_is_asked_about_without_using_one(preview):
    [question] = preview("van;price\na;18.500\nb;2\n").questions
    sizes = [answer.text.partition(":")[0] for answer in question.answers]
    assert sizes == ["Between 18 and 19", "18500"]


def test_sheet_and_encoding_are_asked_about(preview):
    made = book()
    made.create_sheet("Notes", 0)["A1"] = "Read me"
    shown = preview(saved(made), "a.xlsx")
    assert [answer.text for answer in shown.questions[0].answers] == ["Sheet", "Notes"]
    assert (shown.sheet, shown.option_count) == ("Sheet", 3)
    polish = "town,price\nŁódź,1\n".encode("cp1250")
    [answer] = (a for a in preview(polish).questions[0].answers if a.text.startswith("Łódź"))
    assert preview(polish, encoding=answer.choices.encoding).rows[0].cells[0] == "Łódź"


def test_faulty_choice_is_explained_beside_the_table(api, preview):
    file = "van,price\na,1\nb,3\n"
    choices = PRICE | {"where": [{"column": "price", "operator": ">", "values": ["5"]}]}
    shown = preview(file, **choices)
    assert (shown.fault, len(shown.columns)) == ('No row meets the filter "price > 5".', 2)
    with pytest.raises(RefusedError, match="table_file: no row meets") as refusal:
        api.CreateRun(table_file=upload(file, **choices))
    assert refusal.value.reason == "INVALID_FILE"


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [("", "a.csv", "is empty"), ("x", "a.pdf", "must end in"), ("x", "a.xls", "cannot be opened")],
)
def test_file_without_a_table_is_refused(preview, content, name, cause):
    with pytest.raises(RefusedError, match=cause):
        preview(content, name)


def test_upload_gives_the_same_run_as_the_file_read_in_python(api, client):
    path = CASES / "suppliers.csv"
    shared = {"minimize": ["Price", "CO2"], "label": ["Supplier"], "rows": "3-", "id": "Supplier"}
    problem = load_table(path, **shared, target="Service=7", where="ISO14001 = yes")
    file = upload(
        path.read_bytes(),
        path.name,
        **shared,
        target=[{"column": "Service", "value": "7"}],
        where=[{"column": "ISO14001", "operator": "=", "values": ["yes"]}],
    )
    uploaded = api.CreateRun(table_file=file, request_id="suppliers").run
    direct = api.GetRun(run_id=client.create_run(problem).id).run
    assert api.CreateRun(table_file=file, request_id="suppliers").run.id == uploaded.id
    for field in ("display_name", "objectives", "exclusions"):
        assert getattr(uploaded, field) == getattr(direct, field)
    assert api.population(uploaded.id) == api.population(direct.id)


def test_reading_is_stopped_at_its_time_limit():
    with pytest.raises(RefusalError, match="seconds to read"), time_limit("content", 0.01):
        time.sleep(60)
