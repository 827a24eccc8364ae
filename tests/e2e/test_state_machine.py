"""Every call in any order, with restarts, against a simple model of what was acknowledged."""

import contextlib
import itertools
import os
import uuid

import moocore
import numpy as np
import pytest
from google.protobuf.json_format import MessageToDict
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from bcemo.v1 import problem_pb2, run_pb2
from tests.support import KINDS, Api, Conversation, RefusedError

NUMBER = st.integers(0, 50)
EXAMPLES = int(os.environ.get("STATE_MACHINE_EXAMPLES", 4))  # For each kind of problem.


def pick(items, number):
    return items[number % len(items)]


def meaning(answer):
    """An answer without the orders that mean nothing."""
    tiers = [sorted(tier["solution_ids"]) for tier in answer.get("ranking", {}).get("tiers", [])]
    pairs = sorted(tuple(sorted(p.items())) for p in answer.get("comparisons", {}).get("pairs", []))
    return {**answer, "ranking": tiers, "comparisons": pairs}


@st.composite
def answers(draw):
    """A function from the solutions on offer to an answer, which may be a bad one."""
    kind = draw(st.sampled_from(["best", "ranking", "comparisons", "aspiration", "skip"]))
    numbers = draw(st.lists(NUMBER, min_size=3, max_size=3))

    def answer(solutions):
        a, b, c = (pick(solutions, number) for number in numbers)
        return {
            "best": {"best_id": a.id},
            "ranking": {
                "ranking": {"tiers": [{"solution_ids": [a.id]}, {"solution_ids": [b.id, c.id]}]}
            },
            "comparisons": {"comparisons": {"pairs": [{"better_id": a.id, "worse_id": b.id}]}},
            "aspiration": {"aspiration": {"objectives": list(a.objectives)}},
            "skip": {"skip": {}},
        }[kind]

    return answer


class Conversing(RuleBasedStateMachine):
    def __init__(self, server, problem, tally):
        super().__init__()
        self.server, self.problem, self.tally = server, problem, tally
        self.api = Api(server.address)

    @initialize(run_seed=NUMBER, between=st.sampled_from([2, 0]), final=st.sampled_from([3, 0]))
    def create(self, run_seed, between, final):
        self.run_id = self.api.create(
            self.problem,
            seed=run_seed,
            population_size=12,
            initial_generations=3,
            generations_per_query=between,
            final_generations=final,
            max_queries=5,
            query_size=3,
        )
        self.queries, self.sent = [], []
        self.acknowledged, self.retracted, self.limits = {}, set(), []
        self.last = self.api.GetRun(run_id=self.run_id).run
        self.get_query()

    def snapshot(self):
        methods = (self.api.GetRun, self.api.GetPopulation, self.api.ListPreferences)
        return [method(run_id=self.run_id) for method in methods]

    def change(self, method, **fields):
        """The reply, or None for a refusal, which must have changed nothing."""
        if method != "RetractPreference":
            fields["request_id"] = str(uuid.uuid4())
        try:
            reply = getattr(self.api, method)(run_id=self.run_id, **fields)
        except RefusedError as refusal:
            code, reply = refusal.code, None
            assert code in ("INVALID_ARGUMENT", "FAILED_PRECONDITION", "NOT_FOUND")
            assert self.snapshot() == self.seen
        else:
            self.sent.append((method, fields))
        self.tally.add((method, reply is not None))
        return reply

    def note(self, preference_id, answer, shown=None):
        assert self.acknowledged.setdefault(preference_id, (meaning(answer), shown))[0] == meaning(
            answer
        )

    @rule()
    def get_query(self):
        reply = self.api.GetQuery(run_id=self.run_id)
        assert reply.HasField("query") == (reply.run.state != run_pb2.RUN_STATE_FINISHED)
        if reply.HasField("query"):
            self.queries.append(reply.query)
            assert all(self.meets_limits(solution, reply.run) for solution in reply.query.solutions)

    @rule(
        generations=st.sampled_from([None, 0, 1, 2, -1]), stop=st.sampled_from([False] * 5 + [True])
    )
    def step(self, generations, stop):
        self.change("Step", generations=generations, stop_asking=stop)

    @precondition(lambda self: self.queries)
    @rule(answer=answers(), age=st.sampled_from([0, 0, 0, 1, 2]), then_ask=st.booleans())
    def answer(self, answer, age, then_ask):
        query = pick(self.queries[::-1], age)
        given = answer(query.solutions)
        if reply := self.change("SubmitPreference", query_id=query.id, answer=given):
            self.note(reply.preference_id, given, query.solutions)
        if then_ask:
            self.get_query()

    @rule(answer=answers())
    def answer_on_a_stream(self, answer):
        with Conversation(self.api, run_id=self.run_id) as stream:
            kind, opening = stream.receive()
            if kind == "query":
                given = answer(opening.query.solutions)
                stream.send(submit={"query_id": opening.query.id, "answer": given})
                stream.stop_sending()
                kind, reply = stream.receive()
                if kind == "acknowledged":
                    self.note(reply.acknowledged.preference_id, given, opening.query.solutions)
                else:
                    assert (kind, reply.run) == ("rejected", opening.run)
                self.tally.add(("Interact", kind == "acknowledged"))
            while stream.receive()[0] != "end":
                pass

    @rule(answer=answers())
    def volunteer(self, answer):
        seen = [solution for query in self.queries for solution in query.solutions]
        given = answer(seen + self.api.population(self.run_id))
        if reply := self.change("SubmitPreference", answer=given):
            self.note(reply.preference_id, given)

    @rule(number=NUMBER)
    def retract(self, number):
        preference_id = pick([*reversed(self.acknowledged), "unknown"], number)
        if self.change("RetractPreference", preference_id=preference_id):
            self.retracted.add(preference_id)

    @rule(
        bounds=st.lists(st.tuples(NUMBER, NUMBER, st.sampled_from(["lower", "upper"])), max_size=2)
    )
    def limit(self, bounds):
        population, items = self.api.population(self.run_id), []
        for objective, solution, side in bounds:
            column = objective % len(self.last.objectives)
            bound = pick(population, solution).objectives[column] + (solution > 45) * 1e6
            items.append({"objective": self.last.objectives[column].name, side: bound})
        if self.change("UpdateRun", limits={"items": items}):
            self.limits = items

    @rule(queries=st.none() | st.integers(-1, 12), final=st.none() | st.integers(0, 8))
    def budget(self, queries, final):
        self.change("UpdateRun", max_queries=queries, final_generations=final)

    @precondition(lambda self: self.sent)
    @rule(number=NUMBER)
    def repeat(self, number):
        method, fields = pick(self.sent, number)
        getattr(self.api, method)(run_id=self.run_id, **fields)
        assert self.snapshot() == self.seen

    @invariant()
    def promises_hold(self):
        """The next rule starts from `self.seen`."""
        self.seen = described, ranking, history = self.snapshot()
        self.no_acknowledged_answer_is_missing(history.preferences)
        self.run_only_moves_forward(described.run)
        self.population_is_in_order(described.run, ranking.solutions)
        if next(self.server.steps) % 160 == 100:  # Too slow to be a rule like the others.
            self.restart_changes_nothing()

    def restart_changes_nothing(self):
        self.server.kill(with_workers=True)
        self.server.start()
        self.api = Api(self.server.address)
        assert self.snapshot() == self.seen
        self.tally.add(("restart", True))

    def meets_limits(self, solution, run):
        named = dict(zip((o.name for o in run.objectives), solution.objectives, strict=True))
        return all(
            item.get("lower", -np.inf) <= named[item["objective"]] <= item.get("upper", np.inf)
            for item in self.limits
        )

    def no_acknowledged_answer_is_missing(self, listed):
        assert [entry.id for entry in listed] == list(self.acknowledged)
        for entry in listed:
            answer, shown = self.acknowledged[entry.id]
            assert meaning(MessageToDict(entry.answer, preserving_proto_field_name=True)) == answer
            assert shown is None or list(entry.solutions) == list(shown)
            assert entry.retracted == (entry.id in self.retracted)

    def run_only_moves_forward(self, run):
        assert run.revision > self.last.revision or run == self.last
        assert run.generation >= self.last.generation
        assert run.answer_count == len(self.acknowledged) - len(self.retracted)
        assert run.spent_query_count >= 0
        if run.state == run_pb2.RUN_STATE_AWAITING_PREFERENCE:
            assert run.spent_query_count < run.settings.max_queries
        if run.finish_reason == run_pb2.FINISH_REASON_LEARNER_SETTLED:
            assert self.api.GetRecommendation(run_id=run.id).recommendation.expected_loss <= 0.005
        self.last = run

    def population_is_in_order(self, run, population):
        assert (
            0 < len({s.id for s in population}) == len(population) <= run.settings.population_size
        )
        keys = [
            (not s.feasible, 0 if s.HasField("score") else s.front, -s.value) for s in population
        ]
        assert keys == sorted(keys)
        assert np.isfinite(keys).all()
        for solution in population:
            bounded = zip(solution.constraints, run.constraints, strict=True)
            meets_constraints = all(value <= constraint.upper for value, constraint in bounded)
            assert solution.feasible == (meets_constraints and self.meets_limits(solution, run))
        if feasible := [solution for solution in population if solution.feasible]:
            maximised = [o.direction == problem_pb2.DIRECTION_MAXIMIZE for o in run.objectives]
            fronts = moocore.pareto_rank([s.objectives[:] for s in feasible], maximise=maximised)
            assert [solution.front for solution in feasible] == fronts.tolist()
        assert bool(run.unmet_limits or run.unmet_constraints) == (not feasible)

    def teardown(self):
        with contextlib.suppress(AttributeError):
            self.api.DeleteRun(run_id=self.run_id)
        self.api.channel.close()


@pytest.mark.parametrize("kind", KINDS)
def test_any_order_of_calls_keeps_the_promises(killable_server, kind):
    killable_server.steps, tally = itertools.count(), set()
    killable_server.log_path.write_text("")
    changes = ["SubmitPreference", "RetractPreference", "UpdateRun", "Step", "Interact", "restart"]
    wanted = {*((name, True) for name in changes), ("SubmitPreference", False)}
    options = settings(
        max_examples=EXAMPLES, stateful_step_count=40, suppress_health_check=list(HealthCheck)
    )
    for number in range(10):  # Until every kind of change has really happened.
        machine = seed(number)(lambda: Conversing(killable_server, KINDS[kind], tally))
        run_state_machine_as_test(machine, settings=options)
        if tally >= wanted:
            break
    assert tally >= wanted
    assert not [entry for entry in killable_server.log() if entry["level"] != "info"]
