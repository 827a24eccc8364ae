"""The page's first load, at the usual size / at ten times that: medians of three.

Headless Chromium opens a run's link with an empty cache, until the first question's Choose
buttons are visible. The run has searched already. Bytes are those of the requests that have ended
by then, headers included.
"""

import statistics
import time
from typing import Any

import click

from bcemo_client import Run, Settings
from benchmarks.common import print_table, side_by_side
from benchmarks.speed import sized
from benchmarks.speed.interfaces import interfaces
from tests.page.browser import DESKTOP, chromium, program

LOADS = 3
_FIGURES = """() => {
  const fetched = ["navigation", "resource"].flatMap((kind) => performance.getEntriesByType(kind));
  const bytes = fetched.reduce((sum, entry) => sum + entry.transferSize, 0);
  return [fetched.length, bytes / 1000, performance.memory.usedJSHeapSize / 2 ** 20];
}"""


def report() -> None:
    if program() is None:
        raise click.ClickException("the page's section needs Chromium on the PATH")
    with interfaces() as ways, chromium() as browser:
        create, formula = ways.client.create_run, sized.formula("real", 12)
        cases = {
            "Formula, population 100": [
                create(formula, Settings(seed=7, population_size=size)) for size in (100, 1000)
            ],
            "Table, 2,000 rows": [create(sized.table(size)) for size in (2000, 20_000)],
        }
        rows = (
            [name, *map(side_by_side, zip(*(_medians(browser, r) for r in runs), strict=True))]
            for name, runs in cases.items()
        )
        print_table(["Run", "Milliseconds", "Requests", "Kilobytes", "Script heap (MB)"], rows)


def _medians(browser: Any, run: Run) -> list[float]:
    run.next_query()
    loads = [_load(browser, run.link()) for _ in range(LOADS)]
    return [statistics.median(figures) for figures in zip(*loads, strict=True)]


def _load(browser: Any, link: str) -> list[float]:
    with browser.new_context(**DESKTOP) as context:
        page = context.new_page()
        started = time.perf_counter()
        page.goto(link, wait_until="commit")
        # Checked at every frame, where a locator would wait ever longer between its looks.
        page.wait_for_function(
            "() => document.querySelector('button[aria-label^=Choose]')?.checkVisibility()"
        )
        return [1000 * (time.perf_counter() - started), *page.evaluate(_FIGURES)]
