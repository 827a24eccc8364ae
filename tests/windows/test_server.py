"""One `bcemo-server`, which makes its own token. The last tests stop it."""

import base64
import json
import re
import socket
import sys
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

import platformdirs
import pytest

from bcemo_formats.system.windows import permissions_of, set_permissions
from tests.windows.consoles import EXAMPLES, PATIENCE_SECONDS, Console, assert_all_end, finished

_TOKENS = platformdirs.user_state_path("bcemo", appauthor=False) / "tokens"
_OTHER_USERS = re.compile(r";(WD|AU|BU)\)")  # In SDDL: everyone, those signed in, and all users.


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared") / "Zakupy Łódź #1"
    folder.mkdir()
    set_permissions(folder, "D:P(A;OICI;FA;;;WD)")  # For everyone, as folders in C:\ nearly are.
    database = "--database", f"sqlite:///{folder}\\runs.db"
    with (
        (folder / "log").open("w") as log,
        Console("bcemo-server", "--port", 0, "--http-port", 0, *database, stderr=log) as console,
    ):
        greeting = console.stdout.readline()
        assert greeting.startswith("listening on "), (folder / "log").read_text()
        page = urlsplit(console.stdout.readline().split()[-1])
        yield SimpleNamespace(
            console=console,
            folder=folder,
            database=database,
            port=greeting.rpartition(":")[2].strip(),
            option=("--server", greeting.split()[-1]),
            http_port=page.port,
            token=page.fragment.removeprefix("token="),
        )


def fetch(server, path, body=None, token=""):
    headers = {"Content-Type": "application/json"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    with closing(HTTPConnection("127.0.0.1", server.http_port, PATIENCE_SECONDS)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        reply = connection.getresponse()
        return reply.status, reply.headers.get_content_type(), reply.read()


def test_table_is_answered_exported_and_read_again_as_a_workbook(server, tmp_path):
    rows = "Supplier;Price;Days\r\nŁódź;10,5;9\r\n東京;20,5;2\r\nSlow and dear;30,5;12\r\n"
    (table := tmp_path / "my offers.csv").write_bytes(rows.encode("utf-8-sig"))
    workbook = tmp_path / "result.xlsx"
    arguments = "--minimize", "Price,Days", "--simulate", "Price=1", "--output", workbook
    assert "東京" in finished("bcemo", "run", table, *arguments, *server.option)
    # The server opens it in a further process, under a time limit.
    file = {"name": workbook.name, "content": base64.b64encode(workbook.read_bytes()).decode()}
    request = json.dumps({"file": file})
    status, _, reply = fetch(server, "/bcemo.v1.RunService/PreviewTable", request, server.token)
    assert status == 200
    ranked = re.findall("Łódź|東京", json.dumps(json.loads(reply), ensure_ascii=False))
    assert ranked[0] == "Łódź"


def test_batch_file_is_the_simulator_of_a_worker(server):
    (batch := server.folder / "heat sink.bat").write_text(f'@"{sys.executable}" %1\n')
    arguments = "--max-evaluations", 8, "--simulate", "mass=1", "--seed", 1, *server.option
    with Console("bcemo", "run", EXAMPLES / "heat_sink.toml", *arguments) as run:
        advice = next(line for line in run.stdout if "bcemo worker" in line)
        words = advice[advice.index("worker ") :].split()[:-1]
        command = f'"{batch}" "{EXAMPLES / "heat_sink.py"}"'
        with Console("bcemo", *words, command, "--jobs", 2) as worker:
            assert "The recommendation" in run.communicate(timeout=PATIENCE_SECONDS)[0]
            printed, _ = worker.communicate(timeout=PATIENCE_SECONDS)
    assert "after 8 evaluations, of which 0 failed" in printed


def test_page_is_served_whatever_the_registry_says(server):
    assert fetch(server, "/")[:2] == (200, "text/html")
    assert fetch(server, "/js/main.js")[:2] == (200, "text/javascript")


def test_page_has_its_examples_though_the_clone_has_no_links(server):
    links = EXAMPLES.parent / "client/web/bcemo_web/static/examples"
    names = [link.relative_to(links).as_posix() for link in links.rglob("*.*")]
    assert "vans.csv" in names
    for name in names:
        assert fetch(server, f"/examples/{name}")[2] == (EXAMPLES / name).read_bytes(), name


@pytest.mark.parametrize("path", ["/..\\__init__.py", "/C:/windows/win.ini", "/Y:x", "/NUL", "/a*"])
def test_only_the_pages_own_files_are_served(server, path):
    assert fetch(server, path)[0] == 404


def test_more_connections_than_select_takes_do_no_harm(server):
    with ExitStack() as silent:
        for _ in range(600):
            silent.enter_context(socket.create_connection(("127.0.0.1", server.http_port), 60))
        assert fetch(server, "/")[0] == 200


def test_token_database_and_backup_are_for_this_user_alone(server):
    assert fetch(server, "/bcemo.v1.RunService/ListRuns", "{}")[0] == 401
    finished("bcemo-server", "backup", server.folder / "copy.db", *server.database)
    assert _OTHER_USERS.search(permissions_of(server.folder / "log"))  # As any plain file there.
    [token] = _TOKENS.glob(f"*%3A{server.port}")
    assert token.read_text() == server.token
    assert (server.folder / "runs.db-wal").stat().st_size
    for file in (token, server.folder / "copy.db", *server.folder.glob("runs.db*")):
        assert not _OTHER_USERS.search(permissions_of(file)), file


def test_ctrl_c_stops_it_cleanly_and_only_then_can_a_backup_be_restored(server):
    restore = "restore", server.folder / "copy.db", *server.database
    assert "is in use" in finished("bcemo-server", *restore, status=1)
    started = server.console.descendants()
    server.console.press_ctrl_c()
    assert server.console.wait(60) == 0
    assert_all_end(started)
    log = [json.loads(line) for line in (server.folder / "log").read_text().splitlines()]
    assert log[-1]["event"] == "stopped"
    assert not [entry for entry in log if entry["level"] == "error"]
    assert not list(_TOKENS.glob(f"*%3A{server.port}"))
    assert not (server.folder / "runs.db-wal").exists()
    assert "Restored 2 run(s)" in finished("bcemo-server", *restore)
