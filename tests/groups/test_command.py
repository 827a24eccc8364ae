"""A committee in the terminal."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from bcemo_client import Problem, Settings, Worker
from tests.cli.commands import Terminal, bcemo
from tests.external import external
from tests.groups.committees import BOTH, LEFT, OPERATOR, ROWS, pair, play
from tests.simulators import simulate

SIMULATED = "--simulate-as", "left", "f1=1", "--simulate-as", "right", "f2=1"


@pytest.fixture
def command(guarded, monkeypatch):
    """Gives what it prints, on one line, once it has ended with `status`."""

    def run(*arguments, token=OPERATOR, typed="", status=0):
        monkeypatch.setenv("BCEMO_TOKEN", token)
        result = bcemo(*arguments, "--server", guarded.address, typed=typed)
        assert result.returncode == status, result
        return " ".join(f"{result.stderr} {result.stdout}".split())

    return run


@pytest.fixture
def sheet(tmp_path):
    lines = (f"Site {number},{a},{b}\n" for number, (a, b) in enumerate(ROWS, 1))
    (path := tmp_path / "sites.csv").write_text("site,f1,f2\n" + "".join(lines))
    return path, "--minimize", "f1,f2", "--label", "site", "--seed", 1


def test_simulated_group_under_each_rule(command, sheet):
    assert "The group's choice: Site 2" in command("run", *sheet, *SIMULATED)
    assert "The group's choice: Site 3" in command("run", *sheet, *SIMULATED, "--rule", "fairest")
    everyone = "--participants", "left,right=9", "--simulate", "f2=1", *SIMULATED[:3]
    assert "The group's choice: Site 5" in command("run", *sheet, *everyone)


def test_participant_answers_with_the_token_of_their_link(command, sheet, owner):
    started = command("run", *sheet, "--participants", "left, right", *SIMULATED[3:])
    [(run_id, token)] = re.findall(r"left: \S+run=(\w+)&token=(\S+)", started)
    assert "left is missing from the result" in started
    assert "hidden until you have finished" in command("show", run_id, token=token)
    command("resume", run_id, "--limit", "f2 <= 70")
    answered = command("resume", run_id, token=token, typed="1\nf1 <= 20\nf\n")
    assert "Your own favourite: Site 2" in answered
    assert "The group's choice so far: Site 2" in answered
    assert "right" not in answered
    assert "only the run's owner" in command("group", "close", run_id, token=token, status=1)

    # Neither has taken over the other's limit by setting their own.
    assert "Limit set by left: f1 at most 20" in command("resume", run_id, "--limit", "f2 any")
    assert list(owner.get_run(run_id).info.limits) == ["f1"]
    assert "has no limit" in command("group", "lift", run_id, "left", "f2", status=2)
    assert "Limit" not in command("group", "lift", run_id, "left", "F1")


def test_owner_manages_the_group(command, owner):
    run = play(pair(owner), BOTH)
    assert "2 of 4 have finished" in command("group", "add", run.id, "[red]x=2", "y")
    assert "Yard y weight 0" in command(
        "group", "change", run.id, "y", "--name", "Yard", "--weight", 0
    ).replace("Has not started ", "")
    command("group", "remove", run.id, "y", typed="n\n", status=1)
    assert "[red]x is missing" in command("group", "remove", run.id, "y", typed="y\n")
    assert "In the lead: row 3" in command("group", "set", run.id, "--rule", "fairest")
    assert "The group's choice: row 3" in command("group", "close", run.id)
    assert "closed" not in command("group", "reopen", run.id)
    assert len(set(re.findall(r"token=(\S+)", command("group", "links", run.id)))) == 3
    assert "Answer p1" in command("show", run.id, "--as", "left")


def test_joining_in_the_terminal(command, owner):
    run = pair(owner, ["left"])
    invitation = command("group", "invite", run.id).rpartition("token=")[2]
    token = command("group", "join", run.id, "--name", "Visitor", token=invitation).split()[-1]
    assert "Participant: Visitor" in command("resume", run.id, "--simulate", "f2=1", token=token)
    assert run.best().row_number == 5


def test_mistakes_name_their_cause_and_leave_no_run(command, sheet, owner):
    run, count = pair(owner), len(list(owner.list_runs()))
    for arguments, cause in (
        (("run", *sheet, "--participants", "a,a"), "name each participant once"),
        (("run", *sheet, "--participants", "a=much"), 'cannot use "a=much"'),
        (("run", *sheet, "--participants", "a", *SIMULATED), 'no participant "left"'),
        (("run", *sheet, "--simulate-as", "a", "f3=1"), 'no objective "f3"'),
        (("run", *sheet, "--rule", "fairest"), "needs --participants"),
        (("resume", run.id, "--simulate", "f1=1"), "name one with --as"),
        (("tokens", "link", run.id), "name one with --as"),
    ):
        assert cause in command(*arguments, status=2)
    assert len(list(owner.list_runs())) == count


def test_watching_shows_answers_as_they_come(guarded, owner, monkeypatch):
    run = pair(owner)
    monkeypatch.setenv("BCEMO_TOKEN", OPERATOR)
    with Terminal("group", "watch", run.id, "--server", guarded.address) as terminal:
        terminal.expect("0 of 2 have finished")
        play(run, {"left": LEFT})
        terminal.expect("1 of 2 has finished")
        play(run, BOTH)
        terminal.expect("The group's choice: row 2")


def test_participant_waits_for_a_simulator_that_the_owner_runs(command, owner):
    settings = Settings(seed=1, max_evaluations=60, strategy="evolution")
    run = owner.create_run(Problem(external()), settings, participants=["a"])
    token = command("tokens", "issue", run.id, "--role", "decision-maker", "--as", "a").split()[-1]
    with ThreadPoolExecutor() as pool:
        pool.submit(owner.get_run(run.id).work, Worker(simulate))
        try:
            assert "Your own favourite" in command("resume", run.id, token=token, typed="1\nf\n")
            assert not run.group.wait().group.closed
        finally:
            run.delete()  # This ends the worker, whatever has happened.
