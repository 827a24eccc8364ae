"""Planning models on the page: their sheets, their arrays, and the search status."""

from playwright.sync_api import expect

from bcemo_client import Limit, Problem, Settings, load_problem
from tests.cli.test_models import CLASH, KNOWN, PLANNING, SHORT
from tests.page.browser import at_question, panel, press
from tests.support import CRASHWORTHINESS


def test_page_asks_for_a_missing_sheet_and_takes_it_afterwards(server, visit, tmp_path):
    path = tmp_path / "round.toml"
    text = (PLANNING / "delivery_round.toml").read_text()
    path.write_text(f"{text}\n[settings]\ninitial_generations = 3")
    page = visit(server.page)
    chooser = page.get_by_label("Open a problem file")
    chooser.set_input_files([PLANNING / "stops.csv", path])
    expect(page.get_by_role("alert")).to_contain_text(
        'round.toml: the problem reads "distances.csv"'
    )
    chooser.set_input_files(PLANNING / "distances.csv")
    at_question(page, 1)
    expect(panel(page, "Now").locator("ol").first.locator("li")).to_have_count(12)
    expect(panel(page, "Now")).to_contain_text("last_delivery")


def test_arrays_are_short_until_all_is_asked_for(client, visit):
    run = client.create_run(Problem(KNOWN), SHORT)
    run.finish()
    page = visit(run.link())
    result = panel(page, "Now")
    expect(result.get_by_role("row", name="w =c").locator("li")).to_have_text(["=c: 1", "b: 1E-7"])
    expect(result).not_to_contain_text("item 59")
    press(page, "and 54 more")
    expect(result).to_contain_text("item 59")
    press(page, "Show all 8 details")
    expect(result.get_by_role("row", name="speed")).to_contain_text("not used")


def test_unfinished_search_says_so_and_can_go_on(client, visit):
    run = client.create_run(load_problem(CRASHWORTHINESS), SHORT)
    query = run.next_query()
    query.choose(query.solutions[0])
    run.finish()
    before = run.info.generation
    page = visit(run.link())
    expect(panel(page, "Now")).to_contain_text("still improving")
    expect(panel(page, "How settled")).to_contain_text("only the solutions found")
    press(page, "Search more")
    assert next(info for info in run.watch() if info.generation > before).generation > before


def test_spent_budget_is_raised_only_after_asking(client, visit):
    run = client.create_run(load_problem(CRASHWORTHINESS), Settings(seed=1, max_evaluations=100))
    run.finish()
    page = visit(run.link())
    press(page, "Search more")
    press(page, "Raise the budget")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert run.refresh().settings.max_evaluations == 200


def test_impossible_model_names_the_constraints_that_clash(client, visit):
    page = visit(client.create_run(Problem(CLASH)).link())
    expect(panel(page, "Now")).to_contain_text("no solution meets all of: much, little")


def test_example_comes_with_its_sheet(server, visit):
    page = visit(server.page)
    page.get_by_role("button", name="Build a portfolio").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Portfolio")


def test_limit_on_a_finished_run_makes_its_search_outdated(client, visit):
    run = client.create_run(load_problem(CRASHWORTHINESS), SHORT)
    run.finish()
    run.update(limits={"mass": Limit(upper=1700)})
    page = visit(run.link())
    expect(panel(page, "Now")).to_contain_text("changed since")
    expect(page.get_by_role("button", name="Search more")).to_be_visible()
