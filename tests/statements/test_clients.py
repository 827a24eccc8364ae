"""The Python clients and the command."""

import asyncio
import csv
import math
import re

import numpy as np
import pytest

import bcemo_client
from bcemo_client import (
    InvalidInputError,
    Limit,
    Settings,
    SimulatedDecisionMaker,
    confusion,
    inattention,
    load_problem,
    load_table,
)
from tests.cli.commands import bcemo
from tests.support import ROOT

OFFICES = load_problem(ROOT / "examples" / "offices.toml")
# Invented. Alder dominates Juniper, which is still the third best.
SUPPLIERS = """name,price (EUR),days,defects
Alder,102000,21,1.2
Birch,88000,35,2.5
Cedar,121000,10,0.6
Fir,79000,49,3.9
Juniper,103000,22,1.2
Kauri,105000,40,0.8
"""
WEIGHTS = "price=3,days=3,defects=3"


@pytest.fixture
def sheet(tmp_path):
    (path := tmp_path / "suppliers.csv").write_text(SUPPLIERS)
    return path


@pytest.fixture
def command(server):
    return lambda *words, typed="": bcemo(*words, "--server", server.address, typed=typed)


def solved(command, sheet, *more, columns="price,days,defects", weights=WEIGHTS):
    options = "--minimize", columns, "--label", "name", "--simulate", weights, "--seed", 1
    output = command("run", sheet, *options, *more).stdout
    return re.findall(r"Run (\w+),", output)[0], output


def test_command_shows_a_shortlist_and_exports_scores(command, sheet, tmp_path):
    _, output = solved(command, sheet, "--shortlist", 3, "--output", tmp_path / "out.csv")
    assert re.search(r"Your best 3(?s:.*)3 +Juniper \(row 6\) +\d\d\.\d ", output)
    assert "Settled. If your true favourite" in output
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[0]["score"], rows[2]["label"], rows[-1]["score"]) == ("100.0", "Juniper", "0.0")


def test_command_scores_and_observes_the_rows_of_another_table(command, sheet, tmp_path):
    run_id, _ = solved(command, sheet)
    other = tmp_path / "offers.csv"
    other.write_text("defects,name,days,price\n3,Poor,45,120000\n1,Good,15,90000\n,Gap,1,1\n")
    output = command("score", run_id, other, "--label", "name").stdout
    assert re.search(r"missing value: Gap(?s:.*)1 +Good \(row 3\) +100\.0 +9\d%", output)
    observe = "observe", run_id, other, "--label", "name", "--chosen"
    assert 'did you mean "Good"' in command(*observe, "Goood").stderr
    assert "The recommendation stays" in command(*observe, "good").stdout
    assert "2 was chosen elsewhere" in command("show", run_id).stdout
    other.write_text("defects,days,price (USD)\n1,2,3\n")
    assert "in USD, but the run has it in EUR" in command("score", run_id, other).stderr
    other.write_text("defects,days,price\n1,2,€3\n", "utf-8")
    assert "100.0" in command("score", run_id, other).stdout


def test_answers_from_before_a_criterion_was_added_are_shown_and_exported(command, sheet, tmp_path):
    earlier, _ = solved(command, sheet, columns="price,days", weights="price=1,days=1")
    run_id, _ = solved(command, sheet, "--answers-from", earlier, "--output", tmp_path / "o.csv")
    shown = command("show", run_id).stdout
    assert f"from run {earlier}" in shown
    assert "nan" not in (shown + (tmp_path / "o-answers.csv").read_text()).lower()


def test_command_leaves_skips_uncounted_and_says_when_nothing_is_left(command, sheet):
    options = "--minimize", "price,days,defects", "--seed", 1
    output = command("run", sheet, *options, typed="s\n1\nf\n").stdout
    assert "From 1 answer and" in output
    run_id = re.findall(r"Run (\w+),", output)[0]
    output = command("resume", run_id, "--questions", 20, typed="1\n" * 20).stdout
    assert "Question 3 of at most 22" in output
    assert "nothing more to ask about these rows" in output


def test_statement_returns_its_effect_and_clashing_limits_are_named(client):
    run = client.create_run(OFFICES, Settings(seed=1))
    wanted = [solution for solution in run.population() if not solution.front][-1]
    assert run.volunteer.aspire(wanted.objectives).effect == "changed"
    assert "already" in run.volunteer.aspire(wanted.objectives).explanation
    assert (run.best().id, run.best().score) == (wanted.id, 100)
    info = run.update(limits={"rent": Limit(upper=14_000), "commute": Limit(upper=18)})
    assert info.obstacle() == (
        "no row meets all of these limits: rent at most 14,000 EUR/month; commute at most 18 min"
    )


def test_asyncio_client_observes_and_scores(server, sheet):
    options = [{"days": 9, "price": 1e5}, {"price": 9e4, "days": 40}]

    async def use():
        async with bcemo_client.aio.connect(server.address) as client:
            run = await client.create_run(load_table(sheet, minimize=["price", "days"]))
            await run.volunteer.observe(options, 0)
            with pytest.raises(InvalidInputError, match="price, days"):
                await run.score_options([{"price": 1}])
            return await run.score_options(options), await run.preferences()

    (quick, cheap), [recorded] = asyncio.run(use())
    assert quick.chance > cheap.chance
    assert (recorded.kind, recorded.options, recorded.chosen) == ("observed", options, 0)


def test_simulated_decision_maker_judges_plain_vectors():
    points = np.array([[1.0, 4], [2, 1], [3, 3], [1, 2]])
    person = SimulatedDecisionMaker(lambda z: -z.sum())
    assert person.choose(points) == 1
    assert person.compare(points) == ([(1, 0), (0, 2), (3, 0), (1, 2), (3, 2)], [(1, 3)])


@pytest.mark.parametrize(
    ("noise", "chance"), [(inattention(0.3), 0.3), (confusion(0.3), 0.3 / math.sqrt(2))]
)
def test_noise_on_plain_vectors_is_the_papers(noise, chance):
    person = SimulatedDecisionMaker(sum, noise, seed=1)
    slips = [person.choose([(1, 1), (1, 0)]) for _ in range(4000)]
    assert np.mean(slips) == pytest.approx(chance, abs=0.02)
