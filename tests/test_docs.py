"""The manual's examples work as printed, and its links lead somewhere.

Every `toml`, `python` and `sh` block is run, unless its fence says why not:

    ```sh not-run: needs Docker

Placeholders such as RUN, other hosts, installing, and commands that wait for a browser are such
reasons. Wherever `bcemo` or `bcemo-server` is printed, in a marked block or in a sentence too, its
subcommands and flags must exist.

A page's `sh` blocks run in order in one bash, which stops at the first failure, in a temporary
folder with `examples` and a database of its own. There:

- 127.0.0.1:50051 and :8080, or localhost's, become the ports of an open server on that database;
- `bcemo-server` starts on free ports and stops at once;
- the person at `bcemo` answers twice and finishes, and at any other program always types 1;
- `make` only checks that the target exists.

A `text output` block must be part of what the page's commands, or the program above it, print.
`...` stands for anything. In a `text similar-output` block the numbers may differ, since a seed
repeats a search only on one platform.
"""

import contextlib
import re
import shlex
import subprocess
import sys
import tomllib
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import click
import pytest

from bcemo_client import Problem
from bcemo_client.cli.commands.group import bcemo
from bcemo_server.commands.main import main as bcemo_server
from bcemo_server.identities import Role
from bcemo_server.service.methods import TRAITS
from tests.manual import (
    OUTPUT_MARKS,
    PAGES,
    USUAL_ADDRESS,
    blocks,
    check_bounds,
    check_output,
    outputs,
    run_shell,
    shell_script,
    tokens,
)
from tests.support import ROOT, Server

_OWN_TESTS = {"languages.md"}  # In tests/e2e/test_languages.py, which finds its programs.
_COMMAND = re.compile(
    r"(?:(?:^|[|;&(])\s*(?:\w+=\S*\s+)*(?:\S*/)?(bcemo)|(?:^|[\s/(])(bcemo-server))"
    r"""(?= |$)((?:"[^"]*"|'[^']*'|[^|;&)<>#\n])*)""",
    re.M,
)


def title(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


every_page = pytest.mark.parametrize("page", PAGES, ids=title)


def snippets(language):
    return [
        pytest.param(page, block, id=f"{title(page)}:{block.line}")
        for page in PAGES
        for block in blocks(page)
        if block.language == language and not block.mark
    ]


def inline(page):
    return [child for token in tokens(page) for child in token.children or []]


def unknown_words(code):
    """The subcommands and flags that `code` gives our commands, and that they lack."""
    for client, _, arguments in _COMMAND.findall(code.replace("\\\n", " ")):
        command, is_value = bcemo if client else bcemo_server, False
        for word in shlex.split(arguments):
            parameters = command.get_params(click.Context(command))
            options = {name: p for p in parameters for name in (*p.opts, *p.secondary_opts)}
            if is_value:
                is_value = False
            elif word.startswith("-"):
                name, equals, _ = word.partition("=")
                if name not in options:
                    yield name
                    break
                is_value = not (equals or options[name].is_flag)
            elif isinstance(command, click.Group) and word != "...":
                if word not in command.list_commands(click.Context(command)):
                    yield word
                    break
                _, command, _ = command.resolve_command(click.Context(command), [word])


def anchors(page):
    """As GitHub derives them from headings."""
    found = set()
    for opening, heading in pairwise(tokens(page)):
        if opening.type == "heading_open":
            text = "".join(child.content for child in heading.children)
            slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            names = [slug, *(f"{slug}-{i}" for i in range(1, len(found) + 1))]
            found.add(next(name for name in names if name not in found))
    return found


def broken_links(page):
    known = {}
    for token in inline(page):
        link = token.attrs.get("href") or token.attrs.get("src")
        if link and not (url := urlsplit(link)).scheme:
            target = page.parent / unquote(url.path) if url.path else page
            if target.is_file() and url.fragment and target not in known:
                known[target] = anchors(target)
            if not target.exists() or (url.fragment and url.fragment not in known.get(target, ())):
                yield link


@pytest.mark.parametrize(("page", "block"), snippets("toml"))
def test_problem_can_be_solved(client, page, block):
    run = client.create_run(problem := Problem(tomllib.loads(block.code)))
    if run.info.group:
        run = run.participant(problem.request.participants[0].id)
    assert len(run.next_query().solutions) >= 2


@pytest.mark.parametrize(("page", "block"), snippets("python"))
def test_program_prints_a_result(page, block):
    check_bounds(code := block.code)
    result = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout
    check_output(outputs(page, block), result.stdout)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if shell_script(page) and page.name not in _OWN_TESTS],
    ids=title,
)
def test_commands_succeed(page, tmp_path):
    script = shell_script(page)
    needs_server = USUAL_ADDRESS.search(script)
    with Server(tmp_path, http=True) if needs_server else contextlib.nullcontext() as server:
        check_output(outputs(page), run_shell(script, tmp_path, server))


@every_page
def test_no_block_escapes_by_its_spelling(page):
    for block in blocks(page):
        assert block.language not in ("", "bash", "shell", "console", "py"), block
        is_output = block.language == "text" and block.mark in OUTPUT_MARKS
        assert is_output or re.fullmatch(r"(not-run: \S.*)?", block.mark), block


@every_page
def test_subcommands_and_flags_exist(page):
    printed = [block.code for block in blocks(page) if block.language == "sh"]
    printed += [token.content for token in inline(page) if token.type == "code_inline"]
    assert [word for code in printed for word in unknown_words(code)] == []


@every_page
def test_links_resolve(page):
    assert list(broken_links(page)) == []


def calls_in_row(page, beginning):
    rows = (ROOT / "docs" / "server" / page).read_text().splitlines()
    [row] = [row for row in rows if row.startswith(f"| {beginning}")]
    return set(re.findall(r"\w+", row)) & set(TRAITS)


@pytest.mark.parametrize("role", [role for role in Role if role is not Role.OWNER])
def test_calls_of_a_role_are_those_listed(role):
    allowed = {name for name, traits in TRAITS.items() if role in traits.guests}
    assert calls_in_row("access.md", role.name.replace("_", " ").capitalize()) == allowed


def test_calls_that_take_large_requests_are_those_listed():
    large = {name for name, traits in TRAITS.items() if traits.bulky}
    assert calls_in_row("service.md", "A request to") == large


def test_every_command_is_listed():
    text = (ROOT / "docs" / "interfaces" / "clients.md").read_text()
    commands = bcemo.list_commands(click.Context(bcemo))
    assert [name for name in commands if not re.search(f"`{name}[ `]", text)] == []


def test_every_page_is_listed():
    indexes = [ROOT / "README.md", *ROOT.glob("docs/**/README.md")]
    listed = {
        (index.parent / token.attrs["href"]).resolve()
        for index in indexes
        for token in inline(index)
        if token.type == "link_open"
    }
    assert set(PAGES) - listed == {ROOT / "README.md"}


@pytest.mark.parametrize(
    ("mark", "wrong"),
    [("output", "Best: 2.5 kg, at last"), ("similar-output", "at last, Best: 1 kg")],
)
def test_output_that_is_not_printed_is_found(tmp_path, mark, wrong):
    page = tmp_path / "page.md"
    page.write_text(f"```sh\ntrue\n```\n```text {mark}\nBest: 1 kg\n...\nat last\n```")
    check_output(outputs(page), "Best:   1\nkg, found at last")
    with pytest.raises(AssertionError, match="Line 4 shows"):
        check_output(outputs(page), wrong)


def test_mistakes_in_a_page_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b`, c\n# A b c\n[x](#a-b-c-1) [x](page.md#a-b) ![x](gone.png) [x](.)")
    assert list(broken_links(page)) == ["page.md#a-b", "gone.png"]
    code = """A=1 .venv/bin/bcemo run f --command "x --y" \\\n --sed 1  # --no
        docker build -t bcemo . && docker exec one bcemo-server --port 1 tokens isue"""
    assert list(unknown_words(code)) == ["--sed", "isue"]
    with pytest.raises(AssertionError, match="reaches outside"):
        run_shell("echo localhost:9090", tmp_path)
    with pytest.raises(AssertionError, match="No rule to make target"):
        run_shell("make nothing | cat; true", tmp_path)
