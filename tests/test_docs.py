"""The manual's examples work as printed."""

import re
import subprocess
import sys
import tomllib

import pytest

from bcemo_client import Problem
from tests.support import ROOT


def snippets(language):
    return [
        pytest.param(code, id=f"{page.name}-{i}")
        for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
        for i, code in enumerate(re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S))
    ]


@pytest.mark.parametrize("code", snippets("toml"))
def test_problem_can_be_solved(client, code):
    run = client.create_run(Problem(tomllib.loads(code)))
    assert len(run.next_query().solutions) >= 2


@pytest.mark.parametrize("code", snippets("python"))
def test_program_prints_a_result(code):
    result = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout
