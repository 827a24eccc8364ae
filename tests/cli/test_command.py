import json
import os
import re
import signal

import pexpect
import pytest

from tests.cli.commands import Terminal, bcemo, program, signal_at_prompt
from tests.support import CRASHWORTHINESS, ROOT, descendants, eventually, is_running, table


def test_simulated_run_on_a_private_server_finds_the_lightest_car(tmp_path):
    output = tmp_path / "result.json"
    environment = {name: value for name, value in os.environ.items() if name != "BCEMO_DATABASE"}
    environment |= {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    options = ["--simulate", "Mass=1", "--seed", 3, "--output", output]
    result = program("run", CRASHWORTHINESS, *options, env=environment)
    assert re.search(r"Recommended solution.*mass +1,661.71 +kg", result.stdout, re.DOTALL)
    written = json.loads(output.read_text())
    assert written["recommendation"] == written["population"][0]
    assert written["run"]["settings"]["seed"] == 3
    assert list(tmp_path.rglob("bcemo/runs.db"))


def test_person_answers_in_a_terminal(server, client):
    with Terminal("run", CRASHWORTHINESS, "--server", server.address, "--seed", 1) as session:
        session.expect(r"Run ([0-9a-f]+)")
        run_id = session.match[1]
        session.expect("Exploring the trade-offs")
        for typed, reply in [
            ("9", "There is no option 9"),
            ("2", "Question 2"),
            ("what?", "That is not an answer"),
            ("3 1=2", "Question 3"),
            ("s", "Question 4"),
            ("=", "Question 5"),
            ("f", "Recommended solution"),
        ]:
            session.expect("Your answer")
            session.sendline(typed)
            session.expect(reply)
        session.expect(pexpect.EOF)
    assert session.exitstatus == 0
    info = client.get_run(run_id).info
    assert (info.answer_count, info.finish_reason) == (4, "stopped_asking")


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_private_server_never_outlives_the_command(signal_number):
    with Terminal("run", CRASHWORTHINESS) as session:
        session.expect("Your answer")
        children = descendants(session.pid)
        assert children
        signal_at_prompt(session, signal_number)
        session.expect(pexpect.EOF)
        assert "Traceback" not in session.before
    eventually(lambda: not any(map(is_running, children)))


def test_users_text_is_shown_as_text(server, tmp_path):
    problem = table([[1, 2], [2, 1], [None, 0]])
    for row in problem["table"]["rows"]:
        row["label"] = "[bold]a[/] :smile: \x1b[2J"
    (path := tmp_path / "rows.json").write_text(json.dumps(problem))
    shown = bcemo("run", path, "--server", server.address, typed="1\n").stdout
    assert "Recommended solution: [bold]a[/] :smile: " in shown
    assert "\x1b" not in shown
    assert "left out for a missing value: 3" in shown


@pytest.mark.parametrize(
    ("old", "new", "options", "cause"),
    [
        ("*t1 +", "*tl +", [], 'objectives[0].formula: unknown name "tl"'),
        ("", "", ["--simulate", "mas=1"], 'did you mean "mass"?'),
        ("", "", ["--simulate", "mass"], "as in mass=2"),
        ("", "", ["--output", "missing/out.json"], "does not exist"),
        ("", "", [], "the input ended"),
        (
            "[formula]",
            '[formula]\nconstraints = [{name="thin", formula="t1^t2 - t1^(t2-1) + 1", upper=0}]',
            [],
            "breaks: thin",
        ),
    ],
)
def test_failure_names_its_cause(server, tmp_path, monkeypatch, old, new, options, cause):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "car.toml").write_text(CRASHWORTHINESS.read_text().replace(old, new, 1))
    result = bcemo("run", path, "--server", server.address, *options)
    assert result.returncode != 0
    assert cause in result.stderr


def test_landscape_is_analysed_and_drawn(server, tmp_path):
    options = ["--server", server.address, "--normalization", "min-max"]
    recipe = ["--variables", 20, "--orders", "1,3", "--seed", 1]
    drawn = bcemo("landscape", *recipe, *options, "--plot", tmp_path / "panels.svg")
    assert "1,048,576 solutions" in drawn.stdout
    assert "Boltzmann distributions" in (tmp_path / "panels.svg").read_text()
    assert bcemo("landscape", ROOT / "examples" / "landscape.toml", *options).stdout == drawn.stdout
    refused = bcemo("landscape", "--variables", 40, "--orders", "2,2", *options)
    assert "the limit is 26" in refused.stderr


def converse(session, *exchanges):
    for typed, reply in exchanges:
        session.expect(r"(for help\)|\[y/N\]): ")
        session.sendline(typed)
        session.expect(reply)


def test_person_undoes_sets_limits_leaves_and_resumes(server):
    at = ["--server", server.address]
    with Terminal("run", CRASHWORTHINESS, "--seed", 1, *at) as session:
        converse(
            session,
            ("u", "no answer to undo"),
            ("2", "Question 2"),
            ("undo", r"Taken back: 2 is best(?s:.*)Question 1"),
            ("3 1", "If your true favourite(?s:.*)Question 2"),
            ("mas <= 1670", 'did you mean "mass"'),
            ("mass <= 1,670", "unclear as a number"),
            (
                "Mass <= 1600 kg",
                r"this\s+limit:\s+mass\s+at\s+most\s+1600(?s:.*)nearest solutions(?s:.*)1,661.7",
            ),
            ("n", "Limits: none"),
            ("mass at least 1,670.0", "Limits: mass at least 1670"),
        )
        session.expect("Your answer")
        session.sendline("deceleration <= 0.7")
        session.expect(r"Keep the limit.*: ")
        signal_at_prompt(session, signal.SIGINT)
        session.expect(r"To go on: bcemo resume (\w+)")
        run_id = session.match[1]
        session.expect(pexpect.EOF)
    assert session.exitstatus == 130

    listed = bcemo("list", *at).stdout
    assert re.search(rf"{run_id} +Vehicle crashworthiness +searching +1 ", listed)
    resumed = bcemo("resume", run_id, *at, typed="f\n").stdout
    assert re.search(r"at least 1670\n.*Question 2.*Recommended.*mass +1,6[7-9]", resumed, re.S)
    reopened = bcemo("resume", run_id, "--questions", 1, "--limit", "mass any", *at, typed="1\n")
    assert re.search("Question 2 of at most 2.*From 2 answers", reopened.stdout, re.S)
    assert "Answer p1 (retracted): 2 is best" in bcemo("show", run_id, *at).stdout

    exported = json.loads(bcemo("export", run_id, *at).stdout)
    assert [entry["retracted"] for entry in exported["preferences"]] == [True, False, False]
    assert bcemo("delete", run_id, *at, typed="n\n").returncode == 1
    assert bcemo("delete", run_id, *at, typed="y\n").returncode == 0
    assert "there is no run" in bcemo("show", run_id, *at).stderr


def test_interrupt_during_a_search_says_how_to_resume(server, client, tmp_path):
    path = tmp_path / "slow.toml"
    path.write_text(CRASHWORTHINESS.read_text() + "[settings]\ninitial_generations = 1000000")
    with Terminal("run", path, "--server", server.address) as session:
        session.expect(r"generation [1-9]")
        session.sendintr()
        session.expect(rf"bcemo resume (\w+) --server {server.address}")
        assert client.get_run(session.match[1]).info.generation > 0


def test_resume_on_another_private_server_shows_the_question_that_was_left_open():
    left = bcemo("run", CRASHWORTHINESS, typed="1\nq\n")
    resumed = bcemo("resume", re.search(r"resume (\w+)", left.stderr)[1], typed="q\n")
    assert re.search(r"Question 2.*?(?=Your answer)", left.stdout, re.DOTALL)[0] in resumed.stdout


def test_declined_limit_on_a_table_costs_no_question(server, tmp_path):
    (path := tmp_path / "rows.json").write_text(json.dumps(table([[i, -i] for i in range(9)])))
    shown = bcemo("run", path, "--server", server.address, typed="f1 <= -5\nn\n1\nf\n").stdout
    assert shown.count("Question 1 of") == 2
    assert "From 1 answer" in shown
