import os

import pytest

from tests.page import browser as browsers


@pytest.fixture(scope="package")
def browser():
    if browsers.program() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with browsers.chromium() as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a link. The page must raise nothing, break no policy and call no other server."""
    contexts, faults = [], []

    def open_page(link, device=browsers.DESKTOP):
        contexts.append(browser.new_context(locale="en-GB", reduced_motion="reduce", **device))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Failed to load" in m.text or faults.append(m.text))
        page.on("request", lambda r: "//127.0.0.1:" in r.url or faults.append(r.url))
        page.goto(link)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
