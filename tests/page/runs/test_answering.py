import re

import numpy as np
import pytest
from playwright.sync_api import expect

from bcemo_client import Bayesian, Problem, Settings, SvmRank, load_problem
from tests.page.browser import at_question, panel, press
from tests.support import QUICK, ROOT, TRADE_OFF, table

OFFICES = load_problem(ROOT / "examples" / "offices.toml")
ENDLESS = Bayesian(target_loss=0)


def ids(query, *numbers):
    return [query.solutions[number - 1].id for number in numbers]


def test_question_shows_each_options_values_gaps_place_and_columns(client, visit):
    run = client.create_run(OFFICES, Settings(seed=1))
    options, page = run.next_query().solutions, visit(run.link())
    rows = panel(page, "Now").get_by_role("row")
    expect(rows.first).to_contain_text(options[2].label)
    for name, unit, best, worst in (("rent", "EUR/month", 7600, 21500), ("space", "m²", 840, 360)):
        row = rows.filter(has_text=name)
        values = [option.objectives[name] for option in options]
        leader = min(values, key=lambda value: abs(value - best))
        side = "higher" if best < worst else "lower"
        expect(row).to_contain_text(f"from {worst:,} to {best:,}")
        expect(row.get_by_role("cell")).to_have_text(
            [
                f"{v:,.0f} {unit}"
                + ("✓ Best here" if v == leader else f"{abs(v - leader):,.0f} {unit} {side}")
                for v in values
            ]
        )
        shares = row.locator(".bar").evaluate_all(
            "bars => bars.map(bar => Number(bar.style.getPropertyValue('--share')))"
        )
        assert shares == pytest.approx([(v - worst) / (best - worst) for v in values])
    expect(rows.filter(has_text="district").get_by_role("cell")).to_have_text(
        [option.attributes["district"] for option in options]
    )


def test_every_kind_of_answer_by_keyboard_is_recorded_as_meant(client, visit):
    run = client.create_run(OFFICES, Settings(seed=1, query_size=4, bayesian=ENDLESS))
    page, queries = visit(run.link()), []
    typed = ["2", "r 3 = 1 4 Enter", "r 4 2 Enter", "e", "r 1 Escape s"]
    for number, keys in enumerate(typed, 1):
        at_question(page, number)
        queries.append(run.next_query())
        for key in keys.split():
            page.keyboard.press(key)
    at_question(page, 6)
    chosen, ranked, partial, equal, skipped = run.preferences()
    assert [chosen.best_id] == ids(queries[0], 2)
    assert list(map(set, ranked.tiers)) == [
        set(ids(queries[1], *tier)) for tier in ((3, 1), (4,), (2,))
    ]
    assert set(partial.pairs) == {
        tuple(ids(queries[2], *pair)) for pair in ((4, 2), (4, 1), (4, 3), (2, 1), (2, 3))
    }
    assert (partial.ties, len(equal.tiers), skipped.kind) == ([], 1, "skip")

    page.keyboard.press("u")
    at_question(page, 5)
    assert run.next_query().solutions == queries[4].solutions
    page.keyboard.press("f")
    press(page, "Finish")
    expect(panel(page, "Now")).to_contain_text("Your recommendation")
    expect(panel(page, "Now").get_by_role("columnheader").first).to_contain_text(run.best().label)
    assert run.refresh().finish_reason == "stopped_asking"
    press(page, "Ask 3 more questions")
    expect(panel(page, "Now")).to_contain_text("Question 5 of at most 7")


def test_double_click_answers_once(client, visit):
    run = client.create_run(OFFICES, Settings(seed=1))
    page = visit(run.link())
    choose = page.get_by_role("button", name="Choose").first
    choose.click()
    at_question(page, 2)
    choose.dispatch_event("click", {"detail": 2})
    press(page, "Can't say")
    at_question(page, 3)
    assert [entry.kind for entry in run.preferences()] == ["best", "skip"]


@pytest.mark.parametrize("learner", [{"bayesian": ENDLESS}, {"svm_rank": SvmRank()}], ids=list)
def test_search_is_finished_by_touch_on_a_phone(client, visit, learner):
    problem = load_problem(ROOT / "examples" / "footbridge.toml")
    run = client.create_run(problem, Settings(**QUICK | {"max_queries": 2}, **learner))
    page = visit(run.link(), phone=True)
    for number in (1, 2):
        at_question(page, number)
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        page.get_by_role("button", name="Choose").nth(number).tap()
    expect(panel(page, "Now")).to_contain_text("Your recommendation")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    material = panel(page, "Now").get_by_role("row").filter(has_text="material")
    expect(material.get_by_role("cell").first).to_have_text(run.best().variables["material"])


def test_findings_are_told_and_a_slip_can_be_taken_back(client, visit):
    rows = [[i, (30 - i) ** 2 / 30] for i in range(31)]
    run = client.create_run(Problem(table(rows)), Settings(seed=1))
    row = {solution.row_number: solution for solution in run.population()}
    answers = [(1, 9), (2, 20), (3, 25), (1, 30), (4, 15), (2, 12), (28, 2), (1, 22)]
    answers += [(3, 29), (4, 30), (1, 4)]  # So that no other answer could be the slip.
    for better, worse in answers:
        run.volunteer.compare([(row[better], row[worse])])
    found, page = run.recommendation(), visit(run.link())
    findings = panel(page, "What your answers show")
    expect(findings.get_by_role("heading").first).to_have_text(found.wording.priorities)
    expect(findings).to_contain_text(f"f1{found.importances['f1']:.0%}")
    [rate] = found.exchange_rates
    assert rate.step == 10
    shown = findings.get_by_text(f"10 of {rate.objective} is worth about")
    expect(shown).to_have_count(int(rate.informative))
    stated = re.search(r"score about ([\d.]+)\.", panel(page, "How settled").inner_text())
    assert float(stated[1]) == pytest.approx(100 - 100 * found.expected_loss, abs=0.5)
    assert list(found.suspected_slips) == ["p7"]
    expect(panel(page, "Your answers").get_by_text("Possible slip")).to_have_count(1)
    press(page, "Look at answer 7")
    expect(page.get_by_role("dialog")).to_contain_text("Row 28 over Row 2")
    press(page, "Take this answer back")
    expect(panel(page, "Your answers")).to_contain_text("Taken back")
    assert [entry.id for entry in run.preferences() if entry.retracted] == ["p7"]


def test_answer_given_elsewhere_moves_the_page_on(client, visit):
    run = client.create_run(Problem(TRADE_OFF), Settings(**QUICK))
    at_question(page := visit(run.link()), 1)
    run.next_query().skip()
    at_question(page, 2)
    run.delete()
    expect(page.get_by_role("heading", level=1)).to_have_text("This run is not here")


def test_answer_that_ended_the_run_is_undone_and_asked_again(client, visit):
    run = client.create_run(OFFICES, Settings(seed=1, max_queries=1))
    asked, page = run.next_query().solutions, visit(run.link())
    page.get_by_role("button", name="Choose").first.click()
    press(page, "Undo the last answer")
    at_question(page, 1)
    assert run.next_query().solutions == asked


def test_history_tells_partial_rankings_apart_and_keeps_its_numbers_whole(client, visit):
    run = client.create_run(OFFICES, Settings(seed=1, query_size=4, bayesian=ENDLESS))
    options = (query := run.next_query()).solutions
    for _ in range(10):
        run.volunteer.compare([(options[0], options[1])])
    at_question(page := visit(run.link(), phone=True), 1)
    for key in ("r", "1", "4", "Enter"):
        page.keyboard.press(key)
    a, b, c, d = (solution.label for solution in query.solutions)
    expect(history := panel(page, "Your answers")).to_contain_text(
        f"{a}, then {d}, over {b} and {c}"
    )
    assert history.locator(".number").first.evaluate("n => n.scrollWidth <= n.clientWidth")
    assert history.locator(".number").first.bounding_box()["height"] < 30


def test_next_question_and_the_result_come_into_view_on_a_phone(client, visit):
    rows = np.random.default_rng(1).random((30, 8)).tolist()
    run = client.create_run(Problem(table(rows)), Settings(seed=1, max_queries=2))
    page = visit(run.link(), phone=True)
    # Two quick taps on one spot would count as one.
    for place, heading in ((0, "Question 2 of"), (-1, "Your recommendation")):
        page.get_by_role("button", name="Choose").nth(place).tap()
        expect(panel(page, "Now").get_by_text(heading)).to_be_in_viewport()
        expect(page.locator("[aria-busy=true]")).to_have_count(0)


def test_column_that_is_blank_for_every_option_is_left_out(client, visit):
    problem = table([[0, 1], [1, 0]])
    for row, note in zip(problem["table"]["rows"], ("noisy", ""), strict=True):
        row["attributes"] = {"Notes": note, "Remarks": ""}
    now = panel(visit(client.create_run(Problem(problem)).link()), "Now")
    expect(now).to_contain_text("noisy")
    expect(now).not_to_contain_text("Remarks")
