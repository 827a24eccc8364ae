"""Grades, targets, gaps and the editing of rows, in the browser."""

import pytest
from playwright.sync_api import expect

from bcemo_client import Limit, Settings, load_problem, load_table
from tests.criteria.diamonds import COLUMNS, EDITED, RINGS, SHEET
from tests.page.browser import at_question, centre, panel, press


@pytest.fixture
def run(client):
    return client.create_run(load_problem(RINGS), Settings(seed=1))


def drag(page, handle, to):
    page.mouse.move(*centre(page.get_by_role("button", name=handle, exact=True).locator("rect")))
    page.mouse.down()
    page.mouse.move(centre(page.get_by_role("button", name=handle).locator("rect"))[0], to, steps=3)
    page.mouse.up()


def test_words_values_and_gaps_are_shown_and_taken(run, visit):
    at_question(page := visit(run.link()), 1)
    for words in ("Ideal is best", "nearer 61.5 is better", "Very Good", "Counts as the worst"):
        expect(panel(page, "Now")).to_contain_text(words)
    chart = page.locator(".chart")
    chart.scroll_into_view_if_needed()
    expect(chart.get_by_text("unknown")).to_have_count(3)
    drag(page, "Limit cut", centre(chart.get_by_text("Good", exact=True))[1] + 5)
    expect(page.get_by_role("button", name="cut: at least Good")).to_be_visible()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    drag(page, "Limit depth from below", centre(chart.get_by_text("60", exact=True))[1])
    expect(page.get_by_role("button", name="depth: at least")).to_be_visible()
    limits = run.refresh().limits
    assert (limits["cut"], limits["depth"].lower) == (Limit("Good"), pytest.approx(60, abs=0.1))

    press(page, "Say what would be good")
    page.get_by_role("dialog").get_by_label("cut").select_option("Very Good")
    page.get_by_role("dialog").get_by_label("price").fill("")
    press(page, "Aim for this")
    expect(panel(page, "Your answers")).to_contain_text("cut Very Good")
    assert run.preferences()[0].summary().startswith("cut Very Good")
    assert "NaN" not in page.content()


@pytest.mark.parametrize("phone", [False, True])
def test_owner_adds_corrects_and_removes_rows(run, visit, phone):
    (query := run.next_query()).choose(query.solutions[0])
    at_question(page := visit(run.link(), phone=phone), 2)
    form = page.get_by_role("dialog").last
    press(page, "Edit rows")
    press(page, "Add a row")
    form.get_by_label("Name").fill("<b>Hana</b>")
    form.get_by_label("price").fill("1,250.5")
    form.get_by_label("cut").select_option("Good")
    press(page, "Add")
    expect(form).to_contain_text("8 rows.")
    [added] = run.rows("<b>Hana")
    assert list(added.objectives.values()) == [1250.5, "Good", None, None]

    form.get_by_label("Find a row").fill("cle")
    expect(form).to_contain_text("1 row.")
    press(page, "Edit Cleo")
    run.update_rows(correct={"row-3": {"depth": 62}})  # Someone else, meanwhile.
    form.get_by_label("price").fill("480")
    press(page, "Save")
    expect(form.get_by_role("row").last).to_have_text("3Cleo480Good62yes")
    press(page, "Edit Cleo")
    press(page, "Remove")
    press(page, "Remove")
    expect(form).to_contain_text("No row matches.")
    press(page, "Close")
    expect(panel(page, "Your answers")).to_contain_text("Rows changed since")
    expect(panel(page, "Now")).not_to_contain_text("Cleo")


def test_edited_sheet_is_previewed_and_then_applied(client, visit, tmp_path):
    (path := tmp_path / "rings.csv").write_text(SHEET)
    run = client.create_run(load_table(path, **COLUMNS))
    at_question(page := visit(run.link()), 1)
    press(page, "Edit rows")
    top = page.get_by_role("dialog").last
    for content, words in (("a,b\n1,2\n", '"price"'), (EDITED, "Cleo price 500 to 480")):
        path.write_text(content)
        with page.expect_file_chooser() as chooser:
            press(page, "Update from the spreadsheet…")
        chooser.value.set_files(path)
        expect(top).to_contain_text(words)
        if content != EDITED:
            page.keyboard.press("Escape")
    assert run.rows("Dora")
    press(page, "Update")
    expect(page.get_by_role("button", name="Edit Edie")).to_be_visible()
    assert [row.label for row in run.rows()] == ["Edie", "Cleo", "Ada"]
