"""Rows are added, corrected and removed while the answers stay."""

import random

import numpy as np
import pytest

from bcemo_client import (
    InvalidInputError,
    Limit,
    Problem,
    Settings,
    SimulatedDecisionMaker,
    SvmRank,
    load_problem,
)
from tests.criteria.diamonds import NAN, RINGS, ROWS, diamonds, priced_diamonds, worth_with
from tests.support import dominates, table

VALUE = worth_with((0, 0.6, 0.8, 1))
PERSON = SimulatedDecisionMaker(VALUE)


@pytest.fixture
def asking(client):
    return client.create_run(Problem(priced_diamonds(60)), Settings(seed=1))


@pytest.fixture
def finished(asking):
    PERSON.solve(asking)
    assert (asking.info.finish_reason, asking.info.learning_status) == (
        "learner_settled",
        "settled",
    )
    return asking


def values(run):
    return {solution.id: solution.value for solution in run.population()}


def dearer_twin(run):
    """Of the best row. No taste puts it first, so only a statement can."""
    best = run.best().objectives
    run.update_rows(add=[{"id": "twin", **best, "price": best["price"] + 20}])
    return next(solution for solution in run.population() if solution.id == "twin")


def test_correction_keeps_the_answer_as_it_was_shown_and_what_it_taught(asking):
    shown = (query := asking.next_query()).solutions
    query.choose(chosen := shown[0])
    before = values(asking)
    update = asking.update_rows(correct={chosen.id: {"price": 5000}})
    assert update.changes[0].description == f"price {chosen.objectives['price']:g} to 5000"
    [answer], after = asking.preferences(), values(asking)
    assert (answer.solutions, answer.changed_ids) == (shown, (chosen.id,))
    assert after.pop(chosen.id) < before.pop(chosen.id)
    assert after == pytest.approx(before, abs=1e-5)


@pytest.mark.parametrize(
    ("who", "change", "binds"),
    [("winner", 50, False), ("winner", -1, True), ("loser", -1, False), ("loser", 1, True)],
)
def test_outright_preference_binds_for_as_long_as_it_must_still_hold(finished, who, change, binds):
    pair = {"winner": dearer_twin(finished), "loser": finished.best()}
    said = finished.volunteer.rank(pair.values())
    assert finished.best().id != pair["loser"].id
    row, price = pair[who].id, pair[who].objectives["price"]

    def is_bound():
        ids = [solution.id for solution in finished.population()]
        return ids.index(pair["winner"].id) < ids.index(pair["loser"].id)

    update = finished.update_rows(correct={row: {"price": price + change}})
    assert (is_bound(), update.lapsed_preference_ids) == (binds, [] if binds else [said])
    finished.update_rows(correct={row: {"price": price}})
    assert is_bound()


def test_new_statement_about_a_corrected_row_does_not_revive_the_old_one(finished):
    twin, (first, *_, last) = dearer_twin(finished), finished.population()
    finished.volunteer.rank([twin, first])
    finished.update_rows(correct={twin.id: {"price": twin.objectives["price"] + 50}})
    finished.volunteer.rank([twin, last])
    ids = [solution.id for solution in finished.population()]
    assert ids.index(first.id) < ids.index(twin.id) < ids.index(last.id)


def test_removed_recommendation_gives_way_to_the_next_and_can_come_back(finished):
    first, second, *_ = finished.population()
    update = finished.update_rows(remove=first)
    assert (update.recommendation_changed, finished.best().id) == (True, second.id)
    assert update.explanation.startswith(f"1 row removed. The best is now {second.label}.")
    assert any(first.id in answer.changed_ids for answer in finished.preferences())
    with pytest.raises(InvalidInputError, match=first.id):
        finished.volunteer.rank([first, second])
    finished.update_rows(add=[{"id": first.id, "label": first.label, **first.objectives}])
    assert finished.best().id == first.id
    assert not any(answer.changed_ids for answer in finished.preferences())


@pytest.mark.parametrize("change", ["remove", "price", "label", "another row"])
def test_open_question_is_replaced_only_if_its_options_are_no_longer_as_shown(asking, change):
    query = asking.next_query()
    row = query.solutions[0].id
    update = asking.update_rows(
        **{
            "remove": {"remove": [row]},
            "price": {"correct": {row: {"price": 777}}},
            "label": {"correct": {row: {"label": "Renamed"}}},
            "another row": {"add": [{"price": 777, "cut": "Good", "depth": 60}]},
        }[change]
    )
    now, is_stale = asking.next_query(), change in ("remove", "price")
    assert (now.id != query.id, "replaced" in update.explanation) == (is_stale, is_stale)
    assert asking.info.spent_query_count == 0
    rows = {solution.id: (solution.label, solution.objectives) for solution in asking.population()}
    assert all(rows[s.id] == (s.label, s.objectives) for s in now.solutions)


@pytest.mark.parametrize("is_changed", [False, True])
def test_undo_asks_the_same_question_again_only_if_it_is_still_true(asking, is_changed):
    PERSON.answer(query := asking.next_query())
    asking.update_rows(correct={query.solutions[0].id: {"price": 777} if is_changed else {}})
    asking.update_rows(add=[{"price": 888, "cut": "Fair", "depth": 60}])
    asking.undo()
    again, rows = asking.next_query().solutions, {s.id: s.objectives for s in asking.population()}
    assert (again == query.solutions) != is_changed
    assert all(rows[solution.id] == solution.objectives for solution in again)


def test_row_that_beats_all_others_wins_at_once_and_the_run_stays_finished(finished):
    update = finished.update_rows(add=[{"id": "gem", "price": 1, "cut": "Ideal", "depth": 61.5}])
    assert (update.recommendation_changed, finished.best().id) == (True, "gem")
    info = finished.info
    assert (info.state, info.learning_status, info.evaluation_count) == (
        "finished",
        "no_choice",
        61,
    )


def test_row_that_raises_doubt_is_asked_about_unless_the_person_had_stopped(client):
    for stops in (False, True):
        run = client.create_run(Problem(table([[0, 10], [4, 4], [10, 0]])), Settings(seed=1))
        person = SimulatedDecisionMaker(lambda z: -z["f1"] - z["f2"])
        run.finish() if stops else person.solve(run)
        update = run.update_rows(add=[{"id": "new", "objectives": [0.5, 7]}])
        assert run.info.learning_status != "settled"
        assert (run.info.state == "finished", "new question" in update.explanation) == (
            stops,
            not stops,
        )
        assert stops or person.solve(run).id == "new"


@pytest.mark.parametrize("learner", [{}, {"svm_rank": SvmRank()}])
def test_table_that_starts_with_one_row_asks_once_there_is_a_choice(client, learner):
    run = client.create_run(Problem(table([[1, 2]])), Settings(seed=1, **learner))
    assert (run.info.state, run.info.nothing_to_ask) == ("finished", True)
    run.update_rows(add=[{"objectives": [3, 3]}])
    assert run.info.state == "finished"
    run.update_rows(add=[{"objectives": [2, 1]}])
    info = run.info
    assert (info.state, info.spent_query_count, info.nothing_to_ask) == (
        "awaiting_preference",
        0,
        False,
    )
    run.update_rows(remove=["row-3"])
    assert (run.info.state, run.best().id) == ("finished", "row-1")


def test_extreme_row_does_not_reorder_the_others(finished):
    before = [solution.id for solution in finished.population()]
    finished.update_rows(add=[{"id": "typo", "price": 1e9, "cut": "Ideal", "depth": 61.5}])
    assert [solution.id for solution in finished.population()] == [*before, "typo"]
    assert finished.info.learning_status == "settled"


def test_gap_follows_the_worst_of_its_column(client):
    run = client.create_run(load_problem(RINGS))

    def front_of_ada():  # She is the dearest. Fay lacks a price, and is otherwise better.
        return {s.label: s.front for s in run.population()}["Ada"]

    assert front_of_ada() == 1
    run.update_rows(add=[{"id": "dear", "objectives": [2000, "Fair", 70, "no"]}])
    assert front_of_ada() == 0
    run.update_rows(remove="dear")
    assert front_of_ada() == 1


def test_row_that_lacked_a_value_joins_once_it_has_one_and_limits_still_hold(client):
    run = client.create_run(Problem(diamonds(keep_gaps=False)))
    run.update(limits={"price": Limit(upper=100)})
    assert [row.label for row in run.rows()] == list(ROWS)
    update = run.update_rows(correct={"row-6": {"price": 90}, "row-1": {"depth": NAN}})
    assert [change.left_out for change in update.changes] == [False, True]
    assert (run.info.skipped_rows, run.best().label) == ((1, 5, 7), "Fay")


def test_twin_of_a_row_ties_with_it_and_is_never_asked_against_it(asking):
    twins = [{"label": "twin", **s.objectives} for s in asking.population() if s.front == 0]
    asking.update_rows(add=twins)
    for query in asking.queries():
        assert len({tuple(s.objectives.values()) for s in query.solutions}) == len(query.solutions)
        PERSON.answer(query)
    first, second = asking.population(2)
    assert (first.objectives, first.value) == (second.objectives, pytest.approx(second.value))


def test_any_series_of_changes_leaves_the_rows_and_the_history_true(client):
    rng, truth, shown = random.Random(1), {"row-1": [5, 5], "row-2": [3, 8]}, []
    run = client.create_run(Problem(table(list(truth.values()))), Settings(seed=1, max_queries=99))
    for step in range(60):
        name, cells = rng.choice(sorted(truth)), [rng.randrange(12), rng.randrange(12)]
        match rng.choice(["add", "add", "correct", "remove", "answer", "state", "undo"]):
            case "add":
                [change] = run.update_rows(add=[{"label": f"{step}", "objectives": cells}]).changes
                assert change.id not in {*truth, *(s.id for group in shown for s in group)}
                truth[change.id] = cells
            case "correct":
                run.update_rows(correct={name: dict(zip(("f1", "f2"), cells, strict=True))})
                truth[name] = cells
            case "remove" if len(truth) > 2:
                run.update_rows(remove=name)
                del truth[name]
            case "answer" if query := run.next_query():
                assert all(truth[s.id] == list(s.objectives.values()) for s in query.solutions)
                query.choose(query.solutions[0])
                shown.append(query.solutions)
            case "state":
                run.volunteer.rank(pair := rng.sample(run.population(), 2))
                shown.append(pair)
            case "undo":
                run.undo()
        ranking = run.population()
        assert {s.id: list(s.objectives.values()) for s in ranking} == truth
        for solution in ranking:
            is_beaten = any(dominates(other, truth[solution.id]) for other in truth.values())
            assert is_beaten == (solution.front > 0)

    def facts(solutions):
        return {s.id: (s.label, s.objectives) for s in solutions}

    assert [facts(answer.solutions) for answer in run.preferences()] == list(map(facts, shown))


def test_new_version_of_a_table_is_matched_with_the_old_however_it_was_sorted(client):
    run = client.create_run(Problem(diamonds()))
    old_ids = {row.label: row.id for row in run.rows()}
    run.volunteer.rank([s for name in ("Dora", "Ada") for s in run.population() if s.label == name])
    rows = {"Hana": [700, 2, 61], **dict(reversed(ROWS.items())), "Cleo": [480, 1, 63]}
    del rows["Bea"]
    preview = run.replace_rows(Problem(diamonds(rows)), dry_run=True)
    assert len(run.rows("Bea")) == 1
    update = run.replace_rows(Problem(diamonds(rows)))
    changes = {change.label: change.kind for change in update.changes}
    assert changes == {"Hana": "added", "Cleo": "corrected", "Bea": "removed"}
    assert (preview.changes, update.lapsed_preference_ids) == (update.changes, [])
    assert [(row.row_number, row.label) for row in run.rows()] == list(enumerate(rows, 1))
    new_ids = {row.label: row.id for row in run.rows()}
    assert new_ids.pop("Hana") not in old_ids.values()
    assert new_ids.items() < old_ids.items()
    revision = run.info.revision
    assert run.replace_rows(Problem(diamonds(rows))).explanation == "No row has changed."
    assert run.info.revision == revision


def test_rows_without_labels_are_known_by_their_values_and_with_ids_by_those(client):
    run = client.create_run(Problem(table([[1, 9], [5, 5], [9, 1]])))
    update = run.replace_rows(Problem(table([[0, 20], [1, 9], [5, 5], [9, 1]])))
    assert (update.added_count, update.corrected_count, update.removed_count) == (1, 0, 0)

    def with_ids(**labels):
        problem = table(np.eye(2).tolist())
        for row, (name, label) in zip(problem["table"]["rows"], labels.items(), strict=True):
            row |= {"id": name, "label": label}
        return Problem(problem)

    run = client.create_run(with_ids(a="Ann", b="Bob"))
    assert {solution.id for solution in run.next_query().solutions} == {"a", "b"}
    [change] = run.replace_rows(with_ids(a="Anne", b="Bob")).changes
    assert (change.id, change.description) == ("a", 'was called "Ann"')
