"""The machine's own Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1280, "height": 900}}

expect.set_options(timeout=30_000)


def program():
    """The build without a window comes first, since it is much lighter."""
    names = "chromium-headless-shell", "chromium", "chromium-browser"
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program(), args=["--disable-gpu", "--disable-quic", "--no-proxy-server"]
        )
        yield browser
        browser.close()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def panel(page, name):
    return page.get_by_role("region", name=name, exact=True)


def at_question(page, number):
    """Waits until that question can be answered."""
    expect(panel(page, "Now")).to_contain_text(f"Question {number} of")
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def violations(page, within="html"):
    found = Axe().run(page, within).response["violations"]
    return {rule["id"]: [node["html"] for node in rule["nodes"]] for rule in found}


def cut(page, method):
    """Makes that method unreachable, and gives the list of its attempts."""
    attempts = []
    page.route(f"**/{method}", lambda route: (attempts.append(route), route.abort()))
    while not attempts:  # In case the route is not yet in force.
        page.evaluate("(method) => fetch(method).catch(() => {})", method)
    return attempts


def centre(locator):
    # In one step, since the page may redraw the element between two.
    box = locator.evaluate("e => (e.scrollIntoViewIfNeeded(), e.getBoundingClientRect().toJSON())")
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def swipe(page, start, *path, after_touch=lambda: None):
    screen = page.context.new_cdp_session(page)

    def touch(kind, *points):
        touches = [{"x": x, "y": y} for x, y in points]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})

    touch("Start", start)
    after_touch()
    for point in path:
        touch("Move", point)
    touch("End")
