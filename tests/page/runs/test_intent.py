"""The page does what was meant: once, never after Cancel, and never silently not."""

import pytest
from playwright.sync_api import expect

from bcemo_client import Bayesian, Limit, Problem, Settings
from tests.page.browser import at_question, centre, cut, panel, press, swipe
from tests.support import TRADE_OFF, table

ROWS = Problem(table([[10 * i, (10 - i) ** 2] for i in range(11)]))
ENDLESS = Settings(seed=1, bayesian=Bayesian(target_loss=0))
LONGEST_PAUSE_MS = 2000  # Between two tries of a call.


def assert_no_more(page, attempts):
    count = len(attempts)
    page.clock.run_for(2 * LONGEST_PAUSE_MS)
    page.evaluate("fetch('icon.svg').then(() => {})")  # Any earlier request has now been seen.
    assert len(attempts) == count


def test_cancelled_deletion_is_not_tried_again(client, server, visit):
    run = client.create_run(ROWS, display_name="Keep me")
    attempts = cut(page := visit(server.page, clock=True), "DeleteRun")
    press(page, "Delete Keep me")
    press(page, "Delete")
    expect(page.get_by_role("dialog").get_by_text("The server is away")).to_be_visible()
    press(page, "Cancel")
    expect(page.locator(".toast")).to_contain_text("did not confirm deleting the run")
    assert_no_more(page, attempts)
    assert run.refresh().display_name == "Keep me"


def test_cancelled_limit_is_not_set_and_the_page_goes_on(client, visit):
    run = client.create_run(ROWS, ENDLESS)
    attempts = cut(page := visit(run.link(), clock=True), "UpdateRun")
    press(page, "f1: any")
    page.get_by_label("At most").fill("50")
    press(page, "Apply")
    page.keyboard.press("Escape")
    expect(page.locator(".toast")).to_contain_text("did not confirm your change")
    assert_no_more(page, attempts)
    page.keyboard.press("1")
    at_question(page, 2)
    assert not run.refresh().limits


def test_answer_that_is_left_behind_is_reported(client, visit):
    at_question(page := visit(client.create_run(ROWS).link()), 1)
    cut(page, "SubmitPreference")
    page.keyboard.press("1")
    expect(page.get_by_text("until it has confirmed your answer")).to_be_visible()
    page.get_by_role("link", name="All runs").click()
    expect(page.locator(".toast")).to_contain_text("did not confirm your answer")
    press(page, "OK")
    expect(page.locator(".toast")).to_have_count(0)


def test_second_enter_neither_answers_nor_retracts(client, visit):
    run = client.create_run(ROWS, ENDLESS)
    page = visit(run.link())
    for number in (1, 2):
        at_question(page, number)
        page.keyboard.press("Tab")
        page.get_by_role("button", name="Choose").first.press("Enter")
        at_question(page, number + 1)
        page.keyboard.press("Enter")
    for opener in ("Undo", "Chose"):
        page.keyboard.press("Tab")
        page.get_by_role("button", name=opener).last.press("Enter")
        at_question(page, 2)
        page.wait_for_timeout(550)  # Slower than a double press.
        page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()
    assert [entry.retracted for entry in run.preferences()] == [False, True]


def test_double_enter_does_not_send_the_dialog_that_it_opens(client, visit):
    run = client.create_run(ROWS)
    at_question(page := visit(run.link()), 1)
    page.get_by_role("button", name="Say what would be good").focus()
    keys = page.context.new_cdp_session(page)
    for moment in (1.0, 1.1):
        enter = {"key": "Enter", "windowsVirtualKeyCode": 13, "timestamp": 2e9 + moment}
        keys.send("Input.dispatchKeyEvent", {"type": "keyDown", "text": "\r", **enter})
        keys.send("Input.dispatchKeyEvent", {"type": "keyUp", **enter})
    expect(page.get_by_role("button", name="Aim for this")).to_be_enabled()
    assert not run.preferences()


def test_click_that_spans_a_redraw_counts(client, visit):
    run = client.create_run(Problem(TRADE_OFF), Settings(initial_generations=10**6))
    page = visit(run.link())
    page.get_by_role("button", name="Finish now").hover()
    page.mouse.down()
    expect(stage := panel(page, "Now")).not_to_have_text(stage.text_content())
    page.mouse.up()
    expect(page.get_by_role("dialog")).to_be_visible(timeout=2000)
    run.delete()


@pytest.mark.parametrize("name", ["f1", "f2"])
def test_finger_that_scrolls_over_a_handle_sets_no_limit(client, visit, name):
    run = client.create_run(ROWS)
    at_question(page := visit(run.link(), phone=True), 1)
    x, y = centre(page.get_by_role("button", name=f"Limit {name}").locator("rect"))
    before = page.evaluate("scrollY")
    swipe(page, (x - 10, y), (x - 14, y + 30), (x - 25, y + 120))
    page.wait_for_function(f"() => scrollY < {before}")
    at_question(page, 1)
    assert not run.refresh().limits


def test_finger_that_rests_on_an_upright_handle_drags_it(client, visit):
    run = client.create_run(ROWS)
    at_question(page := visit(run.link(), phone=True), 1)
    x, y = centre(page.get_by_role("button", name="Limit f2").locator("rect"))
    held = expect(page.get_by_text("no limit")).to_be_visible
    swipe(page, (x, y), (x, y + 30), (x, y + 100), after_touch=held)
    expect(page.get_by_role("button", name="f2: at most")).to_be_visible()
    assert run.refresh().limits == {"f2": Limit(upper=pytest.approx(50, abs=10))}
