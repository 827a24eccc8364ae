"""Simulated committees, and what they ought to choose, by brute force."""

import numpy as np

from bcemo_client import Problem, Settings, SimulatedDecisionMaker
from tests.support import Api, table

OPERATOR = "s3cret"
# Each row is a loss for `left` and one for `right`, who care about one column each. So the average
# rule takes row 2, the fairest row 3, and a member who counts ten times gets their own favourite.
ROWS = [[0, 100], [10, 60], [42, 42], [75, 22], [100, 0]]
LEFT, RIGHT = (lambda z: -z["f1"]), (lambda z: -z["f2"])
BOTH = {"left": LEFT, "right": RIGHT}


def holder(server, secret):
    return Api(server.address, [("authorization", f"Bearer {secret}")])


def pair(client, participants=tuple(BOTH), rows=ROWS, **settings):
    problem, settings = Problem(table(rows)), Settings(**{"seed": 1, "max_queries": 5} | settings)
    return client.create_run(problem, settings, participants=participants)


def answer(view, taste, count=1):
    return [SimulatedDecisionMaker(taste).answer(view.next_query()) for _ in range(count)]


def play(run, tastes):
    """Each answers in turn, until they have all finished."""
    views = {name: run.participant(name) for name in tastes}
    while views:
        for name, view in list(views.items()):
            if query := view.next_query():
                SimulatedDecisionMaker(tastes[name]).answer(query)
            else:
                del views[name]
    run.refresh()
    return run


def weighing(*weights):
    return lambda objectives: np.dot(weights, list(objectives.values()))


def front_of(costs):
    found = []
    for row in np.unique(costs, axis=0):  # Sorted, so that a row comes after all that dominate it.
        if not any((kept <= row).all() for kept in found):
            found.append(row)
    return np.array(found)


def losses(tastes, front, points):
    """(members, points), each as a share of that member's range over the front."""

    def valued(rows):
        return np.array(
            [[taste(dict(enumerate(row))) for row in rows] for taste in tastes.values()]
        )

    best, worst = valued(front).max(axis=1)[:, None], valued(front).min(axis=1)[:, None]
    return (best - valued(points)) / (best - worst)


def regret(tastes, front, solution, rule="average"):
    """How much more the group loses by `solution` than by the best of the front."""
    points = [*front, list(solution.objectives.values())]
    combined = {"average": np.mean, "fairest": np.max}[rule](losses(tastes, front, points), axis=0)
    return combined[-1] - combined[:-1].min()
