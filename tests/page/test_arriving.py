"""The ways to the page, and back to it."""

import os
import signal
import subprocess

from playwright.sync_api import expect

from bcemo_client import Problem, Settings, connect
from tests.page.browser import at_question, panel, press
from tests.support import BIN, QUICK, ROOT, TRADE_OFF, Server, eventually, table

ROWS = Problem(table([[i, (20 - i) ** 2] for i in range(20)]))


def test_runs_are_started_from_examples_and_files_and_deleted(client, server, visit):
    page = visit(server.page)
    for i in range(4):
        page.locator(".examples button").nth(i).click()
        at_question(page, 1)
        page.get_by_role("link", name="All runs").click()

    def upload(name, text):
        file = {"name": name, "mimeType": "text/plain", "buffer": text.encode("cp1252")}
        page.get_by_label("Open a problem file").set_input_files(file)

    upload("bad.toml", '[benchmark]\nnme = "zdt1"')
    expect(page.get_by_role("alert")).to_contain_text("bad.toml: problem.benchmark: unknown key")
    upload("bad.toml", '[benchmark]\nname = "zdt99"')
    expect(page.get_by_role("alert")).to_contain_text("zdt99")
    upload("good.toml", 'Display-Name = "Café"\n[benchmark]\nname = "zdt1"')
    at_question(page, 1)
    expect(page.get_by_role("heading", level=1)).to_have_text("Café")
    page.go_back()
    press(page, "Delete Café")
    press(page, "Delete")
    expect(page.get_by_role("link", name="Café")).to_have_count(0)
    assert "Café" not in [run.info.display_name for run in client.list_runs()]


def test_answer_given_while_the_server_is_down_counts_once(tmp_path, visit):
    with Server(tmp_path, http=True) as server, connect(server.address) as client:
        run = client.create_run(Problem(TRADE_OFF), Settings(**QUICK))
        at_question(page := visit(run.link()), 1)
        server.kill()
        page.keyboard.press("1")
        expect(banner := page.get_by_text("The server is away")).to_be_visible()
        page.keyboard.press("2")
        server.start()
        at_question(page, 2)
        expect(banner).to_be_hidden()
        [answer] = run.preferences()
        assert answer.summary() == "1 is best"
        run.next_query().skip()
        at_question(page, 3)


def test_command_opens_the_page_and_exports_what_is_decided_there(tmp_path, visit):
    (opener := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    opener.chmod(0o700)
    command = [BIN / "bcemo", "run", ROOT / "examples" / "vans.csv", "--web"]
    command += ["--minimize", "Price (EUR)", "--maximize", "Range (km)", "--label", "Van"]
    command += ["--output", output := tmp_path / "result.csv"]
    environment = os.environ | {"BROWSER": str(opener)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            link = next(line for line in process.stdout if line.startswith("Open ")).split()[1]
            eventually(lambda: (opened := tmp_path / "opened").exists() and opened.read_text())
            ticket = (tmp_path / "opened").read_text().strip()
            assert link.partition("token=")[2] not in ticket
            at_question(page := visit(ticket), 1)
            assert page.request.get(ticket).status == 410
            page.keyboard.press("1")
            at_question(page, 2)
            press(page, "Finish now")
            press(page, "Finish")
            expect(panel(page, "Now")).to_contain_text("Your recommendation")
            printed = next(line for line in process.stdout if line.startswith("Recommended"))
            name = panel(page, "Now").locator(".name").first.inner_text()
            assert name in printed
            assert name in output.read_text().splitlines()[1]
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0


def test_link_that_a_plain_server_prints_opens_its_runs(tmp_path, visit):
    with Server(tmp_path, http=True, local_token=True) as server:
        with connect(server.address) as client:
            client.create_run(ROWS, display_name="Mine")
        (page := visit(server.page)).get_by_role("link", name="Mine").click()
        press(page, "Share")
        expect(page.get_by_role("dialog")).to_contain_text("works only on this computer")
        expect(page.get_by_role("button", name="Create a link")).to_be_visible()
        expect(visit(server.page.partition("#")[0]).get_by_label("Token")).to_be_visible()


def test_page_of_a_private_server_says_when_that_has_ended(tmp_path, visit):
    with connect(database=f"sqlite:///{tmp_path}/runs.db", page=True) as client:
        run = client.create_run(ROWS)
        at_question(page := visit(run.link()), 1)
        press(page, "Share")
        expect(page.get_by_role("dialog")).to_contain_text("nobody else can reach")
    expect(page.get_by_role("main")).to_contain_text(f"bcemo resume {run.id} --web")
    expect(page.get_by_role("button", name="Choose")).to_have_count(0)
    expect(page.get_by_text("keeps trying")).to_have_count(0)
