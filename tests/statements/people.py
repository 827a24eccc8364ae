"""Runs with default settings, and people who answer them, through a stock gRPC client."""

import numpy as np
from google.protobuf.json_format import MessageToDict

from bcemo.v1 import run_pb2
from bcemo_client import load_problem
from tests.support import ROOT


def example(name):
    return MessageToDict(load_problem(ROOT / "examples" / f"{name}.toml").request.problem)


OFFICES, CRASH = example("offices"), example("crashworthiness")
THRIFTY = np.array([-1 / 2500, 1 / 80, -1 / 15, -1 / 40])  # Campus East suits it best.


def linear(weights):
    return lambda objectives: float(np.dot(weights, objectives))


class Run:
    """`run.GetRun()` is that call on this run."""

    def __init__(self, api, problem, seed=1, answers_from="", **settings):
        created = api.CreateRun(
            problem=problem, settings={"seed": seed, **settings}, answers_from_run_id=answers_from
        )
        self.api, self.id = api, created.run.id

    def __getattr__(self, name):
        return lambda **fields: getattr(self.api, name)(run_id=self.id, **fields)

    @property
    def info(self):
        return self.GetRun().run

    @property
    def status(self):
        return run_pb2.LearningStatus.Name(self.info.learning_status).split("STATUS_")[1]

    @property
    def reason(self):
        return run_pb2.FinishReason.Name(self.info.finish_reason).split("REASON_")[1]

    def advice(self):
        return self.GetRecommendation().recommendation

    def best(self):
        return self.advice().solution

    def ranking(self):
        return self.api.population(self.id)

    def named(self, label):
        return next(solution for solution in self.ranking() if solution.label == label)

    def answer(self, value, most=1000):
        """Picks the best of each query by `value`, and returns how many there were."""
        for count in range(most):
            if not (query := self.GetQuery().query).id:
                return count
            best = max(query.solutions, key=lambda solution: value(solution.objectives))
            self.api.answer(self.id, query, best_id=best.id)
        return most

    def prefer(self, *solutions, **fields):
        tiers = [{"solution_ids": [solution.id]} for solution in solutions]
        return self.SubmitPreference(answer={"ranking": {"tiers": tiers}}, **fields)

    def aspire(self, objectives):
        return self.SubmitPreference(answer={"aspiration": {"objectives": list(objectives)}})

    def observe(self, options, chosen, **fields):
        observed = {"options": [{"objectives": list(o)} for o in options], "chosen": chosen}
        return self.SubmitPreference(answer={"observed": observed}, **fields)

    def scores(self, options):
        return self.ScoreOptions(options=[{"objectives": list(o)} for o in options]).scores

    def limit(self, **bounds):
        items = [{"objective": name, **bound} for name, bound in bounds.items()]
        return self.UpdateRun(limits={"items": items}).run
