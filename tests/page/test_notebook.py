"""A real Jupyter kernel's outputs, in a page of another site, as a notebook shows them."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import pytest
from jupyter_client.manager import start_new_kernel
from playwright.sync_api import expect

from bcemo_client import Problem, connect
from tests.http_api import Http
from tests.page.browser import panel
from tests.support import Server, table

ROWS = table([[i, 9 - i] for i in range(10)])
START = f"""
import asyncio, bcemo_client
from bcemo_client import Problem, aio

asyncio.get_running_loop()
client = bcemo_client.connect(page=True)
run = client.create_run(Problem({ROWS}), display_name="<img src=x>")
run
"""
AWAITING = """
client.close()
async with aio.connect() as other:
    found = await (await other.get_run(run.id)).recommendation()
found
"""


@pytest.fixture
def cell():
    """Runs code, and gives its value as HTML or else as text."""
    # On a thread, since Playwright has an event loop running on this one.
    with ThreadPoolExecutor(1) as thread:
        manager, kernel = thread.submit(start_new_kernel).result()

        def run(code):
            outputs = []
            options = {"output_hook": outputs.append, "timeout": 120}
            reply = thread.submit(kernel.execute_interactive, code, **options).result()
            assert reply["content"]["status"] == "ok", reply["content"]
            [data] = [one["content"]["data"] for one in outputs if "data" in one["content"]]
            return data.get("text/html", data["text/plain"])

        yield run
        thread.submit(kernel.stop_channels).result()
        thread.submit(manager.shutdown_kernel).result()


@contextmanager
def notebook(markup):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{markup}".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://localhost:{site.server_port}/"
        site.shutdown()


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("guarded"), http=True, BCEMO_TOKEN="owner") as server:
        yield server


def answer(frame):
    expect(panel(frame, "Now")).to_contain_text("Question 1 of")
    panel(frame, "Now").get_by_role("button", name="Choose").first.click()
    expect(panel(frame, "Now")).to_contain_text("Question 2 of")


def test_person_answers_in_a_notebook_and_its_saved_copy_opens_nothing(cell, visit):
    with notebook(cell(START) + cell("run.page()")) as address:
        page = visit(address)
        expect(page.get_by_role("cell", name="<img src=x>")).to_be_visible()
        answer(frame := page.frame_locator("iframe"))
        page.reload()
        expect(panel(frame, "Now")).to_contain_text("Question 2 of")
        elsewhere = visit(address).frame_locator("iframe")
        expect(elsewhere.get_by_role("heading")).to_have_text("This view has ended")
    assert cell("run.refresh().answer_count") == "1"
    assert "<td>recommended</td>" in cell(AWAITING)


def test_participant_gets_a_frame_of_their_own(guarded, visit):
    with connect(guarded.address, token="owner") as client:
        run = client.create_run(Problem(ROWS), participants=["finance", "design"])
        with notebook(run.participant("design").page()._repr_html_()) as address:
            answer(visit(address).frame_locator("iframe"))
        assert run.group.overview().to_dataframe()["answers"].to_dict() == {
            "finance": 0,
            "design": 1,
        }


def test_frame_never_acts_with_the_token_of_its_tab(guarded, visit):
    with connect(guarded.address, token="owner") as client:
        run = client.create_run(Problem(ROWS))
    page = visit(f"{guarded.page}#run={run.id}&token=owner")
    expect(panel(page, "Now")).to_contain_text("Question 1 of")
    page.goto(f"{guarded.page}?frame#run={run.id}")
    expect(page.get_by_role("heading")).to_have_text("This view has ended")


def test_only_the_frames_address_of_a_server_with_tokens_may_be_framed_by_any_site(guarded, server):
    def is_guarded(server, path):
        with Http(server).open("GET", path) as reply:
            return "frame-ancestors 'self'" in reply.headers["content-security-policy"]

    assert not is_guarded(guarded, "/?frame")
    assert all(is_guarded(guarded, path) for path in ("/", "/?frame=1", "/?%66rame", "/?a&frame"))
    assert is_guarded(server, "/?frame")


def test_ticket_does_nothing_but_become_a_token_once(guarded):
    with connect(guarded.address, token="owner") as client:
        run = client.create_run(Problem(ROWS))
        [secret] = parse_qs(urlsplit((shown := run.page()).address).fragment)["ticket"]
        assert secret not in repr(shown)
        [listed] = run.tokens()
        assert (listed.expire_time - listed.create_time).total_seconds() == 120
        ticket = Http(guarded, secret)
        assert ticket.outcome("GetRun", runId=run.id)[1] == "ROLE_FORBIDS"
        person = Http(guarded, ticket.call("RedeemTicket")["secret"])
        assert ticket.outcome("RedeemTicket")[1] == "BAD_TOKEN"
        assert person.call("GetAccess")["role"] == "ROLE_DECISION_MAKER"
        assert person.outcome("RedeemTicket")[1] == "ROLE_FORBIDS"
        assert Http(guarded, "owner").outcome("RedeemTicket")[1] == "NOT_A_TICKET"
        run.revoke_token(listed.id)
        assert person.outcome("GetRun", runId=run.id)[1] == "TOKEN_REVOKED"
