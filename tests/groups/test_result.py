"""The group's choice, against the best that enumeration finds for the members' true tastes."""

import itertools

import numpy as np
import pytest

from bcemo_client import (
    Landscape,
    Limit,
    NoSolutionError,
    Participant,
    PausedError,
    Problem,
    Settings,
    SvmRank,
    Worker,
)
from tests.external import external
from tests.groups.committees import (
    BOTH,
    LEFT,
    RIGHT,
    answer,
    front_of,
    losses,
    pair,
    play,
    regret,
    weighing,
)
from tests.simulators import simulate, values
from tests.support import KINDS, TRADE_OFF, formula, real, table

RULES = "average", "fairest"
QUICK = {"seed": 1, "max_queries": 7, "initial_generations": 30, "final_generations": 30}
QUICK |= {"generations_per_query": 3, "population_size": 50}
GRID = np.linspace(0, 1, 201)
CURVE = np.column_stack((GRID**2, (1 - GRID) ** 2))  # The front of TRADE_OFF.
ON_CURVE = {"a": weighing(-1, -4), "b": weighing(-1, -3), "c": weighing(-5, -1)}


def choice_under(rule, run):
    run.group.update(rule=rule)
    assert run.group.wait().state == "finished"
    return run.best()


@pytest.mark.parametrize("learner", [{}, {"svm_rank": SvmRank()}], ids=["bayesian", "svm_rank"])
def test_table(owner, learner):
    directions = np.random.default_rng(0).dirichlet([1] * 3, 60)
    costs = (1 - directions / np.linalg.norm(directions, axis=1, keepdims=True)) * [1, 50, 2000]
    tastes = {
        "a": weighing(-6, -1 / 50, -1 / 2000),
        "b": weighing(-5, -2 / 50, -1 / 2000),
        "c": weighing(-1, -1 / 50, -6 / 2000),
    }
    settings = Settings(seed=1, max_queries=4 if learner else 8, **learner)
    run = owner.create_run(Problem(table(costs.tolist())), settings, participants=[*tastes])
    play(run, tastes)
    choices = {rule: choice_under(rule, run) for rule in RULES}
    for rule, choice in choices.items():
        assert regret(tastes, costs, choice, rule) < (0.15 if learner else 0.08)
    assert choices["average"].id != choices["fairest"].id


def test_formulas_cover_each_favourite_and_end_on_the_groups(owner):
    run = owner.create_run(Problem(TRADE_OFF), Settings(**QUICK), participants=[*ON_CURVE])
    assert play(run, ON_CURVE).info.state == "finished"  # Without the owner's help.
    for rule in RULES:
        assert regret(ON_CURVE, CURVE, choice_under(rule, run), rule) < 0.06
    for name, one in run.group.overview().participants.items():
        assert one.favourite.id == run.participant(name).best().id
        assert regret({name: ON_CURVE[name]}, CURVE, one.favourite) < 0.02


def test_linear_model_is_proven_best_for_the_learned_tastes(owner):
    gains, sizes = np.random.default_rng(1).integers(1, 40, (2, 10)), np.arange(3, 13)
    data = {"a": gains[0], "b": gains[1], "size": sizes}
    model = formula(
        [{"name": "x", "binary": {}, "count": 10}],
        maximize=["a @ x", "b @ x"],
        constraints=[{"name": "room", "formula": "size @ x", "upper": 30}],
        data={name: column.tolist() for name, column in data.items()},
    )
    designs = np.array(list(itertools.product((0, 1), repeat=10)))
    front = -front_of(-designs[designs @ sizes <= 30] @ gains.T)
    tastes = {"a": weighing(4, 1), "b": weighing(1, 4)}
    run = owner.create_run(Problem(model), Settings(seed=1, max_queries=5), participants=[*tastes])
    best = choice_under("fairest", play(run, tastes))
    scores = run.score_options({"f1": a, "f2": b} for a, b in front)
    assert list(best.objectives.values()) == list(front[np.argmax([s.value for s in scores])])
    assert run.info.search_status == "proven_best"
    assert regret(tastes, front, best, "fairest") < 0.05


def knapsack_front(_):
    items = KINDS["knapsack"]["knapsack"]["items"]
    sums = [
        np.sum([i["profits"] for i in five], axis=0) for five in itertools.combinations(items, 5)
    ]
    return -front_of(-np.array(sums))


LANDSCAPE = {"variable_count": 10, "random": {"max_orders": [1, 1], "seed": 3, "sigma": 1}}


def landscape_front(client):
    everything = (f"{number:010b}" for number in range(2**10))
    found = client.evaluate_landscape(Landscape.random(10, [1, 1], seed=3, sigma=1), everything)
    return -front_of(-np.transpose(found.values))


def dtlz2_front(_):
    return np.column_stack((np.cos(GRID * np.pi / 2), np.sin(GRID * np.pi / 2)))


@pytest.mark.parametrize(
    ("problem", "true_front", "sign"),
    [
        (KINDS["knapsack"], knapsack_front, 1),
        ({"landscape": LANDSCAPE}, landscape_front, 1),
        (
            {"benchmark": {"name": "dtlz2", "variable_count": 3, "objective_count": 2}},
            dtlz2_front,
            -1,
        ),
    ],
    ids=["knapsack", "landscape", "benchmark"],
)
def test_other_kinds(owner, problem, true_front, sign):
    front = true_front(owner)
    units = sign / np.ptp(front, axis=0)
    shares = {"a": (4, 1), "b": (1, 5), "c": (1, 4)}
    tastes = {name: weighing(*(units * own)) for name, own in shares.items()}
    run = play(
        owner.create_run(Problem(problem), Settings(**QUICK), participants=[*tastes]), tastes
    )
    assert regret(tastes, front, run.best()) < 0.03
    assert regret(tastes, front, run.participant("a").best()) > 0.1


@pytest.mark.parametrize(
    "budget",
    [
        {"max_evaluations": 20},
        {"max_evaluations": 400, "population_size": 20, "strategy": "evolution"},
    ],
    ids=["surrogate", "evolution"],
)
def test_simulator(owner, budget):
    tastes = {"a": weighing(-2, 1), "b": weighing(-1, 1.6)}
    settings = Settings(seed=1, max_queries=5, **budget)
    run = owner.create_run(Problem(external()), settings, participants=[*tastes])
    assert run.participant("a").info.state == "awaiting_evaluations"
    run.use(Worker(simulate, concurrency=2 if run.info.settings.strategy == "surrogate" else 20))
    assert play(run, tastes).info.evaluation_count <= 0.8 * budget["max_evaluations"]
    assert run.group.wait().evaluation_count == budget["max_evaluations"]
    assert not run.best().estimated
    assert regret(tastes, np.array([values(x, 0) for x in GRID]), run.best()) < 0.05


def test_nobody_is_told_that_there_is_nothing_to_ask_before_anything_is_feasible(owner):
    corner = [{"name": "corner", "lower": 3.6}]
    problem = external([real(name) for name in "xyabcd"], constraints=corner)
    settings = Settings(seed=1, population_size=20, initial_generations=1, strategy="evolution")
    run = owner.create_run(Problem(problem), settings, participants=["a", "b"])

    def evaluate(designs):
        return [simulate(one) | {"corner": sum(one[name] for name in "abcd")} for one in designs]

    run.use(Worker(evaluate, batch_size=20))
    assert run.participant("a").next_query().info.generation > 2


def test_members_are_asked_in_full_after_an_outage(owner):
    settings = Settings(seed=1, max_queries=3, max_evaluations=16)
    run = owner.create_run(Problem(external()), settings, participants=["a"])
    with pytest.raises(PausedError):
        run.work(Worker(lambda _: 1 / 0))
    run.retry_failed()
    run.use(Worker(simulate))
    assert play(run, {"a": weighing(-2, 1)}).info.answer_count == 3


def test_the_overview_follows_each_change_of_a_favourite(owner):
    run = play(pair(owner), BOTH)
    left = run.participant("left")

    def favourite():  # Asked often enough that each job process has seen it.
        [row] = {run.group.overview().participants["left"].favourite.row_number for _ in range(6)}
        return row

    assert favourite() == 1
    rows = {solution.row_number: solution for solution in left.population()}
    left.volunteer.rank([rows[3], rows[1]])
    assert favourite() == left.best().row_number != 1
    run.update(limits={"f1": Limit(lower=70)})
    assert favourite() == 4


def test_rules_and_weights(either_owner):
    run = play(pair(either_owner), BOTH)
    assert run.best().row_number == 2
    overview = run.group.overview()
    assert overview.other_choice.solution.row_number == 3
    assert [one.favourite.row_number for one in overview.participants.values()] == [1, 5]
    assert overview.participants["left"].loss < 0.3 < overview.participants["right"].loss
    assert choice_under("fairest", run).row_number == 3
    run.group.update(rule="average")
    for weight, row in ((10, 5), (0, 1), (1, 2)):
        run.group.change("right", weight=weight)
        assert run.best().row_number == row
    assert run.participant("right").best().row_number == 5


def test_units_make_nobody_louder(owner):
    rows = [[1e6 * left + 7e9, 1e-4 * right] for left, right in front_of(CURVE[::20])]
    run = play(pair(owner, rows=rows, group_rule="fairest"), BOTH)
    assert run.best().row_number in (5, 6, 7)


def test_losses_are_on_each_members_own_scale(owner):
    run = play(pair(owner, [*ON_CURVE], CURVE[::5].tolist(), max_queries=10), ON_CURVE)
    overview = run.group.overview()
    truth = losses(ON_CURVE, CURVE[::5], [list(overview.choice.solution.objectives.values())])
    told = [one.loss for one in overview.participants.values()]
    assert told == pytest.approx(truth.ravel(), abs=0.15)
    assert overview.choice.average_loss == pytest.approx(np.mean(told), abs=0.01)
    assert overview.choice.worst_off.id == "c"


def test_missing_members_are_not_counted(owner):
    people = ["left", "absent", "skipping", "undoing", Participant("loud", weight=1000)]
    run = play(pair(owner, people), {"left": LEFT})
    run.participant("skipping").next_query().skip()
    answer(run.participant("undoing"), RIGHT)
    run.participant("undoing").undo()
    overview, alone = run.group.overview(), play(pair(owner, ["left"]), {"left": LEFT})
    assert [one.missing for one in overview.participants.values()] == [False] + [True] * 4
    assert "absent, skipping, undoing and loud are missing" in overview.wording.turnout
    assert [(s.id, s.value) for s in run.population()] == [
        (s.id, s.value) for s in alone.population()
    ]
    assert (run.info.state, alone.info.state) == ("awaiting_preference", "finished")


def test_limits_bind_the_group_until_the_owner_lifts_them(either_owner):
    run = play(pair(either_owner), BOTH)
    left, right = map(run.participant, BOTH)
    right.update(limits={"f2": Limit(upper=30)})
    assert [s.row_number for s in run.population() if s.feasible] in ([4, 5], [5, 4])
    [stated] = run.group.overview().limits
    assert (stated.participant.id, stated.objective, stated.limit.upper) == ("right", "f2", 30)
    assert (left.refresh().limits, left.best().row_number) == ({}, 1)

    run.update(limits={"f1": Limit(lower=5)})  # The owner's bind each member too.
    assert (set(run.info.limits), set(run.info.own_limits)) == ({"f1", "f2"}, {"f1"})
    assert (left.best().row_number, left.refresh().own_limits) == (2, {})

    left.update(limits={"f1": Limit(upper=50)})
    with pytest.raises(NoSolutionError):
        run.best()
    assert "Nothing found meets" in run.group.overview().wording.limits
    right.update(limits={})
    assert run.best().row_number in (2, 3)
    run.group.remove("left")
    assert run.best().row_number == 5


def test_search_goes_where_a_members_limit_sends_it(owner):
    run = owner.create_run(Problem(TRADE_OFF), Settings(**QUICK), participants=[*ON_CURVE])
    play(run, ON_CURVE).participant("c").update(limits={"f1": Limit(upper=0.09)})
    run.group.wait()
    assert run.best().objectives["f1"] <= 0.09
    assert run.participant("a").best().objectives["f1"] > 0.4
    run.participant("c").update(limits={})
    run.group.wait()
    assert regret(ON_CURVE, CURVE, run.best()) < 0.06


def test_changed_rows_reach_the_group_and_each_member(either_owner):
    run = play(pair(either_owner), {"left": LEFT})
    right = run.participant("right")
    answer(right, RIGHT, 2)
    query = right.next_query()
    gone = query.solutions[0].id
    update = run.update_rows(add=[{"id": "new", "f1": 3, "f2": 4}], remove=gone)
    assert (update.recommendation_changed, run.best().id) == (True, "new")
    following = right.next_query()
    assert following.id != query.id
    assert gone not in [s.id for s in (*following.solutions, *run.participant("left").population())]
    assert len(right.preferences()) == right.info.spent_query_count == 2
    run.update_rows(correct={"new": {"f1": 101, "f2": 101}})
    assert run.population()[-1].id == right.population()[-1].id == "new"


def test_observed_choices_and_scores_are_each_members_own(owner):
    run, options = (
        pair(owner, ["left", "right", "absent"]),
        [{"f1": 5, "f2": 90}, {"f1": 90, "f2": 5}],
    )
    for chosen, name in enumerate(BOTH):
        for _ in range(3):
            run.participant(name).volunteer.observe(options, chosen)
    left, right = (run.participant(name).score_options(options)[0].chance for name in BOTH)
    assert right < 0.3 < 0.7 < left
    run.group.change("left", weight=3)
    assert run.score_options(options)[0].chance == pytest.approx((3 * left + right) / 4, abs=0.03)
