"""The manual's pages, their code blocks, and a shell to run those in. See test_docs.py."""

import contextlib
import os
import re
import signal
import subprocess
from typing import NamedTuple

from markdown_it import MarkdownIt

from tests.support import BIN, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
OUTPUT_MARKS = ("output", "similar-output")
USUAL_ADDRESS = re.compile(r"(?:localhost|127\.0\.0\.1):(50051|8080)\b")
_OUT_OF_BOUNDS = re.compile(
    r"\b(?:docker|pip|npm|git|sudo) |--host\b|\b(?:https?|grpcs|postgresql)://\S+"
    r"|\blocalhost\b|\b\d+\.\d+\.\d+\.\d+|(?:\]|\.[a-z]+):\d+"
)
_PRELUDE = f"""
set -euo pipefail
exec < <(yes 1)
make() {{ command make --dry-run -C '{ROOT}' "$@" >/dev/null; }}
bcemo() {{ command bcemo "$@" <<< $'1\\n2 1\\nf'; }}
bcemo-server() {{
  BCEMO_PORT=0 BCEMO_HTTP_PORT=0 BCEMO_EXIT_WITH_STDIN=1 command bcemo-server "$@" < <(:)
}}
.venv/bin/bcemo() {{ bcemo "$@"; }}
.venv/bin/bcemo-server() {{ bcemo-server "$@"; }}
"""


class Block(NamedTuple):
    language: str
    mark: str
    heading: str
    line: int
    code: str


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text())


def blocks(page):
    heading, parsed = "", tokens(page)
    for i, token in enumerate(parsed):
        if token.type == "heading_open":
            heading = parsed[i + 1].content
        elif token.type == "fence":
            language, _, mark = token.info.partition(" ")
            yield Block(language, mark, heading, token.map[0] + 1, token.content)


def shell_script(page, heading=None):
    """The unmarked `sh` blocks of a page, or of one section."""
    runnable = (block for block in blocks(page) if (block.language, block.mark) == ("sh", ""))
    return "".join(block.code for block in runnable if heading in (None, block.heading))


def outputs(page, source=None):
    """The output blocks that follow the block `source`, or any of the page's `sh` blocks."""
    latest = None
    for block in blocks(page):
        if block.language in ("sh", "python") and not block.mark:
            latest = block
        elif block.mark in OUTPUT_MARKS:
            assert latest, f"nothing has run before line {block.line}"
            if latest == source or (source is None and latest.language == "sh"):
                yield block


def check_output(shown, printed):
    """Each output block must be in what was printed, whatever the width of the terminal."""
    for block in shown:
        rest = _comparable(printed, block.mark)
        for part in filter(str.strip, block.code.split("...")):
            _, found, rest = rest.partition(_comparable(part, block.mark))
            assert found, f"Line {block.line} shows\n{part}\nbut this was printed:\n{printed}"


def _comparable(text, mark):
    if mark == "similar-output":  # A star marks the best figure, so it moves with the figures.
        text = re.sub(r"(\* )?\d+([.,]\d+)*", "0", text)
    return " ".join(text.replace("─", " ").split())


def check_bounds(code):
    """Stops, before it runs, code that installs things or names a server that is not the test's."""
    stray = _OUT_OF_BOUNDS.search(code)
    assert not stray, f'"{stray[0]}" reaches outside the test; mark its block "not-run: <why>"'


def run_shell(script, folder, server=None, **environment):
    """What the script prints in `folder`, with `server` standing in for the usual ports."""
    check_bounds(re.sub(rf"(http://)?{USUAL_ADDRESS.pattern}", "", script))
    ports = server and {"50051": server.port, "8080": server.http_port}
    script = USUAL_ADDRESS.sub(lambda address: f"127.0.0.1:{ports[address[1]]}", script)
    script = re.sub(r"(--[a-z-]*port[ =])\d+", r"\g<1>0", script)
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / ".venv").symlink_to(BIN.parent)
    own = {"PATH": f"{BIN}:{os.environ['PATH']}", "BCEMO_DATABASE": f"sqlite:///{folder}/runs.db"}
    with subprocess.Popen(
        ["bash", "-c", _PRELUDE + script],
        cwd=folder,
        env=os.environ | own | {"BROWSER": "true"} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as shell:
        try:
            output, errors = shell.communicate(timeout=180)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    assert shell.returncode == 0, f"{script}\n{output}\n{errors}"
    return output
