"""Limits and axes on the chart."""

import pytest
from playwright.sync_api import expect

from bcemo_client import Limit, Problem, Settings
from tests.page.browser import at_question, centre, panel, press
from tests.support import QUICK, formula, real, table

ROWS = Problem(table([[10 * i, (10 - i) ** 2] for i in range(11)]))
LINE = Problem(formula([real("x")], ["x", "1 - x"]))


def handle(page):
    return centre(page.get_by_role("button", name="Limit f1").locator("rect"))


def drag(page, to):
    x, y = handle(page)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(to, y, steps=2)
    with page.expect_response("**/UpdateRun"):
        page.mouse.up()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def test_limit_on_a_search_can_be_loosened_as_far_as_it_was_tightened(client, visit):
    run = client.create_run(LINE, Settings(**QUICK))
    at_question(page := visit(run.link()), 1)
    end, _ = handle(page)
    drag(page, end - 500)
    at_question(page, 1)
    assert run.refresh().limits["f1"].upper < 0.4
    drag(page, end - 100)
    assert run.refresh().limits["f1"].upper > 0.85
    drag(page, end - 500)
    tight = run.refresh().limits["f1"].upper
    page.reload()
    at_question(page, 1)
    drag(page, end - 20)
    assert run.refresh().limits["f1"].upper > 1.25 * tight


def test_handle_stops_at_the_other_bound(client, visit):
    (run := client.create_run(ROWS)).update(limits={"f1": Limit(lower=50)})
    at_question(page := visit(run.link()), 1)
    drag(page, handle(page)[0] - 550)
    assert run.refresh().limits == {"f1": Limit(50, 50)}
    expect(page.locator(".toast")).to_have_count(0)


def test_comparison_says_which_limit_rules_a_solution_out_and_can_loosen_it(client, visit):
    (run := client.create_run(ROWS)).update(limits={"f1": Limit(upper=55)})
    (page := visit(run.link())).get_by_text("The ranking").click()
    press(page, "Row 8")
    press(page, "Compare with No. 1")
    expect(page.get_by_role("dialog")).to_contain_text("Ruled out: you asked for f1 at most 55")
    press(page, "Loosen the limits, and prefer Row 8")
    expect(panel(page, "Your answers")).to_contain_text("Row 8, then")
    assert run.refresh().limits == {"f1": Limit(upper=70)}


def test_ranking_is_stepped_through_without_twins(client, visit):
    run = client.create_run(LINE, Settings(seed=1, final_generations=30, adaptive_effort=False))
    (query := run.next_query()).choose(query.solutions[0])
    run.finish()
    page = visit(run.link())
    expect(panel(page, "All solutions")).to_contain_text("almost the same as a better one")
    seen = []
    for number in (1, 2, 3):
        expect(inspector := page.locator(".inspector")).to_contain_text(f"No. {number}")
        seen.append(float(inspector.locator(".soft").inner_text().split()[1]))
        press(page, "Next in the ranking")
    assert min(abs(seen[0] - other) for other in seen[1:]) > 0.008


@pytest.mark.parametrize("objective_count", [2, 3])
def test_every_axis_of_a_phone_has_several_whole_ticks(client, visit, objective_count):
    rows = [[10_400 + 790 * i, 199_000 - 19_000 * i, 0.000_101 + i * 3e-7] for i in range(11)]
    run = client.create_run(Problem(table([row[:objective_count] for row in rows])))
    at_question(page := visit(run.link(), phone=True), 1)
    frame = page.locator(".chart svg").bounding_box()
    for axis in page.locator(".chart g:has(> line.axis)").all():
        boxes = [tick.bounding_box() for tick in axis.locator("text:not(:has(title))").all()]
        assert len(boxes) >= 2
        assert all(0 <= b["x"] - frame["x"] <= frame["width"] - b["width"] for b in boxes)
