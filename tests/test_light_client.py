"""The light client, installed from a git URL as its users do, against the full install's server."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.results.images import image_file
from tests.support import BIN, ROOT, required

EXAMPLES = ROOT / "examples"
OLDEST = "protobuf==5.26.1", "grpcio==1.63.0", "googleapis-common-protos==1.63.1"
MOST_BYTES = 60_000_000
WORKER = """
import asyncio, sys, warnings
warnings.simplefilter("error")
from pathlib import Path
from bcemo_client import Settings, Worker, aio, connect, export, load_problem

address, examples, picture = sys.argv[1:]
sys.path.append(examples)
from heat_sink import simulate

with connect(address) as client:
    settings = Settings(seed=1, max_evaluations=150, max_queries=2)
    run = client.create_run(load_problem(f"{examples}/heat_sink.toml"), settings)
    run.use(Worker(lambda design: simulate(design) | {"picture": picture}))
    for turn in run.interact():
        if turn.query:
            turn.query.choose(min(turn.query.solutions, key=lambda s: s.objectives["mass"]))
    assert run.picture(run.finish()).content == Path(picture).read_bytes()
    export(run, "sinks.csv")

async def main():
    async with aio.connect(address) as client:
        print((await client.get_run(run.id)).id)

asyncio.run(main())
"""
IMPORT_ALL = """
import importlib, pkgutil, bcemo_client, bcemo_formats
for package in bcemo_client, bcemo_formats:
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        try:
            importlib.import_module(module.name)
        except ImportError:
            print(module.name.rpartition(".")[2])
"""


class Environment:
    def __init__(self, folder):
        self.folder = folder
        self._variables = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}

    def attempt(self, program, *arguments):
        command = [self.folder / "env" / "bin" / program, *map(str, arguments)]
        result = subprocess.run(
            command, cwd=self.folder, env=self._variables, input="", capture_output=True, text=True
        )
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def run(self, program, *arguments):
        result = self.attempt(program, *arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def pip(self, *arguments):
        return self.run(sys.executable, "-m", "pip", "--python", "env", *arguments)

    def uv(self, *arguments):
        return self.run(BIN / "uv", "pip", *arguments, "--python", "env")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The URL of a repository that holds this checkout as it is, committed or not."""
    folder, git = tmp_path_factory.mktemp("repository"), required("git")
    ignored = shutil.ignore_patterns("node_modules", "__pycache__")
    for name in ("client", "examples", "formats", "proto", "server"):
        shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=ignored)
    for name in ("README.md", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    for words in ("init", "add .", "-c user.name=test -c user.email=test@localhost commit -m all"):
        subprocess.run([git, *words.split()], cwd=folder, check=True, capture_output=True)
    return f"git+{folder.as_uri()}"


def new_environment(folder, python=sys.executable):
    environment = Environment(folder)
    environment.run(BIN / "uv", "venv", "--python", python, "env")
    return environment


@pytest.fixture(scope="module")
def newest(repository, tmp_path_factory):
    environment = new_environment(tmp_path_factory.mktemp("newest"))
    environment.pip("install", f"{repository}#subdirectory=client")
    return environment


@pytest.fixture(scope="module")
def oldest(repository, tmp_path_factory):
    # That gRPC has no wheel for a later Python.
    environment = new_environment(tmp_path_factory.mktemp("oldest"), ">=3.11,<3.13")
    environment.uv("install", f"{repository}#subdirectory=client", *OLDEST)
    return environment


@pytest.fixture(params=["oldest", "newest"])
def light(request):
    return request.getfixturevalue(request.param)


def test_it_is_small_and_has_no_numpy(newest):
    files = [path for path in (newest.folder / "env" / "lib").rglob("*") if path.is_file()]
    assert any(path.suffix == ".pyc" for path in files)
    assert sum(path.stat().st_size for path in files) <= MOST_BYTES
    assert "numpy" not in newest.uv("list")


def test_only_the_modules_behind_a_requirement_cannot_be_imported(light):
    lacking = set(light.run("python", "-c", IMPORT_ALL).split())
    assert lacking == {"plot", "preparing", "sheet_files", "windows", "workbook_process"}


def test_it_drives_a_server_with_a_worker_from_python_and_from_the_command(light, server):
    (light.folder / "sink.png").write_bytes(image_file())
    run_id = light.run("python", "-c", WORKER, server.address, EXAMPLES, "sink.png").strip()
    assert "temperature (°C)" in (light.folder / "sinks.csv").read_text("utf-8")

    at = "--server", server.address
    simulator = shlex.join([sys.executable, "-IS", str(EXAMPLES / "heat_sink.py")])
    light.run("bcemo", "resume", run_id, *at, "--max-evaluations", 180, "--command", simulator)
    exported = json.loads(light.run("bcemo", "export", run_id, *at))
    assert exported["run"]["evaluation_count"] == 180

    vans = EXAMPLES / "vans.csv", "--minimize", "price", "--maximize", "range"
    light.run("bcemo", "run", *vans, *at, "--simulate", "price=1", "--report", "vans.html")
    assert "<table" in (light.folder / "vans.html").read_text("utf-8")


def test_what_needs_more_says_so_before_any_work(newest, server):
    at, offices = ("--server", server.address), EXAMPLES / "offices.toml"
    (newest.folder / "book.xlsx").write_bytes(b"PK")
    for arguments, advice in (
        (("list",), "no server of its own; name a running one with --server"),
        (("run", "book.xlsx", "--minimize", "a", *at), "pip install python-calamine"),
        (("run", offices, "--output", "a.xlsx", *at), "pip install rustpy-xlsxwriter"),
        (("landscape", EXAMPLES / "landscape.toml", "--plot", "a.png", *at), "install matplotlib"),
    ):
        result = newest.attempt("bcemo", *arguments)
        assert (result.returncode, result.stdout) == (1, "")
        assert advice in result.stderr


@pytest.mark.parametrize("installer", [Environment.pip, Environment.uv])
def test_either_install_replaces_the_other_whole(repository, tmp_path, installer):
    environment, client = new_environment(tmp_path), f"{repository}#subdirectory=client"
    for source in client, repository, client:
        installer(environment, "install", "--no-deps", source)
        is_full, folder = source == repository, tmp_path / "env"
        [metadata] = folder.glob("lib/*/site-packages/bcemo*.dist-info")
        assert ("+client" not in metadata.name) == is_full
        assert (folder / "bin" / "bcemo").exists()
        assert (metadata.parent / "bcemo_client" / "blocking.py").exists()
        assert (folder / "bin" / "bcemo-server").exists() == is_full
        assert (metadata.parent / "bcemo_server").exists() == is_full
