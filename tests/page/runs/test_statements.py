from playwright.sync_api import expect

from bcemo_client import Limit, Problem, Settings, SimulatedDecisionMaker, load_problem
from tests.page.browser import at_question, panel, press
from tests.support import ROOT, table

OFFICES = load_problem(ROOT / "examples" / "offices.toml")
THRIFTY = SimulatedDecisionMaker(
    lambda z: z["space"] / 80 - z["rent"] / 2500 - z["commute"] / 15 - z["energy"] / 40
)


def test_shortlist_has_scores_and_a_statement_is_told_its_effect(client, visit):
    run = client.create_run(OFFICES, Settings(seed=1, shortlist_size=3))
    THRIFTY.solve(run)
    page = visit(run.link())
    shortlist = panel(page, "Now").get_by_role("listitem")
    expect(shortlist).to_have_count(3)
    expect(shortlist.first).to_contain_text("Campus East · score 100.0")
    expect(panel(page, "How settled").get_by_role("heading")).to_have_text("Settled")
    press(page, "Say what would be good")
    press(page, "Aim for this")
    expect(page.locator(".toast")).to_contain_text("stays, since it already agrees")
    wanted = run.recommendation().runners_up[-1].solution.label
    press(page, f"I prefer {wanted}")
    expect(page.locator(".toast")).to_have_text("The recommendation has changed.")
    expect(shortlist.first).not_to_contain_text("Campus East")


def test_person_who_lifts_a_limit_that_finished_the_run_gets_the_questions_back(client, visit):
    run = client.create_run(OFFICES, Settings(seed=1))
    run.update(limits={"rent": Limit(upper=14_000), "commute": Limit(upper=18)})
    page = visit(run.link())
    expect(panel(page, "Now")).to_contain_text("meets all of these limits")
    press(page, "Keep and finish")
    expect(page.get_by_role("button", name="Keep and finish")).to_have_count(0)
    press(page, "Lift these limits")
    at_question(page, 1)
    expect(panel(page, "Now")).to_contain_text("of at most 25")


def test_asking_more_of_a_small_table_says_when_nothing_is_left(client, visit):
    run = client.create_run(Problem(table([[0, 1], [1, 0]])), Settings(seed=1))
    query = run.next_query()
    query.choose(query.solutions[0])
    run.finish()
    page = visit(run.link())
    expect(panel(page, "How settled")).to_contain_text("There is nothing more to ask")
    expect(page.get_by_role("button", name="Ask 3 more questions")).to_have_count(0)


def test_further_questions_are_not_said_to_end_by_themselves(client, visit):
    run = client.create_run(OFFICES, Settings(seed=1))
    page = visit(run.link())
    expect(panel(page, "How settled")).to_contain_text("end by themselves")
    run.finish()
    press(page, "Ask 3 more questions")
    at_question(page, 1)
    expect(panel(page, "How settled")).not_to_contain_text("end by themselves")


def test_contradictory_choices_get_no_promise_even_after_a_criterion_is_added(client, visit):
    earlier = client.create_run(Problem(table([[0, 9], [3, 3], [9, 0]])), Settings(seed=1))
    for chosen in (0, 1, 2) * 3:
        earlier.volunteer.observe([s.objectives for s in earlier.next_query().solutions], chosen)
    wider = Problem(table([[0, 9, 1], [3, 3, 2], [9, 0, 0]]))
    page = visit(client.create_run(wider, Settings(seed=1), answers_from=earlier.id).link())
    expect(panel(page, "How settled")).to_contain_text("Your answers contradict each other")
    expect(panel(page, "How settled")).not_to_contain_text("score about")
    panel(page, "Your answers").get_by_role("button", name="elsewhere").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("f2")
    expect(page.locator("body")).not_to_contain_text("NaN")
