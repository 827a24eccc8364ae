"""The page of a run that workers evaluate."""

import csv
import shlex

import pytest
from playwright.sync_api import expect
from python_calamine import load_workbook

from bcemo_client import Failure, Problem, Settings, Worker, connect
from tests.cli.commands import bcemo
from tests.external import OBJECTIVES, SHORT, external, let_pass
from tests.page.browser import at_question, panel, press
from tests.simulators import simulate
from tests.support import Server

SETTINGS = Settings(
    **SHORT | {"population_size": 14, "initial_generations": 0, "max_evaluations": 40}
)
MARKUP = '<img src=x onerror="console.log(1)">'


def with_model(design):
    return simulate(design) | {"model": f"/models/{design['x']}"}


def test_each_state_has_its_own_words_and_way_on(client, server, visit):
    run = client.create_run(Problem(external()), SETTINGS)
    now = panel(page := visit(run.link()), "Now")
    expect(now).to_contain_text("No worker is running")
    words = shlex.split(now.locator(".command").inner_text())
    assert words[:3] == ["bcemo", "worker", run.id]
    assert '"id": "c1"' in bcemo("lease", *words[2:5], "--days", "0.01").stdout
    expect(now).to_contain_text("0 done0 failed1 running")
    run.report({one.id: with_model(one.variables) for one in run.lease(2)})
    let_pass(server, run.id, 300)
    expect(now).to_contain_text("taking longer than usual")
    expect(now).to_contain_text("The last result came 5 minutes ago")
    expect(now.locator(".curve")).to_have_count(2)
    let_pass(server, run.id, 600)
    expect(now).to_contain_text("A worker has stopped answering")
    run.report({one.id: Failure(MARKUP) for one in run.lease(10)})
    expect(now).to_contain_text("Paused: 10 designs in a row failed")
    expect(now).to_contain_text(f"The latest failure: {MARKUP}")
    press(page, "Retry 10 failed designs")
    expect(now).to_contain_text("2 done0 failed0 running")
    run.use(Worker(with_model))
    run.next_query()
    at_question(page, 1)
    expect(panel(page, "Evaluations")).to_contain_text("14 done")
    press(page, "All evaluations")
    expect(page.locator("table.evaluations tbody tr")).to_have_count(24)
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_text("Download CSV").click()
    ids = [one.id for one in run.evaluations()]
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert [row["id"] for row in csv.DictReader(file)] == ids
    with page.expect_download() as download:
        press(page, "Download workbook")
    with download.value.path().open("rb") as file:
        sheet = load_workbook(file).get_sheet_by_name("Evaluations", load_merged_cells=False)
    assert [cells[0] for cells in sheet.to_python()[1:]] == ids


@pytest.mark.parametrize("ending", ["Take the best so far", "Spend the rest"])
def test_question_mentions_failures_and_finishing_is_a_choice(client, visit, ending):
    run = client.create_run(Problem(external()), SETTINGS)
    leased = enumerate(run.lease(14))
    run.report({one.id: Failure("!") if i % 2 else with_model(one.variables) for i, one in leased})
    at_question(page := visit(run.link()), 1)
    expect(now := panel(page, "Now")).to_contain_text("7 of 14 evaluations have failed")
    press(page, "Finish now")
    page.get_by_label(ending).check()
    press(page, "Finish")
    if ending == "Spend the rest":
        expect(now).to_contain_text("7 done7 failed0 running")
        assert run.work(Worker(with_model)).evaluation_count > 14
    expect(now).to_contain_text("Your recommendation")
    expect(now).to_contain_text(run.best().attributes["model"])
    assert (run.refresh().evaluation_count == 14) == (ending == "Take the best so far")


def test_guest_is_told_of_a_pause_without_commands_or_reasons(visit, tmp_path):
    with (
        Server(tmp_path, http=True, BCEMO_TOKEN="secret") as server,
        connect(server.address, token="secret") as client,
    ):
        run = client.create_run(Problem(external()), SETTINGS)
        now = panel(page := visit(run.link()), "Now")
        expect(now).to_contain_text("The run's owner can see to this")
        expect(now).not_to_contain_text("bcemo worker")
        run.report({one.id: Failure("/home/ada") for one in run.lease(10)})
        expect(now).to_contain_text("Paused")
        press(page, "All evaluations")
        expect(page.locator("td.failed")).to_have_count(10)
        for hidden in ("/home/ada", "Retry"):
            expect(page.locator("body")).not_to_contain_text(hidden)
        page.close()


def test_predicted_and_noisy_figures_are_marked_as_estimates(client, visit):
    problem = external(objectives=[OBJECTIVES[0] | {"noisy": True}, OBJECTIVES[1]])
    run = client.create_run(Problem(problem), Settings(seed=1, max_evaluations=24))
    run.use(Worker(simulate))
    run.next_query()
    at_question(page := visit(run.link()), 1)
    expect(page.locator("main")).to_contain_text("Estimated: not yet evaluated")
    best = run.finish()
    expect(page.locator("main")).to_contain_text(best.estimate_note)
    expect(page.locator("main")).not_to_contain_text("not yet evaluated")
