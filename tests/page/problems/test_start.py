"""From a spreadsheet to the first question."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.page.browser import at_question, centre, panel, press, swipe, violations
from tests.results.images import image_file
from tests.spreadsheets.loading import CASES

_DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
_PASTE = """(text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


@pytest.fixture
def home(server, visit):
    def opened(phone=False):
        page = visit(server.page, phone=phone)
        expect(panel(page, "Start a run")).to_be_visible()
        return page

    return opened


def mark(page, **roles):
    for column, role in roles.items():
        page.get_by_label(f"Role of {column}").select_option(label=role)


def started(page, client):
    press(page, "Start comparing")
    at_question(page, 1)
    return client.get_run(re.search(r"run=(\w+)", page.url)[1])


def grades(page):
    return page.locator(".grades li")


@pytest.mark.parametrize("phone", [False, True], ids=["desktop", "phone"])
def test_buyer_wants_good_colour_a_depth_near_a_target_and_no_fair_cut(home, client, phone):
    rng = np.random.default_rng(3)
    stones = pd.DataFrame(
        {
            "cut": rng.choice(["Fair", "Good", "Ideal"], 200),
            "colour": rng.choice(["white", "icy", "tinted"], 200),
            "depth": rng.normal(61.5, 2, 200).round(1),
            "price": rng.integers(300, 9000, 200),
        }
    )
    page = home(phone)
    page.evaluate(_DROP, ["stones.csv", stones.to_csv(index=False)])
    press(page, "Start comparing")  # No suggestion counts until it is taken.
    expect(page.locator(".launch")).to_contain_text("Mark at least one column")
    press(page, "Lower is better? Use this suggestion for price")
    mark(page, colour="Graded", depth="Near a target")
    expect(grades(page)).to_contain_text(["icy", "tinted", "white"])
    grades(page).last.evaluate("(word) => word.scrollIntoView({ block: 'center' })")
    start, end = (centre(grades(page).nth(i).locator(".grip")) for i in (2, 1))
    if phone:
        swipe(page, start, (start[0], start[1] - 20), end)
    else:
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=3)
        page.mouse.up()
    expect(grades(page)).to_contain_text(["icy", "white", "tinted"])
    press(page, "Start comparing")
    expect(page.get_by_label("Ideal depth")).to_be_focused()
    page.keyboard.type("61,5")
    press(page, "Filter by cut")
    page.get_by_role("checkbox", name="Fair").uncheck()
    wanted = stones[stones.cut != "Fair"]
    expect(page.locator(".launch")).to_contain_text(f"{len(wanted)} options, of 200 rows")
    assert not violations(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    run = started(page, client)
    assert [(o.name, o.grades, o.target) for o in run.info.objectives] == [
        ("price", (), None),
        ("colour", ("tinted", "white", "icy"), None),
        ("depth", (), 61.5),
    ]
    assert sorted(row.row_number for row in run.population()) == list(wanted.index + 2)
    page.go_back()
    expect(page.get_by_label("Ideal depth")).to_have_value("61,5")


def test_doubts_must_be_answered_and_an_answer_can_be_changed(home, client):
    page = home()
    text = (CASES / "weights-above.csv").read_text() + "Marsh,,2,5\n"
    page.evaluate(_DROP, ["sites.csv", text])
    mark(page, Access="Higher is better", Size="Higher is better")
    press(page, "Start comparing")
    expect(page.get_by_label("No, the options are in rows 5-8")).to_be_focused()
    assert not violations(page)
    page.get_by_label("Yes, they are options").check()
    expect(panel(page, "Rows and values")).to_contain_text('"scores" in row 4 is not a number')
    page.get_by_label("No, the options are in rows 5-8").check()
    expect(page.locator(".launch")).to_contain_text("3 options, of 7 rows")
    page.get_by_label("Yes: show the gap").check()
    expect(page.locator(".launch")).to_contain_text("4 options, of 7 rows")
    expect(page.locator(".launch")).to_contain_text("Judged by 2 criteria, and named by Site.")
    labels = {row.label for row in started(page, client).population()}
    assert labels == {"Quarry", "Airfield", "Docks", "Marsh"}


def test_typed_table_grows_and_its_grades_move_by_keyboard(home, client):
    page = home()
    page.get_by_role("button", name="Paste or type").click()
    columns = [["Flat", *"ABCDE"], ["Rent", *"12345"], ["View", *["sea", "yard", 'a "b"; c'] * 2]]
    for i, cells in enumerate(columns, 1):
        page.get_by_label(f"Heading {i}").click()
        page.keyboard.type("\n".join(cells[:6]))
    assert not violations(page)
    press(page, "Continue")
    press(page, "Use both suggestions")
    mark(page, View="Graded")
    page.get_by_label("Move yard up").focus()
    for key in ("Home", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.get_by_label("Move yard up")).to_be_focused()
    press(page, "← Edit the table")
    page.get_by_label("Row 2, column 2").fill("0,5")
    press(page, "Continue")
    run = started(page, client)
    assert run.info.objectives[1].grades == ("sea", "yard", 'a "b"; c')
    rents = {row.label: row.objectives["Rent"] for row in run.population()}
    assert rents == {"A": 0.5, "B": 2, "C": 3, "D": 4, "E": 5}


def test_pasted_cells_are_text_and_a_faulty_filter_is_explained(home):
    page = home()
    page.evaluate(_PASTE, "Vans\t\nvan\tprice\n<img src=x>\t1.200,5\nb\t900\n")
    expect(panel(page, "Preview")).to_contain_text("<img src=x>")
    expect(page.get_by_label("Row 2: van, price")).to_be_checked()
    mark(page, price="Lower is better")
    press(page, "Filter by price")
    page.get_by_label("At most").fill("5")
    press(page, "Start comparing")
    expect(page.locator(".launch")).to_contain_text('No row meets the filter "price <= 5".')
    page.go_back()
    page.evaluate(_DROP, ["broken.xlsx", "text"])
    expect(page.get_by_role("alert").filter(has_text="broken")).to_contain_text("as a workbook")


def test_pictures_come_from_the_files_that_are_added(home, client):
    page = home()
    page.evaluate(_DROP, ["vans.csv", "photo,price,range\nvans/A.png,1,1\nb.png,2,2\n"])
    press(page, "Use all 3 suggestions")
    expect(panel(page, "Columns")).to_contain_text("2 of 2 files not added yet")
    file = {"name": "a.png", "mimeType": "image/png", "buffer": image_file()}
    page.get_by_label("Add the image files").set_input_files(file)
    expect(panel(page, "Columns")).to_contain_text("1 of 2 files not added yet, such as b.png")
    run = started(page, client)
    pictures = {row.row_number: run.picture(row) for row in run.population()}
    assert (pictures[2].content, pictures[3]) == (file["buffer"], None)
