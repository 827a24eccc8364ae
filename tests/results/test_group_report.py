"""A group's report, against tastes that are known, and what a participant's must not hold."""

import io

import numpy as np
import openpyxl
import pytest

from bcemo_client import Bayesian, Limit, Participant, Problem, Settings, connect
from tests.results.reading import LEARNERS, Markup, catalogue
from tests.support import KINDS, QUICK, Server

# Three care about the first objective, and one about the last.
TASTES = {
    "Finance": [8, 3, 1],
    "Purchasing": [7, 3, 1],
    "Operations": [9, 3, 1],
    "Design": [1, 3, 8],
}
HOSTILE = "=1+1 <img src=x onerror=alert(1)> \u202eevil"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("guarded"), BCEMO_TOKEN="t") as server:
        yield server


@pytest.fixture(scope="module")
def owner(guarded):
    with connect(guarded.address, token="t") as client:
        yield client


def answer(member, weights, count):
    for _ in range(count):
        if query := member.next_query():
            query.choose(min(query.solutions, key=lambda s: cost(s, weights)))
    return member


def cost(solution, weights):
    return np.dot(weights, [*solution.objectives.values()][: len(weights)])


def by_name(report, table_id):
    return {row["Participant"]: row for row in report.table(table_id)}


def sheet_cells(content):
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    return [cell for row in sheet.iter_rows() for cell in row if cell.value is not None]


@pytest.fixture(scope="module")
def committee(owner):
    settings = Settings(seed=1, max_queries=10, bayesian=Bayesian(target_loss=0))
    run = owner.create_run(catalogue(30), settings, participants=[*TASTES, "Legal"])
    for name, weights in TASTES.items():
        answer(run.participant(name), weights, 10)
    return run


def true_losses(run):
    """By label, each member's loss in points, over the rows that no other beats."""
    rows = [s for s in run.population() if s.front == 0]
    costs = np.array([[cost(s, weights) for weights in TASTES.values()] for s in rows])
    losses = 100 * (costs - costs.min(axis=0)) / np.ptp(costs, axis=0)
    return dict(zip((s.label for s in rows), losses, strict=True))


def test_losses_favourites_and_both_rules_agree_with_the_true_tastes(committee):
    report, truth = committee.get_report(), true_losses(committee)
    average, fairest = report.table("rules")
    assert truth[average["Chooses"]].mean() <= min(map(np.mean, truth.values())) + 2
    assert truth[fairest["Chooses"]].max() < truth[average["Chooses"]].max() - 20
    assert average["Whose"] == "Design"
    assert f"The fairest rule would choose {fairest['Chooses']}." in report.sections["choice"]
    for place, row in enumerate(report.table("losses")):
        assert row["Loss"] == pytest.approx(truth[average["Chooses"]][place], abs=15)
        other = row[f"Loss with {fairest['Chooses']}"]
        assert other == pytest.approx(truth[fairest["Chooses"]][place], abs=15)
        assert truth[row["Own favourite"]][place] <= 3
    priorities = by_name(report, "priorities")
    for name, weights in TASTES.items():
        assert np.argmax([priorities[name][f"f{i}"] for i in range(3)]) == np.argmax(weights)
    said = report.sections["differences"]
    assert "f2 matters much more to Design (" in said
    assert "f0 matters much more to Finance, Purchasing and Operations (" in said
    assert "f1 matters" not in said


def test_reader_can_work_the_average_out_from_the_tables(committee):
    committee.group.change("Design", weight=2)
    report = committee.get_report()
    committee.group.change("Design", weight=1)
    people, losses = by_name(report, "participants"), by_name(report, "losses")
    assert people["Design"]["Say"] == pytest.approx(2 / 5, abs=0.02)
    assert (people["Legal"]["Say"], people["Legal"]["How far they got"]) == (0, "Has not started")
    assert list(losses) == list(TASTES)
    own, other = report.table("rules")
    for rule, column in ((own, "Loss"), (other, f"Loss with {other['Chooses']}")):
        lost = {name: row[column] for name, row in losses.items()}
        average = sum(people[name]["Say"] * loss for name, loss in lost.items())
        assert rule["Average loss"] == pytest.approx(average)
        assert (rule["Largest loss"], rule["Whose"]) == max(zip(lost.values(), lost, strict=True))
    assert "only 4 of the 5 participants" in report.sections["choice"]
    assert "Legal is missing" in report.sections["participants"]
    assert "decision maker" not in " ".join(report.sections.values())


def test_change_that_is_said_to_turn_the_groups_result_does(committee):
    rows = {s.id: s for s in committee.population()}
    best, changes = committee.best(), committee.get_report().table("changes")
    claims = [change for change in changes if isinstance(change["It would need"], float)]
    assert claims
    for claim in claims:
        changed = {
            **rows[claim["solution_id"]].objectives,
            claim["Criterion"]: claim["It would need"],
        }
        after, leader = committee.score_options([changed, best.objectives])
        assert after.value > leader.value


@pytest.fixture
def pair(guarded, owner):
    """A run of two, with the second one's limit, and the first one's view through their token."""
    people = [Participant("a", "Finance"), Participant("b", HOSTILE, weight=1.375)]
    run = owner.create_run(catalogue(30), Settings(seed=1, max_queries=5), participants=people)
    answer(run.participant("b"), TASTES["Design"], 3).update(limits={"f2": Limit(upper=234.567)})
    with connect(
        guarded.address, token=run.participant("a").create_token("decision_maker").secret
    ) as guest:
        yield run, guest.get_run(run.id)


def test_limits_are_named_with_their_holders_and_counted(pair):
    run, first = pair
    first.update(limits={"f0": Limit(lower=100, upper=600)})
    run.update(limits={"f0": Limit(upper=500)})
    values = np.array([[*s.objectives.values()] for s in run.population()])
    rows = run.get_report().table("limits")
    assert [(row["Limit"], row["Set by"], row["Options that miss it"]) for row in rows] == [
        ("f0 at least 100.0", "Finance", (values[:, 0] < 100).sum()),
        ("f0 at most 500.0", "The run's owner", (values[:, 0] > 500).sum()),
        ("f2 at most 234.567", HOSTILE.replace("\u202e", " "), (values[:, 2] > 234.567).sum()),
    ]
    first.update(limits={"f2": Limit(lower=300)})
    assert "Finance's on f2 and =1+1" in run.get_report().sections["choice"]


def test_participant_gets_their_own_report_and_then_the_groups_without_the_others(pair):
    run, first = pair
    early = answer(first, TASTES["Finance"], 2).get_report()
    assert "result for Finance alone" in early.sections["choice"]
    assert early.table("ranking")[0]["solution_id"] == run.participant("a").best().id
    assert "exclusions" not in early.sections
    answer(first, TASTES["Finance"], 3)
    late, mine = first.get_report(), run.participant("a")
    group, own = late.table("favourites")
    assert (group["solution_id"], own["solution_id"]) == (run.best().id, mine.best().id)
    loss = by_name(run.get_report(), "losses")["Finance"]["Loss"]
    assert f"Finance loses about {loss:.0f} of 100" in late.sections["own_result"]
    assert "breaks a limit that someone else has set" in late.sections["own_result"]
    preferred = [row["solution_id"] for row in late.table("answers") if row["Answer"]]
    assert preferred == [given.best_id for given in mine.preferences()]
    importances = {row["Criterion"]: row["Importance"] for row in late.table("importances")}
    assert importances == mine.recommendation().importances
    run.update(limits={"f2": Limit(lower=300)})
    sheet = " ".join(str(cell.value) for cell in sheet_cells(first.report_file("xlsx")))
    for text in (str(early.message), str(late.message), first.report_file().decode(), sheet):
        assert not any(secret in text for secret in ("evil", "234.567", "1.375"))


def test_names_stay_text_in_both_files(pair):
    run, first = pair
    answer(first, TASTES["Finance"], 2)
    name, page = HOSTILE.replace("\u202e", " "), Markup(run.report_file())
    assert name in page.texts
    assert "img" not in page.tags
    assert "\u202e" not in "".join(page.texts)
    cells = sheet_cells(run.report_file("xlsx"))
    assert {cell.data_type for cell in cells if cell.value == name} == {"s"}
    assert "What matters to whom" in [cell.value for cell in cells]


def test_large_panel_lists_those_who_lose_most_and_counts_all(owner):
    names = [f"P{i}" for i in range(120)]
    run = owner.create_run(catalogue(10), Settings(seed=1), participants=names)
    for name, weights in zip(names[:33], np.random.default_rng(1).random((33, 3)), strict=True):
        answer(run.participant(name), weights**3, 1)
    report, everyone = run.get_report(), run.group.overview().participants.values()
    losses = {one.participant.id: 100 * one.loss for one in everyone if not one.missing}
    listed = {name: row["Loss"] for name, row in by_name(report, "losses").items()}
    assert list(listed.values()) == sorted(losses.values(), reverse=True)[:30]
    assert listed.items() <= losses.items()
    for band in report.table("loss_bands"):
        low, high = map(float, band["Loss"].split(" to "))
        assert band["Participants"] == sum(low <= loss < high for loss in losses.values())
    assert "Missing: P33, P34, " in report.sections["participants"]
    assert "P62 and 57 more." in report.sections["participants"]


@pytest.mark.parametrize("learner", LEARNERS)
def test_search_has_a_report_before_and_after_answers(guarded, owner, learner):
    settings = Settings(**QUICK, **LEARNERS[learner])
    run = owner.create_run(
        Problem({"problem": KINDS["formula"]}), settings, participants=["a", "b"]
    )
    assert "reflects nobody's priorities" in run.get_report().sections["choice"]
    for name, weights in (("a", [1, 0.1]), ("b", [0.1, 1])):
        answer(run.participant(name), weights, 2)
    best, report = run.finish(), run.get_report()
    assert report.sections["choice"].startswith("The group's choice\nDesign A")
    favourites = [best, run.participant("a").best(), run.participant("b").best()]
    for row, favourite in zip(report.table("favourites"), favourites, strict=True):
        assert {name: row[name] for name in favourite.objectives} == favourite.objectives
    with connect(
        guarded.address, token=run.participant("a").create_token("decision_maker").secret
    ) as guest:
        assert "The result for a" in guest.get_run(run.id).get_report().sections["own_result"]
