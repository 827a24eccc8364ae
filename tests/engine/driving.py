"""Runs the engine's transitions directly, with no server, messages or database."""

import numpy as np
from msgspec.structs import replace

from bcemo_server.engine import answering, updates
from bcemo_server.engine.generations.local import LocalSearch
from bcemo_server.engine.generations.starting import start
from bcemo_server.engine.people.log import preferences
from bcemo_server.engine.results.standings import Standings
from bcemo_server.engine.settings import Settings
from bcemo_server.preferences.answers import Best
from bcemo_server.preferences.bayesian import BayesianSettings
from bcemo_server.problems.formula import FormulaSpec
from bcemo_server.problems.schema import Objective, ProblemSchema, Variable
from bcemo_server.problems.tables.table import TableSpec

X = Variable("x", "real", 0, 1)
LESS, MORE = Objective("less", False, formula="x"), Objective("more", True, formula="x")
LINE = FormulaSpec(ProblemSchema((X,), (LESS, MORE)), ()).build()  # Every x is Pareto-optimal.
ROWS = TableSpec(
    (LESS, MORE), np.arange(20.0).repeat(2).reshape(20, 2), (), np.arange(1, 21)
).build()
SETTINGS = Settings(
    seed=1,
    population_size=20,
    initial_generations=20,
    generations_per_query=5,
    final_generations=10,
    max_queries=6,
    learner=BayesianSettings(target_loss=0),
)


class Run:
    """Holds the latest state. Each method is one transition, and returns the run."""

    def __init__(self, problem=LINE, **changes):
        self.problem, self.state = problem, start(problem, replace(SETTINGS, **changes))

    @property
    def person(self):
        return self.state.sole_participant

    def place(self):
        """What it waits for, its phase and its generation."""
        progress = self.state.progress
        doing = (
            "finished" if progress.is_finished else "asking" if self.person.query else "searching"
        )
        return doing, progress.phase, progress.generation

    def search(self, generations=10**6):
        for _ in range(generations):
            if not self.state.may_search:
                break
            search = LocalSearch(self.problem, self.state.settings)
            self.state = search.next_generation(self.state)
        return self

    def answer(self, answer=None):
        """By default it searches on to a query, and chooses the lowest x."""
        query = self.search().person.query
        answer = answer or Best(int(query.solutions.objectives[:, 0].argmin()))
        self.state = answering.answer_query(self.state, self.person, query, answer)
        return self

    def retract(self, place):
        preference = preferences(self.person.log)[place]
        self.state = answering.retract(self.state, self.person, preference)
        return self

    def update(self, change=updates.update, **settings):
        self.state = change(self.state, replace(self.state.settings, **settings), self.problem)
        return self

    def finish(self):
        while self.search().person.query:
            self.answer()
        return self

    def ranked_x(self):
        population = self.state.population
        rows = Standings.of(self.state).rows(0, len(population))
        return population.solutions.objectives[rows, 0].tolist()
