"""Links, guests and owners."""

import os
import subprocess
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from bcemo_client import Problem, connect
from tests.http_api import Http
from tests.page.browser import at_question, cut, press
from tests.support import BIN, Server, table

ROWS = Problem(table([[i, (20 - i) ** 2] for i in range(20)]))


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    flags = ["--public-url", "https://decide.example"]
    with Server(tmp_path_factory.mktemp("shared"), *flags, http=True, BCEMO_TOKEN="t") as server:
        yield server


@pytest.fixture
def run(shared):
    with connect(shared.address, token="t") as client:
        yield client.create_run(ROWS, display_name="Shared")


@pytest.fixture
def owner(shared, run, visit):
    at_question(page := visit(f"{shared.page}#run={run.id}&token=t"), 1)
    return page


def guests_link(shared, run):
    return f"{shared.page}#{urlsplit(run.link()).fragment}"


def test_shared_link_opens_one_run_until_it_is_withdrawn(shared, run, visit):
    owner = visit(shared.page)
    owner.get_by_label("Token").fill("wrong ✓")
    press(owner, "Sign in")
    expect(owner.get_by_role("heading", level=1)).to_contain_text("does not work")
    owner.get_by_label("Token").fill("t")
    press(owner, "Sign in")
    owner.get_by_role("link", name="Shared").first.click()
    press(owner, "Share")
    press(owner, "Create a link")
    link = urlsplit(owner.get_by_label("Copy it now").input_value())
    assert (link.netloc, link.path, link.query) == ("decide.example", "/", "")

    at_question(guest := visit(f"{shared.page}#{link.fragment}"), 1)
    assert guest.url == f"{shared.page}#run={run.id}"
    expect(guest.get_by_role("button", name="Share")).to_have_count(0)
    guest.get_by_role("link", name="bcemo").click()
    guest.reload()
    at_question(guest, 1)
    press(owner, "Withdraw")
    expect(owner.get_by_role("button", name="Withdraw")).to_have_count(0)
    guest.keyboard.press("1")
    expect(guest.get_by_role("heading", level=1)).to_contain_text("does not work")
    expect(guest.locator(".lasting")).to_contain_text("did not confirm your answer")
    assert Http(shared, "t").call("ListPreferences", runId=run.id) == {}


def test_command_prints_a_link_for_someone_else(shared, run):
    command = [BIN / "bcemo", "tokens", "link", run.id, "--name", "Cy", "--server", shared.address]
    link = subprocess.check_output(command, text=True, env=os.environ | {"BCEMO_TOKEN": "t"})
    page, _, secret = link.strip().partition("&token=")
    assert page == f"https://decide.example/#run={run.id}"
    assert Http(shared, secret).call("GetAccess")["role"] == "ROLE_DECISION_MAKER"
    assert run.tokens()[0].display_name == "Cy"


def test_links_have_names_and_ends_and_are_withdrawn_singly(run, owner):
    owner.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(owner, "Share")
    expect(owner.get_by_role("dialog")).to_contain_text("take back any answer, set limits, and fin")
    links = owner.get_by_role("dialog").get_by_role("listitem")
    for name, lifetime in (("Ada", "30 days"), ("Bo", "1 day")):
        owner.get_by_label("Who is it for?").fill(name)
        owner.get_by_label("Works for").select_option(label=lifetime)
        press(owner, "Create a link")
        expect(links.first).to_contain_text(f"{name}Until")
    address = links.first.get_by_label("Copy it now").input_value()
    links.filter(has_text="Ada").get_by_role("button", name="Withdraw").click()
    expect(links).to_have_count(1)
    press(owner, "Copy")
    expect(owner.locator(".toast")).to_have_text("The link is copied.")
    assert owner.evaluate("navigator.clipboard.readText()") == address
    ada, bo = run.tokens()
    assert (ada.display_name, ada.revoked, bo.revoked) == ("Ada", True, False)
    assert timedelta(hours=23) < bo.expire_time - datetime.now(UTC) < timedelta(days=1)


def test_withdrawal_that_is_left_behind_is_reported(run, owner):
    run.link()
    cut(owner, "RevokeRunToken")
    press(owner, "Share")
    press(owner, "Withdraw")
    press(owner, "Close")
    expect(owner.locator(".lasting")).to_contain_text("did not confirm withdrawing the link")


def test_token_that_has_stopped_working_is_replaced_by_signing_in(owner):
    owner.evaluate("sessionStorage.setItem('bcemo-token', 'old')")
    owner.get_by_role("link", name="All runs").click()
    owner.get_by_label("Token").fill("t")
    press(owner, "Sign in")
    expect(owner.get_by_role("link", name="Shared").first).to_be_visible()


def test_owner_who_opens_their_own_link_stays_the_owner(shared, run, owner):
    owner.goto(guests_link(shared, run))
    expect(owner.locator(".toast")).to_contain_text("you stay signed in as its owner")
    expect(owner.get_by_role("button", name="Share")).to_be_visible()


def test_guest_who_signs_out_is_the_owner_of_the_other_tab_again(shared, run, owner, visit):
    expect((guest := visit(guests_link(shared, run))).get_by_text("Guest")).to_be_visible()
    press(guest, "Sign out")
    expect(guest.get_by_role("button", name="Share")).to_be_visible()
    press(guest, "Sign out")
    for page in (guest, owner):
        expect(page.get_by_label("Token")).to_be_visible()


def test_run_opens_in_a_new_tab_without_a_token(owner):
    owner.get_by_role("link", name="All runs").click()
    with owner.context.expect_page() as opened:
        owner.get_by_role("link", name="Shared").first.click(modifiers=["Control"])
    at_question(opened.value, 1)
    opened.value.close()


def test_server_without_tokens_says_what_sharing_means(client, visit):
    press(page := visit(link := client.create_run(ROWS).link()), "Share")
    expect(page.get_by_role("dialog")).to_contain_text("open, change and delete all its runs")
    expect(page.get_by_label("This run's address")).to_have_value(link)
