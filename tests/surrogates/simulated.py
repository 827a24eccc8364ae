"""Runs of the surrogate strategy, with a worker and a simulated decision maker."""

from bcemo_client import Problem, Settings, Worker
from tests.support import real


def problem(variables=None, noisy=False, **more):
    objectives = [
        {"name": "cost", "direction": "minimize", "noisy": noisy},
        {"name": "gain", "direction": "maximize"},
    ]
    variables = variables or [real("x"), real("y")]
    return Problem({"external": {"variables": variables, "objectives": objectives, **more}})


def value(objectives):
    """On the front of `tests.simulators.simulate` it peaks at x = 0.25, with 0.125."""
    return objectives["gain"] - 2 * objectives["cost"]


def answer(query, taste=value):
    query.choose(max(query.solutions, key=lambda solution: taste(solution.objectives)))


def solved(client, problem, simulate, budget, taste=value, **settings):
    """The finished run, and the designs that were evaluated."""
    run = client.create_run(problem, Settings(seed=1, max_evaluations=budget, **settings))
    return run, finish(run, simulate, taste)


def finish(run, simulate, taste=value):
    evaluated = []
    run.use(Worker(lambda design: evaluated.append(dict(design)) or simulate(design)))
    for query in run.queries():
        answer(query, taste)
    return evaluated
