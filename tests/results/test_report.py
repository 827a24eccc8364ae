import asyncio
import io
import json
import math
import random
import re
import zipfile
from base64 import b64decode, b64encode

import openpyxl
import pytest

from bcemo_client import Limit, Problem, Settings, Worker, aio, export
from tests.cli.commands import bcemo
from tests.http_api import Http
from tests.results.images import image_file, opened, pictured
from tests.results.reading import LEARNERS, Markup, answered, catalogue, tables
from tests.support import KINDS, QUICK, ROOT, formula, real, table

SHORT = {name: value for name, value in QUICK.items() if name != "seed"}


def simulator(**drag):
    objectives = [
        {"name": "drag", "direction": "min", **drag},
        {"name": "cost", "direction": "min"},
    ]
    return Problem({"external": {"variables": [real("x"), real("y")], "objectives": objectives}})


def test_report_agrees_with_the_recommendation_and_the_ranking(client):
    run = answered(client, catalogue())
    best = run.finish()
    report, found = run.get_report(), run.recommendation()
    assert report.revision == run.info.revision
    assert report.sections["choice"].startswith(f"The choice\n{best.label}\n")
    assert "interim" not in report.sections["choice"]
    ranked = [(row["solution_id"], row["Score"]) for row in report.table("ranking")]
    assert ranked[:10] == [(solution.id, solution.score) for solution in run.population(10)]
    importances = {row["Criterion"]: row["Importance"] for row in report.table("importances")}
    assert importances == found.importances
    preferred = [row["solution_id"] for row in report.table("answers") if row["Answer"]]
    assert preferred == [answer.best_id for answer in run.preferences()]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_problem_has_a_report_before_and_after_answers(client, kind):
    settings = {} if kind == "table" else SHORT
    run = answered(client, Problem({"problem": KINDS[kind]}), 0, **settings)
    before = run.get_report()
    assert "reflects nobody's priorities" in before.sections["choice"]
    assert "interim" in before.sections["choice"]
    assert not {"changes", "priorities", "answers"} & before.sections.keys()
    assert not any("Score" in row or "Points" in row for row in before.table("ranking"))
    query = run.next_query()
    query.choose(query.solutions[0])
    best, after = run.finish(), run.get_report()
    assert [
        row[next(iter(row.keys() & {"Design A", f"Row {best.row_number}"}))]
        for row in after.table("choice")
    ] == [*best.objectives.values()]
    assert [row["Design A"] for row in after.table("variables")] == [*best.variables.values()]


@pytest.mark.parametrize("learner", LEARNERS)
def test_choice_that_a_statement_imposes_is_said_to_be_so(client, learner):
    problem = Problem({"problem": table([[1, 9], [3, 4], [8, 1], [4, 5], [9, 9]])})
    run = answered(client, problem, 2, **LEARNERS[learner])
    rows = sorted(run.population(), key=lambda solution: solution.row_number)
    run.volunteer.rank([rows[3], rows[1], rows[0], rows[2]])
    found, report = run.recommendation(), run.get_report()
    assert found.basis == "preferred"
    assert "Row 4 comes first because" in report.sections["choice"]
    assert "withdrew" in report.sections["changes"]
    assert not report.table("changes")
    for *parts, total in (part.rows for part in tables(report, "comparison")):
        points = sum(float(part.cells[3].text) for part in parts)
        assert points == pytest.approx(float(total.cells[3].text))
    # svm_rank can learn to favour a dominated row, and then the points explain the gap.
    lines = {row["Criterion"] for row in report.table("comparison")}
    assert "A stated preference" in lines or learner == "svm_rank"


def test_exclusions_name_rows_reasons_and_what_a_limit_cost(client):
    problem = catalogue()
    problem.request.problem.table.rows[4].objectives[1] = math.nan
    run = answered(client, problem)
    best = run.best()
    run.update(limits={"f0": Limit(upper=best.objectives["f0"] - 0.1)})
    report, missing = run.get_report(), [s for s in run.population() if not s.feasible]
    [left_out], [limit] = report.table("left_out"), report.table("limits")
    assert [*left_out.values()][1:] == ['It has no value for "f1"', 1, "Item 4 (row 5)"]
    assert limit["Options that miss it"] == len(missing)
    assert f"But for the limits, {best.label}" in report.sections["exclusions"]
    assert {row["solution_id"] for row in report.table("ruled_out")} <= {s.id for s in missing}


def test_run_with_nothing_feasible_names_the_cause(client):
    run = answered(client, catalogue(), 2)
    run.update(limits={"f0": Limit(upper=-1)})
    report = run.get_report()
    assert "No option meets this limit: f0 at most -1.0." in report.sections["choice"]
    assert list(report.sections) == ["choice", "method", "exclusions", "answers"]
    assert report.table("ruled_out")[0]["solution_id"] == run.population(1)[0].id

    clash = [{"name": "big", "formula": "x >= 0.8"}, {"name": "small", "formula": "x <= 0.2"}]
    run = answered(
        client, Problem({"problem": formula([real("x")], ["x", "-x"], constraints=clash)})
    )
    assert (
        "no design can meet all of these requirements: big and small"
        in run.get_report().sections["choice"]
    )
    run = answered(client, Problem({"problem": formula([real("x")], ["sqrt(-1 - x)"])}), **SHORT)
    assert "Every evaluation failed" in run.get_report().sections["choice"]
    assert b"No results are in yet" in client.create_run(simulator()).report_file()


def test_estimates_and_predicted_designs_are_marked(client):
    run = client.create_run(
        simulator(noisy=True), Settings(seed=1, max_evaluations=16, max_queries=2)
    )
    noise = random.Random(0)
    run.use(Worker(lambda d: [(1 - d["x"]) ** 2 + d["y"] + noise.gauss(0, 0.02), d["x"] ** 2]))
    for query in run.queries():
        query.choose(min(query.solutions, key=lambda s: sum(s.objectives.values())))
    report = run.get_report()
    assert "a model's estimates" in report.sections["choice"]
    for row in tables(report, "ranking")[0].rows:
        assert [cell.text.startswith("≈") for cell in row.cells[-2:]] == [True, False]
    shown = [s for answer in run.preferences() for s in answer.solutions]
    predicted = [s.estimated and not s.measurement_count for s in shown]
    assert any(predicted)
    assert [row["Design"].endswith("(predicted)") for row in report.table("answers")] == predicted


def test_every_kind_of_answer_is_listed_and_a_retracted_one_is_only_counted(client):
    earlier = answered(client, catalogue(width=2), 1)
    run = client.create_run(catalogue(), Settings(seed=1), answers_from=earlier.id)
    a, b, c = run.population(3)
    run.next_query().skip()
    run.retract(run.volunteer.rank([c, a]))
    run.volunteer.rank([a, [b, c]])
    run.volunteer.compare([(a, b), (a, c)])
    run.volunteer.observe([a.objectives, b.objectives], 0)
    run.volunteer.aspire(a.objectives)
    report = run.get_report()
    rows = report.table("answers")
    beaten = [s.label for s in run.preferences()[4].solutions if s.id != a.id]
    assert {row["Answer"] for row in rows} == {
        *("", "Preferred", "Could not say", "Ranked 1", "Ranked 2", "These figures"),
        f"Preferred to {' and '.join(beaten)}",
    }
    assert rows[0]["f2"] == "not shown"
    assert "1 answer taken back" in report.sections["answers"]


def test_ranked_answer_is_listed_in_its_order(client):
    run = client.create_run(catalogue(), Settings(seed=1))
    ranked = (query := run.next_query()).solutions[::-1]
    query.rank(ranked)
    assert [row["solution_id"] for row in run.get_report().table("answers")] == [
        solution.id for solution in ranked
    ]


def test_html_and_workbook_hold_the_same_content_and_text_stays_text(client, tmp_path):
    problem, labels = catalogue(4), ["<script>x()</script>", "=1+1", "007", "a\u202eb\x1b"]
    for row, label in zip(problem.request.problem.table.rows, labels, strict=True):
        row.label, row.attributes["<i>"] = label, "<img src=x>"
    problem.request.display_name = "</title><h9>"
    run = answered(client, problem)
    page = Markup(run.report_file())
    assert not page.tags & {"script", "img", "i", "h9"}
    assert {"<script>x()</script>", "=1+1", "007", "a b"} <= set(page.texts)

    def value(text):
        is_number = text.lstrip("+-").replace(",", "").replace(".", "", 1).isdigit()
        return float(text.replace(",", "")) if is_number and text != "007" else text

    [path] = export(run, tmp_path / "all.xlsx")
    assert openpyxl.load_workbook(path).sheetnames == ["Ranking", "Answers", "Report"]
    for file in (path, io.BytesIO(run.report_file("xlsx"))):
        cells = [c for row in openpyxl.load_workbook(file)["Report"] for c in row]
        assert [c.value for c in cells if str(c.value).strip() not in ("", "None")] == [
            *map(value, page.texts)
        ]
        assert not [cell for cell in cells if cell.data_type == "f"]


def test_pictures_are_inside_the_file_and_a_link_is_not_loaded(client):
    red, link = image_file("red"), "https://shop.example/van.png"
    page = Markup(client.create_run(Problem(pictured(red, {"link": link}))).report_file())
    addresses = {pair for pair in page.attributes if pair[0] in ("src", "href")}
    assert addresses == {
        ("src", f"data:image/png;base64,{b64encode(red).decode()}"),
        ("href", link),
    }


@pytest.mark.parametrize(
    ("kind", "other", "words"),
    [
        ("PNG", {"link": "https://a.example/b"}, "Picture at https://a.example/b"),
        ("WEBP", '<svg viewBox="0 0 4 3"/>', "This picture cannot be shown here."),
    ],
)
def test_workbook_has_the_pictures_that_it_can_hold(client, tmp_path, kind, other, words):
    run = client.create_run(Problem(pictured(image_file("blue", (800, 600), kind), other)))
    for file in (*export(run, tmp_path / "all.xlsx"), io.BytesIO(run.report_file("xlsx"))):
        assert any(
            str(line[0]).startswith(words) for line in openpyxl.load_workbook(file)["Report"].values
        )
        with zipfile.ZipFile(file) as parts:
            [image] = (opened(parts.read(n)) for n in parts.namelist() if "/media/" in n)
        assert (image.format, image.size) == ("JPEG", (800, 600))
        [shown] = openpyxl.load_workbook(file)["Report"]._images
        assert shown.anchor.pic.spPr.xfrm.ext.height == 210 * 9525  # 9525 units make a pixel.
        assert image.getpixel((9, 9)) == pytest.approx((0, 0, 255), abs=5)


def test_report_of_the_longest_texts_and_largest_pictures_fits_into_a_reply(client):
    problem, long = catalogue(110, width=32), "&" * 190
    stated = problem.request.problem.table
    for i, objective in enumerate(stated.objectives):
        objective.name, objective.unit = f"{long}{i}", long
    for i, row in enumerate(stated.rows):
        row.label = f"{'&' * 5000}{i}"
    run = answered(client, problem, 2, query_size=20, shortlist_size=100)
    size = len(run.report_file())
    assert "Only the latest 1 of 2" in run.get_report().sections["answers"]
    assert max(len(t.headings) for t in tables(run.get_report(), "ranking")) <= 9
    assert size < 2_000_000
    svg = "<svg><text>{}</text></svg>".format
    run = client.create_run(Problem(pictured(*[svg("x" * 499_000)] * 5, svg("y" * 499_000))))
    assert len(run.report_file()) < 2_100_000


def test_command_http_and_asyncio_give_the_same_file(client, server, tmp_path):
    path, at = tmp_path / "vans.html", ("--server", server.address)
    sheet = ROOT / "examples" / "vans.csv", "--minimize", "Price", "--maximize", "Range"
    assert not bcemo(
        "run", *sheet, "--simulate", "Price=1,Range=1", "--report", path, *at
    ).returncode
    run_id, content = next(client.list_runs()).id, path.read_bytes()
    assert b"Why it beat the runners-up" in content
    for command in ("show", "resume"):
        path.write_text("My own notes")
        assert "would overwrite" in bcemo(command, run_id, "--report", path, *at).stderr
        assert not bcemo(command, run_id, "--report", path, "--force", *at).returncode
        assert path.read_bytes() == content
    assert "must end in .html or .xlsx" in bcemo("show", run_id, "--report", "a.pdf", *at).stderr
    request = json.dumps({"runId": run_id, "format": "REPORT_FORMAT_HTML"})
    assert b64decode(Http(server).post("GetReport", request)[1]["file"]) == content

    async def fetch():
        async with aio.connect(server.address) as other:
            return await (await other.get_run(run_id)).report_file()

    assert asyncio.run(fetch()) == content


ODD_TABLES = {
    "one row": [[1, 2]],
    "one objective": [[3], [1], [2]],
    "twins": [[1, 2], [1, 2], [2, 1], [2, 1]],
    "all alike": [[1, 1]] * 3,
    "constant column": [[1, 3, 0], [2, 2, 0], [3, 1, 0]],
    "huge": [[1.7e308, -1e308], [-1.7e308, 1e308], [0, 0], [1, 1]],
    "tiny": [[1e-320, 3e-300], [2e-320, 2e-300], [3e-320, 1e-300]],
    "nearly equal": [[1e15 + i, 1 - i * 1e-15] for i in range(4)],
}


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("name", ODD_TABLES)
def test_odd_table_has_a_report_without_nonsense(client, name, learner):
    problem = Problem({"problem": table(ODD_TABLES[name])})
    run = answered(client, problem, 2, lambda s: s.row_number, **LEARNERS[learner])
    text = " ".join(Markup(run.report_file()).texts)
    assert f"Row {run.best().row_number}" in text
    assert not re.search(r"\b(nan|inf|None|undefined)\b| \.|,,", text)


def test_unreachable_hope_and_contradictions_are_owned_up_to(client):
    run = answered(client, catalogue())
    hoped = {"f0": 2000, "f1": 0, "f2": 2000}
    run.volunteer.aspire(hoped)
    report = run.get_report()
    assert ("were hoping for" in report.sections["choice"]) == (
        run.recommendation().basis == "aspiration"
    )
    assert not report.table("changes")

    run = client.create_run(catalogue(), Settings(seed=1))
    for solution in run.population(14):
        worse = {name: value + 200 for name, value in solution.objectives.items()}
        run.volunteer.observe([worse, solution.objectives], 0)
    assert run.info.learning_status == "inconsistent"
    report = run.get_report()
    assert "Do not rely on this result" in report.sections["choice"]
    assert "chance" not in report.sections["choice"] + report.sections["reasons"]
    assert not report.table("importances")
