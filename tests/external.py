"""An external problem, and a worker on the raw API."""

import sqlite3
from contextlib import closing

from tests.simulators import values
from tests.support import real

OBJECTIVES = [
    {"name": "cost", "direction": "DIRECTION_MINIMIZE"},
    {"name": "gain", "direction": "DIRECTION_MAXIMIZE"},
]
SHORT = {"seed": 1, "population_size": 6, "max_queries": 2, "query_size": 2}
SHORT |= {"initial_generations": 1, "generations_per_query": 1, "final_generations": 1}


def external(variables=None, **more):
    variables = variables or [real("x"), real("y")]
    return {"external": {"variables": variables, "objectives": OBJECTIVES, **more}}


class RawRun:
    def __init__(self, api, problem=None, settings=SHORT, **request):
        self.api = api
        self.created = api.CreateRun(
            problem=problem or external(), settings=settings, **request
        ).run
        self.id = self.created.id
        self.evaluated = []

    @classmethod
    def existing(cls, api, run_id):
        run = object.__new__(cls)
        run.api, run.id, run.evaluated = api, run_id, []
        return run

    def __getattr__(self, method):
        if not method[0].isupper():
            raise AttributeError(method)
        return lambda **fields: getattr(self.api, method)(run_id=self.id, **fields)

    def lease(self, count=1000, **terms):
        return list(self.LeaseEvaluations(max_count=count, **terms).candidates)

    def report(self, candidates):
        self.evaluated += [tuple(candidate.variables) for candidate in candidates]
        results = [{"candidate_id": c.id, "objectives": values(*c.variables)} for c in candidates]
        return self.SubmitEvaluations(results=results)

    def work(self):
        """Until the run needs no evaluations."""
        while candidates := self.lease():
            self.report(candidates)
        return self.GetQuery()

    def answer(self, query):
        best = min(query.solutions, key=lambda s: 2 * s.objectives[0] - s.objectives[1])
        return self.api.answer(self.id, query, best_id=best.id)

    def finish(self):
        while (reply := self.work()).HasField("query"):
            self.answer(reply.query)
        return reply.run

    def outcome(self):
        return self.GetRun().run.revision, self.api.population(self.id)


def let_pass(server, run_id, seconds):
    """Moves all of a run's times into the past."""
    columns = "first_lease_time", "lease_time", "report_time", "lease_expiry"
    changes = ", ".join(f"{name} = {name} - ({name} > 0) * {seconds * 10**6}" for name in columns)
    with closing(sqlite3.connect(server.database, timeout=30)) as database, database:
        database.execute(f"UPDATE candidates SET {changes} WHERE run_id = ?", [run_id])
