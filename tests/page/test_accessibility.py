"""Every screen and dialog, by the rules of axe-core."""

import pytest
from playwright.sync_api import expect

from bcemo_client import Limit, Settings, load_problem
from tests.page.browser import at_question, panel, press, violations
from tests.support import ROOT

OFFICES = load_problem(ROOT / "examples" / "offices.toml")
OPENERS = (
    "Share",
    "Rename",
    "Report",
    "rent: at most",
    "Say what",
    "Compare with",
    "Chose",
    "Finish",
)


@pytest.mark.parametrize("is_phone", [False, True], ids=["light desktop", "dark phone"])
def test_no_screen_breaks_a_rule(client, server, visit, is_phone):
    run = client.create_run(OFFICES, Settings(seed=1), display_name=f"Checked {is_phone}")
    (query := run.next_query()).choose(query.solutions[0])
    run.update(limits={"rent": Limit(upper=14_000)})
    page = visit(server.page, phone=is_phone)
    page.emulate_media(color_scheme="dark" if is_phone else "light")
    expect(link := page.get_by_role("link", name=f"Checked {is_phone}")).to_be_visible()
    assert not violations(page)
    link.click()
    at_question(page, 2)
    page.get_by_text("The ranking").click()
    page.locator(".ranking button").last.click()
    press(page, "Rank them")
    assert not violations(page)
    press(page, "Cancel")
    for opener in OPENERS:
        page.get_by_role("button", name=opener).first.click()
        assert not violations(page, "dialog")
        press(page, "Close")
    run.finish()
    expect(panel(page, "Now")).to_contain_text("Your recommendation")
    assert not violations(page)
    run.delete()
    expect(page.get_by_text("This run is not here")).to_be_visible()
    assert not violations(page)
