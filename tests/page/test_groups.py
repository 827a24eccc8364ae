"""Several people decide together, each in a browser profile of their own."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from bcemo_client import Limit, Participant, Problem, Settings, Worker, connect, load_problem
from tests.page.browser import at_question, cut, panel, press, violations
from tests.support import KINDS, QUICK, ROOT, Server, real

OFFICES = load_problem(ROOT / "examples" / "offices.toml")
HOSTILE = "<img src=x onerror=alert(1)> \u202e" + "W" * 60
SIMULATOR = {
    "variables": [real("x")],
    "objectives": [{"name": name, "direction": "min"} for name in "ab"],
}
SCREENS = pytest.mark.parametrize("is_phone", [False, True], ids=["desktop", "phone"])


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("groups"), http=True, BCEMO_TOKEN="t") as server:
        yield server
    assert not [entry for entry in server.log() if entry["level"] != "info"]


@pytest.fixture(scope="module")
def owners(shared):
    with connect(shared.address, token="t") as client:
        yield client


@pytest.fixture
def as_owner(shared, visit):
    return lambda run, **more: visit(f"{shared.page}#run={run.id}&token=t", **more)


def check(page, name, within="html"):
    """The screen breaks no rule of axe-core, and needs no scrolling to the side."""
    assert not violations(page, within), name
    widest = page.locator(within).evaluate("shown => shown.scrollWidth")
    assert widest <= page.viewport_size["width"], name


def answer(member, cost, count):
    for _ in range(count):
        if query := member.next_query():
            query.choose(min(query.solutions, key=lambda solution: cost(solution.objectives)))
    return member


def thrifty(office):
    return office["rent"]


def near(office):
    return office["commute"]


def choose(page, *numbers):
    for number in numbers:
        at_question(page, number)
        panel(page, "Now").get_by_role("button", name="Choose").first.click()


def finish(page):
    page.get_by_role("button", name="Finish now").click()
    press(page, "Finish")


def row_of(page, name):
    return panel(page, "Participants").get_by_role("listitem").filter(has_text=name)


def run_of(page, client):
    return client.get_run(page.url.partition("run=")[2])


@SCREENS
def test_committee_decides_from_the_start_screen_to_the_report(shared, owners, visit, is_phone):
    owner = visit(f"{shared.page}#token=t", phone=is_phone)
    owner.get_by_label("People I name").check()
    owner.get_by_label("Names, one on each line").fill("Finance\nDesign\nFinance")
    owner.get_by_label("Fairest").check()
    owner.get_by_role("button", name="Choose an office").click()
    expect(owner.locator(".trouble")).to_contain_text("“Finance” is listed twice")
    owner.get_by_label("Names, one on each line").fill("Finance, Design, Legal")
    check(owner, "start")
    owner.get_by_role("button", name="Choose an office").click()
    links = [owner.get_by_label(n, exact=True).input_value() for n in ("Finance", "Design")]
    check(owner, "links", "dialog")
    owner.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(owner, "Copy the link for Design")
    expect(owner.locator(".toast")).to_have_text("The link is copied.")
    assert owner.evaluate("navigator.clipboard.readText()") == links[1]
    press(owner, "Close")
    run = run_of(owner, owners)
    assert run.info.settings.group_rule == "fairest"
    expect(panel(owner, "Now")).to_contain_text("Waiting for answers")
    check(owner, "waiting")

    finance, design = (visit(link, phone=is_phone, person=str(i)) for i, link in enumerate(links))
    expect(design.locator(".legend")).to_contain_text("The most balanced")
    choose(design, 1)
    expect(design.locator(".legend")).to_contain_text("Your favourite")
    choose(finance, 1, 2)
    at_question(finance, 3)
    finance.get_by_role("button", name="Undo").click()
    at_question(finance, 2)
    at_question(design, 2)
    expect(panel(design, "Your answers").get_by_role("listitem")).to_have_count(1)
    expect(row_of(owner, "Design")).to_contain_text("Has given 1 answer so far")
    for hidden in ("Design", "Legal", "group's choice so far"):
        expect(finance.locator("main")).not_to_contain_text(hidden)
    check(finance, "question")

    finish(finance)
    chosen = panel(finance, "Now").locator("thead .marked .name")
    expect(panel(finance, "Now")).to_contain_text("The group's choice so far")
    expect(chosen).to_have_text(run.best().label)
    expect(panel(finance, "Your own favourite")).to_be_visible()
    expect(panel(finance, "How settled")).to_contain_text("the first in your ranking")
    expect(finance.locator("main")).not_to_contain_text("Design")
    check(finance, "finished")
    choose(design, 2)
    expect(panel(finance, "Now")).to_contain_text("From 3 answers by 2 of 3 participants")

    expect(panel(owner, "Turnout")).to_contain_text("1 of 3 has finished. Legal is missing")
    press(owner, "Close the run")
    check(owner, "closing", "dialog")
    owner.get_by_role("dialog").get_by_role("button", name="Close the run").click()
    for page in (owner, finance, design):
        expect(page.get_by_role("heading", name="The group's choice", exact=True)).to_be_visible()
        expect(panel(page, "Now").locator("thead .marked .name")).to_have_text(run.best().label)
    expect(design.get_by_role("button", name="I prefer")).to_have_count(0)
    check(design, "closed")
    for page, has_others in ((owner, True), (finance, False)):
        press(page, "Report")
        with page.expect_download() as saved:
            press(page, "Download the report")
        report = Path(saved.value.path()).read_text()
        assert ("Finance" in report, "Legal" in report) == (True, has_others)
    press(owner, "Reopen the run")
    at_question(design, 3)
    owner.get_by_role("link", name="All runs").click()
    expect(owner.locator(".runs li").first).to_contain_text("1 of 3 has finished.Group of 3Open")
    check(owner, "list")


@SCREENS
def test_owner_sees_who_loses_what_and_changes_the_terms(owners, as_owner, is_phone):
    people = ["Finance", "Purchasing", "Design", Participant("x", HOSTILE), "Legal"]
    run = owners.create_run(OFFICES, Settings(seed=1, max_queries=6), participants=people)
    for name, cost in (("Finance", thrifty), ("Purchasing", thrifty), ("Design", near)):
        answer(run.participant(name), cost, 6)
    limits = {"space": Limit(lower=400), "energy": Limit(lower=60, upper=200)}
    hostile = answer(run.participant("x"), thrifty, 2)
    hostile.update(limits=limits)
    page, found = as_owner(run, phone=is_phone), run.group.overview()
    page.emulate_media(color_scheme="dark" if is_phone else "light")
    for one in found.participants.values():
        shown = row_of(page, one.participant.display_name[:10])
        expect(shown).to_contain_text(one.wording.status)
        expect(shown).to_contain_text("Missing" if one.missing else one.wording.loss)
        expect(shown).to_contain_text("" if one.missing else f"Favours {one.favourite.label}")
    expect(panel(page, "What matters to whom")).to_contain_text(
        "commute matters much more to Design"
    )
    expect(panel(page, "Limits that bind")).to_contain_text(
        "Set by <img src=x onerror=alert(1)> WWW"
    )
    assert "\u202e" not in page.locator("main").inner_text()
    expect(page.locator("main img")).to_have_count(0)
    check(page, "owner")
    for opener in (
        "Compare them",
        "Settings",
        "Invite",
        "Add people",
        "Edit <img",
        "Link for Legal",
        "Lift space",
    ):
        page.get_by_role("button", name=opener).click()
        expect(page.get_by_role("dialog")).to_contain_text("Copy it now" * ("Link" in opener))
        check(page, opener.split()[0], "dialog")
        press(page, "Close")
    row_of(page, "Design").locator(".link").click()
    check(page, "favourite", "dialog")
    press(page, "Close")

    page.get_by_role("button", name="Lift energy at most").click()
    press(page, "Lift it")
    expect(panel(page, "Limits that bind").get_by_role("listitem")).to_have_count(2)
    assert hostile.refresh().limits == limits | {"energy": Limit(lower=60)}
    press(page, "Compare them")
    press(page, "Change to the other rule")
    expect(panel(page, "Now")).to_contain_text("By the fairest rule")
    press(page, "Edit Design")
    page.get_by_label("Weight").fill("2.5")
    press(page, "Save")
    expect(row_of(page, "Design")).to_contain_text("Weight 2.5")
    press(page, "Edit Legal")
    press(page, "Remove")
    press(page, "Remove")
    expect(row_of(page, "Legal")).to_have_count(0)
    press(page, "Settings")
    page.get_by_label("Most questions for each").fill("7")
    page.get_by_label("Show the group's choice early").check()
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_have_count(0)
    settings = run.refresh().settings
    assert (settings.max_queries, settings.show_group_result) == (7, True)


def test_limits_are_each_persons_own_and_a_clash_names_both(owners, as_owner, visit):
    run = owners.create_run(OFFICES, Settings(seed=1), participants=["Finance", "Design"])
    answer(run.participant("Design"), near, 1).update(limits={"rent": Limit(lower=12_345)})
    owner, finance = as_owner(run), visit(run.participant("Finance").link(), person="0")
    for page, name, bound in ((owner, "commute", "50"), (finance, "rent", "12000")):
        press(page, f"{name}: any")
        page.get_by_label("At most").fill(bound)
        press(page, "Apply")
        expect(page.get_by_role("dialog")).to_have_count(0)
    expect(panel(finance, "All solutions")).to_contain_text("The owner asks for commute at most 50")
    expect(finance.locator("main")).not_to_contain_text("12,345")
    expect(panel(owner, "Now")).to_contain_text("Design's on rent and Finance's on rent")
    check(owner, "clash")
    holders = [
        (s.objective, s.participant and s.participant.id) for s in run.group.overview().limits
    ]
    assert holders == [("rent", "Design"), ("rent", "Finance"), ("commute", None)]
    choose(finance, 1)
    at_question(finance, 2)
    finish(finance)
    expect(panel(finance, "Now")).to_contain_text("Nothing found meets everyone's limits")
    check(finance, "clash-member")
    owner.get_by_role("button", name="Lift rent at least").click()
    press(owner, "Lift it")
    expect(panel(finance, "Now")).to_contain_text("The group's choice so far")


def test_participant_whose_limits_leave_nothing_waits_for_whoever_can_lift_them(owners, visit):
    run = owners.create_run(OFFICES, Settings(seed=1), participants=["Finance", "Design"])
    at_question(page := visit(run.participant("Finance").link(), person="0"), 1)
    run.participant("Finance").update(limits={"rent": Limit(upper=100)})
    press(page, "Lift this limit")
    at_question(page, 1)
    run.update(limits={"rent": Limit(upper=100)})
    expect(panel(page, "Now")).to_contain_text("The owner's limits are too tight")
    expect(panel(page, "Now").get_by_role("button")).to_have_count(0)
    check(page, "tight")
    run.update(limits={})
    at_question(page, 1)


@SCREENS
def test_shared_link_gives_one_seat_each_across_reloads_and_a_cut(shared, owners, visit, is_phone):
    owner = visit(f"{shared.page}#token=t", phone=is_phone)
    owner.get_by_role("button", name="Try a spreadsheet").click()
    for column, role in (("Running cost", "Lower is better"), ("Payload", "Higher is better")):
        owner.get_by_label(f"Role of {column}").select_option(label=role)
    owner.get_by_label("Anyone with the link").check()
    check(owner, "sheet")
    owner.locator(".launch button").click()
    link = owner.get_by_label("Copy it now").input_value()
    check(owner, "invitation", "dialog")
    press(owner, "Close")
    run = run_of(owner, owners)

    first = visit(link, phone=is_phone, person="0")
    first.get_by_label("Your name").fill(HOSTILE)
    check(first, "join")
    first.route(
        "**/JoinRun", lambda route: (route.fetch(), route.abort())
    )  # Only the reply is lost.
    press(first, "Join")
    expect(first.locator("#offline")).to_contain_text("until it has confirmed your joining")
    first.unroute_all(behavior="ignoreErrors")
    cut(first, "JoinRun")
    first = visit(link, phone=is_phone, person="0")
    first.get_by_label("Your name").fill(HOSTILE)
    press(first, "Join")
    choose(first, 1)
    at_question(first, 2)
    first.reload()
    at_question(first, 2)
    again = visit(link, phone=is_phone, person="0")
    expect(back := again.get_by_role("button", name="Continue as <img")).to_be_visible()
    check(again, "return")
    back.click()
    at_question(again, 2)

    second = visit(link, phone=is_phone, person="1")
    second.get_by_label("Your name").fill("Design")
    press(second, "Join")
    at_question(second, 1)
    cut(second, "SubmitPreference")
    choose(second, 1)
    expect(second.locator("#offline")).to_contain_text("until it has confirmed your answer")
    second.unroute_all()
    at_question(second, 2)
    people = run.group.overview().participants.values()
    assert [(p.participant.display_name, p.answer_count) for p in people] == [
        (HOSTILE, 1),
        ("Design", 1),
    ]

    press(second, "Sign out")
    own_link = second.get_by_label("To come back").input_value()
    check(second, "leaving", "dialog")
    second.get_by_role("dialog").get_by_role("button", name="Sign out").click()
    expect(second.get_by_label("Token")).to_be_visible()
    expect(second.get_by_role("button", name="Continue as")).to_have_count(0)
    second.goto(own_link)
    at_question(second, 2)
    cut(second, "WatchRun")
    second.reload()  # So that it does not hear of the closing.
    at_question(second, 2)
    run.finish()
    choose(second, 2)
    expect(second.locator(".toast")).to_contain_text("The run's owner has closed it")
    late = visit(link, phone=is_phone, person="1")
    late.get_by_label("Your name").fill("Legal")
    press(late, "Join")
    expect(late.locator(".trouble")).to_contain_text("The run's owner has closed it")


def test_owner_adds_people_and_answers_too(owners, as_owner, visit):
    run = owners.create_run(OFFICES, Settings(seed=1), participants=["Design"])
    press(page := as_owner(run), "Add people")
    page.get_by_label("Names, one on each line").fill("=Sales, EMEA\nDesign\n")
    press(page, "Add")
    lines = page.get_by_label("All 2, with their names").input_value().splitlines()
    names, links = zip(*(line.split("\t") for line in lines), strict=True)
    assert names == ("'=Sales, EMEA", "Design")
    press(page, "Close")
    choose(namesake := visit(links[1], person="0"), 1)
    at_question(namesake, 2)
    press(page, "Answer yourself")
    page.get_by_label("Your name").fill("Chair")
    press(page, "Start answering")
    choose(page, 1, 2)
    at_question(page, 3)
    page.get_by_role("link", name="The whole group").click()
    expect(row_of(page, "Chair")).to_contain_text("2 answers")
    people = list(run.group.overview().participants.values())
    assert [person.answer_count for person in people] == [0, 0, 1, 2]
    press(page, "Answer yourself")
    at_question(page, 3)
    run.group.remove(people[2].participant.id)
    namesake.reload()
    expect(namesake.get_by_role("heading", level=1)).to_contain_text("does not work")


def test_panel_of_a_thousand_is_paged_and_searched(owners, as_owner):
    names = [f"Person {i}" for i in range(1000)]
    run = owners.create_run(OFFICES, Settings(seed=1), participants=names)
    answer(run.participant("Person 0"), thrifty, 1)
    rows = panel(page := as_owner(run), "Participants").get_by_role("listitem")
    expect(rows).to_have_count(20)
    expect(panel(page, "Turnout")).to_contain_text("999 participants are missing")
    check(page, "panel")
    press(page, "Next")
    expect(rows.first).to_contain_text("Person 20")
    answer(run.participant("Person 21"), near, 1)
    expect(rows.nth(1)).to_contain_text("1 answer")
    page.get_by_label("Only the missing").check()
    expect(rows.first).to_contain_text("Person 1Missing")
    page.get_by_label("Search the participants").fill("PERSON 21")
    expected = [name for name in names if "21" in name and name != "Person 21"]
    expect(rows.locator("strong")).to_have_text(expected)
    expect(page.get_by_label("Search the participants")).to_be_focused()


def test_server_without_tokens_gives_links_that_say_who_it_is(client, visit):
    settings = Settings(**QUICK, open_to_join=True, show_group_result=True)
    run = client.create_run(Problem({"problem": KINDS["formula"]}), settings)
    press(owner := visit(run.group.owner_link()), "Invite")
    guest = visit(owner.get_by_label("The link", exact=True).input_value(), person="0")
    press(owner, "Close")
    guest.get_by_label("Your name").fill("Design")
    press(guest, "Join")
    choose(guest, 1)
    expect(panel(guest, "The group's choice")).to_contain_text("The group's choice so far")
    expect(guest.get_by_role("link", name="The whole group")).to_have_count(0)
    check(guest, "early")
    expect(row_of(owner, "Design")).to_contain_text("1 answer")
    press(owner, "Close the run")
    owner.get_by_role("dialog").get_by_role("button", name="Close the run").click()
    for page in (owner, guest):
        expect(page.get_by_role("heading", name="The group's choice", exact=True)).to_be_visible()
    check(owner, "search")
    run.group.remove(next(iter(run.group.overview().participants)))
    guest.reload()
    expect(guest.get_by_role("heading", level=1)).to_have_text("This link no longer works")


def test_people_take_turns_at_a_page_that_nobody_else_can_reach(tmp_path, visit):
    with connect(database=f"sqlite:///{tmp_path}/runs.db", page=True) as private:
        run = private.create_run(OFFICES, Settings(seed=1), participants=["Finance", "Design"])
        press(page := visit(run.group.owner_link()), "Link for Design")
        page.get_by_role("link", name="Answer as Design").click()
        choose(page, 1)
        at_question(page, 2)
        page.get_by_role("link", name="The whole group").click()
        expect(row_of(page, "Design")).to_contain_text("1 answer")
        page.close()


def test_last_to_finish_completes_the_search_without_the_owner(owners, visit):
    problem, settings = Problem({"problem": KINDS["formula"]}), Settings(**QUICK)
    run = owners.create_run(problem, settings, participants=["Design"])
    choose(page := visit(run.participant("Design").link(), person="0"), 1)
    at_question(page, 2)
    finish(page)
    expect(page.get_by_role("heading", name="The group's choice", exact=True)).to_be_visible()


def test_participant_waits_for_a_simulator_without_being_told_of_its_workers(
    owners, as_owner, visit
):
    settings = Settings(seed=1, max_evaluations=40)
    run = owners.create_run(Problem({"external": SIMULATOR}), settings, participants=["a", "b"])
    owner, page = as_owner(run), visit(run.participant("a").link(), person="0")
    expect(panel(page, "Now")).to_contain_text("Waiting for the first results")
    expect(panel(owner, "Now")).to_contain_text("Start a worker")
    check(page, "simulator-member")
    run.use(Worker(lambda design: [design["x"], (1 - design["x"]) ** 2]))
    run.participant("b").next_query()
    choose(page, 1)
    expect(panel(owner, "Now")).to_contain_text("The group's choice so far")
    expect(panel(owner, "Evaluations")).to_be_visible()
    check(owner, "simulator")
