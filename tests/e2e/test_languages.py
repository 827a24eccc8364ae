"""The Node and Go clients, and every command of their page in docs, against real servers."""

import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pexpect
import pytest

from bcemo_client import Problem, Settings, Worker
from tests.cli.commands import Terminal
from tests.criteria.diamonds import NAN, diamonds
from tests.manual import blocks, run_shell, shell_script
from tests.support import QUICK, ROOT, TRADE_OFF, Api, Server, formula, lacking, real, table

PAGE = ROOT / "docs" / "interfaces" / "languages.md"
DEBIAN_GOPATH = Path("/usr/share/gocode")
PROMPT = "or s to skip: "
TOKEN = "the-operators-token"
SHORT = QUICK | {"max_queries": 3, "query_size": 3, "bayesian": {"target_loss": 0}}


def require(*needs):
    """Each is a program's name, or a path."""
    if missing := [str(need) for need in needs if not (shutil.which(need) or Path(need).is_dir())]:
        lacking(", ".join(missing))


def go(folder, *command):
    gopath = f"{folder.parents[1]}:{DEBIAN_GOPATH}"
    # Without its temporary path in it, a build is cached from one test run to the next.
    mode = {"GO111MODULE": "off", "GOPATH": gopath, "GOFLAGS": "-trimpath", "CGO_ENABLED": "0"}
    result = subprocess.run(
        command, cwd=folder, env=os.environ | mode, capture_output=True, text=True, timeout=300
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def go_folder(tmp_path_factory):
    """A copy of client/go, built from Debian's libraries."""
    plugins = "protoc-gen-go", "protoc-gen-go-grpc"
    require("go", "protoc", *plugins, DEBIAN_GOPATH / "src/google.golang.org/grpc")
    gopath = tmp_path_factory.mktemp("gopath")
    (gopath / "proto").symlink_to(ROOT / "proto")
    built = shutil.ignore_patterns("gen", "example")
    folder = shutil.copytree(ROOT / "client/go", gopath / "src/bcemo", ignore=built)
    go(folder, "go", "generate")
    go(folder, "go", "build", "-o", "example")
    return folder


@pytest.fixture(scope="module")
def node_folder():
    require("node", ROOT / "client/node/node_modules")
    return ROOT / "client/node"


@pytest.fixture(params=["node", "go"])
def program(request):
    folder = request.getfixturevalue(f"{request.param}_folder")
    return ["node", f"{folder}/main.js"] if request.param == "node" else [f"{folder}/example"]


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("guarded"), http=True, BCEMO_TOKEN=TOKEN) as server:
        yield server


def problem_file(folder, problem=TRADE_OFF, **settings):
    path = folder / "problem.json"
    path.write_text(json.dumps(problem | {"settings": SHORT | settings}))
    return str(path)


def outcome(program, address, *arguments, typed="", **environment):
    result = subprocess.run(
        [*program, "--server", address, *arguments],
        input=typed,
        capture_output=True,
        text=True,
        timeout=60,
        env=os.environ | environment,
    )
    return result.returncode, result.stdout, result.stderr


def at_terminal(program, address, *arguments):
    command, *rest = program
    return Terminal(*rest, "--server", address, *arguments, program=command)


def ending(terminal):
    terminal.expect(pexpect.EOF)
    terminal.close()
    assert terminal.exitstatus == 0, terminal.before
    return terminal.before


def recommended(output):
    """Each number from the recommendation on."""
    found = re.findall(r" = ([-+.e\d]+)", output.partition("Recommended: ")[2])
    return [float(number) for number in found]


def test_go_client_is_formatted_and_vetted(go_folder):
    assert go(go_folder, "gofmt", "-l", *go_folder.glob("*.go")) == ""
    go(go_folder, "go", "vet")


def test_client_gives_the_run_that_the_same_answers_give_without_it(program, server, api, tmp_path):
    seed = 2**64 - 1  # Which a double cannot hold.
    typed = "\n0\n4\nx\n1 1\n2\r\n 3 1 \ns\n"
    path = problem_file(tmp_path, seed=seed)
    status, output, errors = outcome(program, server.address, path, typed=typed)
    assert (status, errors) == (0, "")
    assert output.count("Use the numbers 1 to 3.") == 4
    assert re.search(r"Rejected: answer\.ranking.* \(INVALID_FIELD\)\nQuestion 1 of", output)

    twin = api.create(**SHORT | {"seed": seed})
    query = api.GetQuery(run_id=twin).query
    api.answer(twin, query, best_id=query.solutions[1].id)
    query = api.GetQuery(run_id=twin).query
    tiers = [{"solution_ids": [query.solutions[i].id]} for i in (2, 0)]
    api.answer(twin, query, ranking={"tiers": tiers})
    api.answer(twin, api.GetQuery(run_id=twin).query, skip={})
    api.Step(run_id=twin)
    best = api.population(twin)[0]
    assert recommended(output) == pytest.approx([*best.objectives, *best.variables], rel=1e-5)


def test_client_counts_each_answer_once_across_restarts(program, own_server):
    run_id = Api(own_server.address).create(**SHORT)
    terminal = at_terminal(program, own_server.address, "--resume", run_id)
    terminal.expect(PROMPT)
    terminal.sendline("1")
    terminal.expect("Question 2 .*" + PROMPT)
    own_server.kill()
    terminal.sendline("2")
    terminal.expect("Waiting for the server")
    own_server.start()
    terminal.expect("Question 3 .*" + PROMPT)
    own_server.__exit__()  # A clean stop, while the person thinks about the last question.
    own_server.start()
    terminal.sendline("3")
    assert "Recommended" in ending(terminal)
    preferences = Api(own_server.address).ListPreferences(run_id=run_id).preferences
    assert [[s.id for s in p.solutions].index(p.answer.best_id) for p in preferences] == [0, 1, 2]


def test_client_keeps_up_with_other_callers(program, server, api):
    run_id = api.create(**SHORT)
    terminal = at_terminal(program, server.address, "--resume", run_id)
    terminal.expect(PROMPT)
    api.SubmitPreference(run_id=run_id, answer={"aspiration": {"objectives": [0.2, 0.3]}})
    api.GetQuery(run_id=run_id)
    terminal.sendline("1")
    terminal.expect(PROMPT)
    assert "Question 2 " in terminal.before  # And not the first again.
    api.answer(run_id, api.GetQuery(run_id=run_id).query, skip={})
    terminal.sendline("1")
    terminal.expect(r"\(QUERY_ALREADY_ANSWERED\)\s+Question 3 .*" + PROMPT)
    api.Step(run_id=run_id, stop_asking=True)
    terminal.sendline("1")
    assert re.search(r"\(QUERY_NOT_OPEN\)\s+Recommended", ending(terminal))


def test_client_waits_for_workers_and_says_why_nothing_came_of_it(program, server, api):
    objectives = [{"name": "cost", "direction": "DIRECTION_MINIMIZE"}]
    run_id = api.create({"external": {"variables": [real("x")], "objectives": objectives}})
    terminal = at_terminal(program, server.address, "--resume", run_id)
    terminal.expect("Waiting for workers")
    leased = api.LeaseEvaluations(run_id=run_id, max_count=1000).candidates
    results = [{"candidate_id": c.id, "failure": "no\x1b[2Jlicence"} for c in leased]
    api.SubmitEvaluations(run_id=run_id, results=results)
    terminal.expect(r"nothing to recommend: .*failed.*no \[2Jlicence")
    assert terminal.wait() == 1


def test_client_prints_text_as_text(program, server, api):
    problem = table([[0, 1], [1, 0]])
    for row in problem["table"]["rows"]:
        row["label"] = "%s é\x1b[2J\x9b\u202e\n!"
    run_id = api.CreateRun(problem=problem, settings={"max_queries": 1}).run.id
    status, output, _ = outcome(program, server.address, "--resume", run_id, typed="1\n")
    assert (status, output.count("%s é [2J   !, f1 = ")) == (0, 3)


def test_client_names_choices_and_keeps_every_digit_of_an_integer(program, server, tmp_path):
    metal = {"name": "metal", "categorical": {"choices": ["tin", "zinc"]}}
    count = {"name": "count", "unit": "bolts", "integer": {"lower": 2**53, "upper": 2**53}}
    path = problem_file(tmp_path, formula([metal, count], ['metal == "tin"']))
    _, output, _ = outcome(program, server.address, path)
    assert f"f1 = 0\n  metal = zinc\n  count = {2**53} bolts\n" in output


def test_client_shows_grades_and_gaps(program, server, api):
    run_id = api.create(diamonds({"Ada": [900, 2, NAN], "Bea": [901, 1, 70]}))
    _, output, _ = outcome(program, server.address, "--resume", run_id)
    assert "Ada, price = 900 $, cut = Very Good, depth = unknown" in output


def test_client_sends_the_sheets_that_follow_the_problem_file(program, server, tmp_path):
    folder, path = ROOT / "examples" / "planning", tmp_path / "portfolio.toml"
    path.write_text((folder / path.name).read_text() + "[settings]\ninitial_generations = 5\n")
    assert 'reads "funds.csv"' in outcome(program, server.address, path)[2]
    assert "Question 1" in outcome(program, server.address, path, folder / "funds.csv")[1]


def test_client_explains_failures(program, guarded, tmp_path):
    def error(*arguments, token=TOKEN):
        status, _, errors = outcome(program, guarded.address, *arguments, BCEMO_TOKEN=token)
        assert (status, errors.count("\n")) == (1, 1), errors
        return errors

    assert "usage: " in error()
    assert "no such file" in error(str(tmp_path / "missing.toml"))
    assert "(BAD_TOKEN)" in error(problem_file(tmp_path), token="wrong")
    assert "(RUN_NOT_FOUND)" in error("--resume", "none")
    assert "(INVALID_FORMULA)" in error(problem_file(tmp_path, formula([real("x")], ["y"])))
    assert "go on with --resume " in error(problem_file(tmp_path))
    big = {"name": "big", "formula": "x", "lower": 2}
    impossible = formula([real("x")], ["x"], constraints=[big])
    assert re.search("nothing to recommend: .*big", error(problem_file(tmp_path, impossible)))
    assert "usage: " in error("--report", "report.pdf", problem_file(tmp_path))


def test_client_says_what_the_server_words_and_writes_its_report(program, server, api, tmp_path):
    run_id, report = api.create(**SHORT), tmp_path / "report.html"
    arguments = "--report", report, "--resume", run_id
    status, output, _ = outcome(program, server.address, *arguments, typed="1\n" * 3)
    found = api.GetRecommendation(run_id=run_id)
    sentences = found.recommendation.wording.source, found.run.wording.search
    assert (status, all(sentences)) == (0, True)
    assert {*sentences, found.run.wording.learning} <= set(output.splitlines())
    assert report.read_text().startswith("<!doctype html>")
    report.write_text("mine")
    assert (outcome(program, server.address, *arguments)[0], report.read_text()) == (1, "mine")


def test_client_answers_for_one_participant_and_gives_the_groups_choice(program, guarded):
    api = Api(guarded.address, [("authorization", f"Bearer {TOKEN}")])
    people = [{"id": "finance", "display_name": "Finance"}, {"id": "design"}]
    run = {"run_id": api.CreateRun(problem=TRADE_OFF, settings=SHORT, participants=people).run.id}
    secret = api.CreateRunToken(**run, role="ROLE_DECISION_MAKER", participant_id="finance").secret

    def session(token, *arguments):
        arguments = *arguments, "--resume", run["run_id"]
        return outcome(program, guarded.address, *arguments, typed="1\n" * 3, BCEMO_TOKEN=token)

    assert "(PARTICIPANT_REQUIRED)" in session(TOKEN)[2]
    output = session(secret)[1]
    assert "Question 1 of at most 3 for Finance: " in output
    assert "Recommended to the group so far: " in output
    output = session(TOKEN, "--participant", "design")[1]
    best = api.GetRecommendation(**run).recommendation.solution
    shown = recommended(output.replace("Recommended to the group: ", "Recommended: "))
    assert shown == pytest.approx([*best.objectives, *best.variables], rel=1e-5)
    assert api.GetRun(**run).run.group.finished_count == 2


def test_client_marks_estimates_and_tells_of_a_pause(program, server, client):
    objectives = [{"name": name, "direction": "minimize", "noisy": True} for name in "ab"]
    problem = Problem({"external": {"variables": [real("x")], "objectives": objectives}})
    run = client.create_run(problem, Settings(seed=1, max_evaluations=30))
    noise = random.Random(0)
    run.use(Worker(lambda d: [d["x"] + noise.gauss(0, 0.1), 1 - d["x"] + noise.gauss(0, 0.1)]))
    first = run.next_query().solutions[0]
    output = outcome(program, server.address, "--resume", run.id)[1]
    low, high = re.search(r"1\) a = \S+ \(likely (\S+) to (\S+)\)", output).groups()
    assert (float(low), float(high)) == pytest.approx(first.ranges["a"], rel=1e-5)
    assert f" [{first.estimate_note}]\n" in output

    run = client.create_run(problem, Settings(population_size=20, pause_after_failures=2))
    run.report({candidate.id: {"failure": "no licence"} for candidate in run.lease(2)})
    with at_terminal(program, server.address, "--resume", run.id) as terminal:
        terminal.expect("Paused until .* no licence")


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secure")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    command += " -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key -out certificate"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    flags = "--tls-certificate", folder / "certificate", "--tls-key", folder / "key"
    with Server(folder, *flags) as server:
        yield f"grpcs://{server.address}", str(folder / "certificate")


def test_client_speaks_tls_to_a_server_that_it_trusts(program, secure, tmp_path):
    address, certificate = secure
    path = problem_file(tmp_path, max_queries=1)
    status, output, _ = outcome(program, address, path, typed="1\n", BCEMO_CA_FILE=certificate)
    assert (status, len(recommended(output))) == (0, 4)
    with at_terminal(program, address, path) as terminal:
        terminal.expect("Waiting for the server: .*certificate")


def test_every_section_of_the_page_is_run_below():
    sections = {block.heading for block in blocks(PAGE) if shell_script(PAGE, block.heading)}
    assert sections == {"Node", "Go", "grpcurl", "curl"}


@pytest.mark.parametrize("language", ["Node", "Go"])
def test_client_runs_as_the_page_says(language, request, server, tmp_path):
    folder = request.getfixturevalue(f"{language.lower()}_folder")
    (tmp_path / "client").mkdir()
    (tmp_path / "client" / language.lower()).symlink_to(folder)
    output = run_shell(shell_script(PAGE, language), tmp_path, server)
    assert 1661 < recommended(output)[0] < 1705  # The masses that the bounds allow.


def walk_through(name, server, folder, **environment):
    """The objectives of the solution that it ends with."""
    require(name, "jq")
    script = shell_script(PAGE, name) + "jq -n --arg run \"$run\" '{runId: $run}' | call GetRun\n"
    output = run_shell(script, folder, server, **environment)
    assert "RUN_STATE_FINISHED" in output
    return json.loads(re.search(r'^\{"id".*', output, re.M)[0])["objectives"]


def test_grpcurl_walk_through_finds_what_its_simulated_person_wants(server, tmp_path):
    area, _ = walk_through("grpcurl", server, tmp_path)
    assert area == pytest.approx(900, abs=300)


def test_curl_walk_through_finds_what_its_simulated_person_wants(guarded, tmp_path):
    mass, *_ = walk_through("curl", guarded, tmp_path, BCEMO_TOKEN=TOKEN)
    assert mass < 1667  # Of 1,661.7 to 1,695 on the front.
