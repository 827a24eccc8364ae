import functools

import pytest

from tests.page import browser as browsers
from tests.support import lacking


# Not for the session: while Playwright runs, no other test could start an event loop.
@pytest.fixture(scope="module")
def contexts():
    """Shared, since they are slow to start. Outside its tab, the page keeps only seats."""
    if browsers.program() is None:
        lacking("Chromium")
    with browsers.chromium() as browser:

        @functools.cache
        def context(is_phone, locale, _has_own_clock, _person):
            device = browsers.PHONE if is_phone else browsers.DESKTOP
            return browser.new_context(locale=locale, reduced_motion="reduce", **device)

        yield context


@pytest.fixture
def visit(contexts):
    """Opens a link. The page must raise nothing, and break no content security policy.

    Each `person` has a browser profile of their own.
    """
    pages, faults = [], []

    def open_page(link, phone=False, locale="en-GB", clock=False, person=""):
        pages.append(page := contexts(phone, locale, clock, person).new_page())
        if clock:  # It runs as usual, but the test can move it on.
            page.clock.install()
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Failed to load" in m.text or faults.append(m.text))
        page.goto(link)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults
