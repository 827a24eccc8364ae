import re

import pytest
from playwright.sync_api import expect

from bcemo_client import Problem
from tests.page.browser import at_question, panel, press
from tests.support import table

ROWS = Problem(table([[0, 1], [1, 0]]))


@pytest.fixture(scope="module")
def many(client):
    return [client.create_run(ROWS, display_name=f"Wombat {i}") for i in range(45)]


def names(page):
    return panel(page, "Your runs").locator("li strong")


def test_list_is_searched_and_keeps_its_place(many, server, visit):
    page = visit(server.page)
    page.get_by_label("Search your runs").fill("WOMBAT")
    expect(names(page).first).to_have_text("Wombat 44")
    held = []
    page.route("**/ListRuns", lambda route: held.append(route), times=1)
    for _ in range(2):  # The second press comes while the first is on its way.
        press(page, "Show older runs")
    expect(names(page)).to_have_text([f"Wombat {i}" for i in range(44, 4, -1)])
    (link := page.get_by_role("link", name="Wombat 9 ")).scroll_into_view_if_needed()
    place = link.bounding_box()["y"]
    link.click()
    at_question(page, 1)
    assert page.evaluate("scrollY") == 0
    page.go_back()
    expect(names(page)).to_have_count(40)
    expect(link).to_be_in_viewport()
    assert link.bounding_box()["y"] == pytest.approx(place, abs=2)
    page.get_by_label("Search your runs").fill("no such wombat")
    expect(panel(page, "Your runs")).to_contain_text("No run has such a name")


def test_run_is_renamed_from_the_list_and_from_its_page(client, server, visit):
    run = client.create_run(ROWS, display_name="Draft")
    press(page := visit(server.page), "Rename Draft")
    page.keyboard.type("Second draft\n")
    expect(link := page.get_by_role("link", name="Second draft")).to_contain_text(
        re.compile(f"Started .*{run.info.create_time.astimezone():%H:%M}")
    )
    link.click()
    press(page, "Rename")
    page.keyboard.type("Final\n")
    expect(page).to_have_title("Final · bcemo")
    assert run.refresh().display_name == "Final"


def test_list_that_hangs_leaves_the_rest_of_the_page_and_says_so(client, server, visit):
    at_question(page := visit(client.create_run(ROWS).link(), clock=True), 1)
    held = []
    page.route("**/ListRuns", lambda route: held.append(route))
    page.get_by_role("link", name="All runs").click()
    expect(panel(page, "Your runs")).to_contain_text("Loading…")
    expect(panel(page, "Start a run")).to_be_visible()
    page.clock.run_for(5000)
    expect(banner := page.get_by_text("The server is away or busy")).to_be_visible()
    held[0].continue_()
    expect(names(page).first).to_be_visible()
    expect(banner).to_be_hidden()


def test_labels_are_shown_as_text_and_searched(client, server, visit):
    client.create_run(ROWS, display_name="Depot", labels={"team": "<b>Numbat</b>", "ticket": 7})
    page = visit(server.page)
    page.get_by_label("Search your runs").fill("numbat")
    expect(names(page)).to_have_text(["Depot"])
    expect(panel(page, "Your runs")).to_contain_text("team=<b>Numbat</b> · ticket=7")
