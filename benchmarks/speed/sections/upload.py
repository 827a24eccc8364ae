"""From a CSV file of 50,000 rows and ten columns to the first question: medians of five.

The page is timed in headless Chromium, on a running server, from the drop through the preview and
the marking of two columns. The command is timed from its start, on that server and on a private
one. With BASELINE set to the folder of another checkout, so is that checkout's command.
"""

import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from benchmarks.common import print_table, scratch_folder
from benchmarks.speed.sections.start_up import ROUNDS, until
from tests.page.browser import DESKTOP, chromium, program
from tests.support import BIN, Server

ROWS = 50_000
_PACKAGES = "server", "client", "formats", "proto", "client/web"
# Checked at every frame, where a locator would wait ever longer between its looks.
_IS_SHOWN = "(selector) => document.querySelector(selector)?.checkVisibility()"


def report() -> None:
    if program() is None:
        raise click.ClickException("the upload's section needs Chromium on the PATH")
    with scratch_folder() as folder, Server(folder, http=True) as server, chromium() as browser:
        path = _table(folder / "stones.csv")
        run = [BIN / "bcemo", "run", path, "--minimize", "price", "--maximize", "carat"]
        ways: dict[str, Callable[[], float]] = {
            "The page": partial(_on_page, browser, server.page, path),
            "The command": partial(_in_terminal, [*run, "--server", server.address], folder / "a"),
            "The command, private server": partial(_in_terminal, run, folder / "b"),
        }
        if baseline := os.environ.get("BASELINE"):
            paths = os.pathsep.join(str(Path(baseline, package)) for package in _PACKAGES)
            earlier = ["env", f"PYTHONPATH={paths}", *run]
            ways["The baseline, private server"] = partial(_in_terminal, earlier, folder / "c")
        rounds = [[way() for way in ways.values()] for _ in range(ROUNDS)]
    medians = map(statistics.median, zip(*rounds, strict=True))
    print_table(["Way", "Seconds"], ([n, f"{m:.2f}"] for n, m in zip(ways, medians, strict=True)))


def _table(path: Path) -> Path:
    """Invented diamonds."""
    rng = np.random.default_rng(7)
    carat = rng.lognormal(-0.4, 0.55, ROWS)
    columns = {
        "carat": carat,
        "cut": rng.choice(["Fair", "Good", "Very Good", "Premium", "Ideal"], ROWS),
        "color": rng.choice(list("DEFGHIJ"), ROWS),
        "clarity": rng.choice(["I1", "SI2", "SI1", "VS2", "VS1", "VVS2", "VVS1", "IF"], ROWS),
        "depth": rng.normal(61.7, 1.4, ROWS).round(1),
        "table": rng.integers(52, 64, ROWS),
        "price": (4700 * carat**1.7 * rng.lognormal(0, 0.25, ROWS)).astype(int),
    }
    sizes = {side: 6.4 * np.cbrt(carat) + rng.normal(0, 0.05, ROWS) for side in "xyz"}
    pd.DataFrame(columns | sizes).round(2).to_csv(path, index=False)
    return path


def _in_terminal(command: list[object], database: Path) -> float:
    return until(command, "Question 1", f"sqlite:///{database}.db")[0]


def _on_page(browser: Any, link: str, path: Path) -> float:
    with browser.new_context(**DESKTOP) as context:
        page = context.new_page()
        page.goto(link)
        (chooser := page.get_by_label("Open a spreadsheet")).wait_for(state="attached")
        started = time.perf_counter()
        chooser.set_input_files(path)
        page.wait_for_function(_IS_SHOWN, arg=".launch")
        page.get_by_label("Role of price").select_option("minimize")
        page.get_by_label("Role of carat").select_option("maximize")
        page.get_by_role("button", name="Start comparing").click()
        page.wait_for_function(_IS_SHOWN, arg="button[aria-label^=Choose]")
        return time.perf_counter() - started
