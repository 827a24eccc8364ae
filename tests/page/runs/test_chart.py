import csv
import io

import pytest
from playwright.sync_api import expect

from bcemo_client import Limit, Problem, Settings, Worker, export, load_problem
from tests.external import external
from tests.page.browser import at_question, centre, panel, press, swipe
from tests.support import QUICK, ROOT, TRADE_OFF, formula, real, table

ROWS = [[10 * i, (10 - i) ** 2] for i in range(11)]
MARKUP = '<img src=x onerror="console.log(1)">'


def test_scatter_plot_takes_a_preference_a_dragged_limit_and_a_wish(client, visit):
    run = client.create_run(Problem(table(ROWS)), Settings(seed=1))
    at_question(page := visit(run.link()), 1)
    expect(page.locator("circle.solution")).to_have_count(11)
    page.locator(".chart").scroll_into_view_if_needed()
    places = sorted(map(centre, page.locator("circle.solution").all()))
    assert centre(page.locator(".chart .star")) == pytest.approx(
        places[(balanced := run.best()).row_number - 1], abs=2
    )
    page.mouse.click(*places[8])
    expect(page.locator(".inspector")).to_contain_text("Row 9")
    press(page, "Compare with No. 1")
    press(page, "I prefer Row 9")
    expect(panel(page, "Your answers")).to_contain_text("Volunteered")
    [said] = run.preferences()
    rows = {solution.id: solution.row_number for solution in said.solutions}
    assert (rows[said.best_id or said.tiers[0][0]], said.query_id) == (9, None)
    assert balanced.id in rows

    x, y = centre(page.get_by_role("button", name="Limit f1").locator("rect"))
    places = sorted(map(centre, page.locator("circle.solution").all()))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move((places[5][0] + places[6][0]) / 2, y, steps=3)
    page.mouse.up()
    expect(page.locator("circle.out")).to_have_count(5)
    assert run.refresh().limits == {"f1": Limit(upper=55)}

    press(page, "Say what would be good")
    page.get_by_role("dialog").get_by_label("f1").fill("20")
    page.get_by_role("dialog").get_by_label("f2").fill("30.5")
    press(page, "Aim for this")
    expect(panel(page, "Your answers")).to_contain_text("Described what would be good")
    assert run.preferences()[-1].aspiration == {"f1": 20, "f2": 30.5}


def test_limit_that_nothing_meets_holds_the_search_until_it_is_lifted(client, visit):
    run = client.create_run(load_problem(ROOT / "examples" / "offices.toml"))
    at_question(page := visit(run.link()), 1)
    expect(page.locator("polyline.solution")).to_have_count(14)
    page.get_by_role("button", name="Limit space").press("Enter")
    page.get_by_label("At least").fill("5000")
    page.get_by_label("At most").fill("4000")
    press(page, "Apply")
    expect(page.get_by_role("dialog")).to_contain_text("cannot be above")
    page.get_by_label("At most").clear()
    press(page, "Apply")
    expect(panel(page, "Now")).to_contain_text("No row meets this limit: space at least 5,000 m²")
    page.reload()
    press(page, "Lift this limit")
    at_question(page, 1)
    assert not run.refresh().limits


def test_each_handle_is_dragged_by_touch_and_a_tight_limit_can_be_lifted(client, visit):
    problem = table(ROWS)
    for objective in problem["table"]["objectives"]:
        objective["direction"] = "DIRECTION_MAXIMIZE"
    run = client.create_run(Problem(problem))
    at_question(page := visit(run.link(), phone=True), 1)
    page.locator(".chart").scroll_into_view_if_needed()
    x, y = centre(page.get_by_role("button", name="Limit f1").locator("rect"))
    *_, (before, _), (last, _) = sorted(map(centre, page.locator("circle.solution").all()))
    swipe(page, (x, y), (x + 40, y), ((before + last) / 2, y))
    expect(panel(page, "Now")).to_contain_text("Your limits leave nothing to compare")
    assert run.refresh().limits == {"f1": Limit(lower=95)}
    press(page, "Lift this limit")
    at_question(page, 1)


@pytest.mark.parametrize(
    ("locale", "typed", "meant", "unclear"),
    [("de-DE", "4.500,5", 4500.5, "4.5"), ("en-GB", "4,500", 4500, "4,5")],
)
def test_typed_number_is_read_as_the_page_writes_them(client, visit, locale, typed, meant, unclear):
    run = client.create_run(Problem(table(ROWS)))
    press(page := visit(run.link(), locale=locale), "f1: any")
    page.get_by_label("At most").fill(unclear)
    press(page, "Apply")
    expect(page.get_by_role("dialog")).to_contain_text("At most must be a number such as 12")
    page.get_by_label("At most").fill(typed)
    press(page, "Apply")
    expect(page.get_by_role("button", name=f"f1: at most {typed}")).to_be_visible()
    assert run.refresh().limits == {"f1": Limit(upper=meant)}


def test_population_is_followed_while_workers_evaluate(client, api, visit):
    run = client.create_run(Problem(external()), Settings(max_evaluations=60, seed=1))
    page = visit(run.link())
    expect(panel(page, "Now")).to_contain_text(f"bcemo worker {run.id}")
    run.use(Worker(lambda design: [design["x"], design["x"]]))
    run.next_query()
    at_question(page, 1)
    expect(page.locator("circle.solution")).to_have_count(
        len(api.GetPopulation(run_id=run.id, without_twins=True).solutions)
    )


@pytest.mark.parametrize(
    ("problem", "said"),
    [
        (formula([real("x")], ["x"]), "Your recommendation"),
        (table([[1, 1, 1]]), "The best of 1 row"),
        (formula([real("x")], ["log(-1 - x)", "x"]), "Every evaluation gave NaN"),
        (
            formula(
                [real("x")],
                ["x", "-x"],
                constraints=[{"name": "c", "formula": "4 * sin(x) * cos(x)", "lower": 2.5}],
            ),
            "the nearest breaks: c",
        ),
    ],
    ids=["one objective", "one row", "failing", "infeasible"],
)
def test_run_with_nothing_to_ask_says_how_it_ended(client, visit, problem, said):
    run = client.create_run(Problem(problem), Settings(**QUICK))
    expect(panel(visit(run.link()), "Now")).to_contain_text(said)


def downloaded(page):
    with page.expect_download() as download:
        press(page, "Download CSV")
    return download.value.path().read_bytes()


def test_users_text_stays_text_on_the_page_and_in_the_download(client, visit, tmp_path):
    problem = table([*ROWS, [None, 1]])
    problem["table"]["objectives"][0] |= {"name": MARKUP, "unit": MARKUP}
    problem["table"]["objectives"][1] |= {"name": "Rank"}
    for i, row in enumerate(problem["table"]["rows"]):
        row["label"] = ["=1+1", 'a,"b"\nc', MARKUP][i % 3]
        row["attributes"] = {MARKUP: "@SUM(A1)", "__proto__": "-5"}
    run = client.create_run(Problem(problem), display_name=MARKUP)
    at_question(page := visit(run.link()), 1)
    page.keyboard.press("1")
    at_question(page, 2)
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    expect(page.get_by_text("1 row left out for a missing value: 12.")).to_be_visible()
    expect(page.locator("main img")).to_have_count(0)
    assert (content := downloaded(page)) == export(run, tmp_path / "run.csv")[0].read_bytes()
    assert "'=1+1" in {row[6] for row in csv.reader(io.StringIO(content.decode()))}


def test_download_of_a_search_equals_the_commands_export(client, visit, tmp_path):
    problem = load_problem(ROOT / "examples" / "footbridge.toml")
    run = client.create_run(problem, Settings(**QUICK))
    at_question(page := visit(run.link()), 1)
    assert downloaded(page) == export(run, tmp_path / "run.csv")[0].read_bytes()


def test_download_joins_the_pages_of_a_large_ranking(client, visit, tmp_path):
    problem = table([[i, -i] for i in range(300)])
    for row in problem["table"]["rows"]:
        row["attributes"] = {"note": "a word " * 2200}
    run = client.create_run(Problem(problem))
    at_question(page := visit(run.link()), 1)
    assert downloaded(page) == export(run, tmp_path / "run.csv")[0].read_bytes()


def test_long_search_is_shown_as_it_goes(client, visit):
    run = client.create_run(Problem(TRADE_OFF), Settings(initial_generations=10**6))
    page = visit(run.link())
    expect(stage := panel(page, "Now")).to_contain_text("Exploring the trade-offs")
    expect(stage).not_to_have_text(stage.text_content())
    run.delete()
