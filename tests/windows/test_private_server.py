"""`bcemo` with no server given, as most people run it."""

import os
import sys
from urllib.request import urlopen

import psutil

from tests.windows.consoles import (
    EXAMPLES,
    PATIENCE_SECONDS,
    Console,
    assert_all_end,
    eventually,
    finished,
)


def test_formula_is_solved_and_nothing_is_left_running():
    before = set(psutil.pids())
    problem = EXAMPLES / "crashworthiness.toml"
    printed = finished(
        "python", "-m", "bcemo_client", "run", problem, "--seed", 1, "--simulate", "mass=1"
    )
    assert "1,661.71" in printed  # The mass with every thickness at its lower bound.
    eventually(lambda: set(psutil.pids()) <= before, 30)


def test_ctrl_c_ends_the_page_the_server_and_a_simulator_that_is_running(tmp_path):
    (slow := tmp_path / "slow.py").write_text(
        "import pathlib, sys, time; pathlib.Path(sys.argv[1]).touch(); time.sleep(600)"
    )
    command = f'"{sys.executable}" "{slow}" "{tmp_path / "begun"}"'
    arguments = EXAMPLES / "heat_sink.toml", "--web", "--lease", 3600, "--command", command
    browser = {"BROWSER": "cmd /c rem %s"}
    with Console("bcemo", "run", *arguments, env=os.environ | browser) as console:
        link = next(line for line in console.stdout if line.startswith("Open ")).split()[1]
        with urlopen(link, timeout=PATIENCE_SECONDS) as page:
            assert b"js/main.js" in page.read()
        eventually((tmp_path / "begun").exists)
        started = console.descendants()
        console.press_ctrl_c()
        assert console.wait(60) == 130
        assert "Traceback" not in console.stderr.read()
    assert_all_end(started)
