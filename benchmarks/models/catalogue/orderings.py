"""Models whose variable is a permutation."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from benchmarks.models.model import Evaluation, Model
from benchmarks.models.solvers.enumeration import Enumeration, efficient_orders
from benchmarks.models.solvers.highs import Cut, Highs, Program
from benchmarks.models.tastes import Floats
from benchmarks.models.writing import distances, document, variable

CITIES = 30


def job_sequence() -> Model:
    """Sixteen jobs on one machine: penalties for lateness against the cost of work in progress."""
    rng = np.random.default_rng(14)
    hours, penalty, holding = rng.integers([2, 1, 1], [20, 10, 10], (16, 3)).T
    due = (hours.sum() * rng.uniform(0.15, 0.85, 16)).round()

    def evaluate(x: Floats) -> Evaluation:
        order = x.astype(int)
        done = hours[order].cumsum(axis=1)
        late = (done - due[order]).clip(0)
        return Evaluation(
            [(penalty[order] * late).sum(axis=1), (holding[order] * done).sum(axis=1)]
        )

    def added(jobs: list[int], last: int) -> Floats:
        done = hours[jobs].sum()
        return np.array([penalty[last] * max(done - due[last], 0), holding[last] * done])

    problem = document(
        [variable("order", "permutation", size=16)],
        data={"hours": hours, "due": due, "penalty": penalty, "holding": holding},
        definitions={"done": "cumsum(hours[order])"},
        minimize={
            "lateness": "sum(penalty[order] * max(done - due[order], 0))",
            "in_progress": "holding[order] @ done",
        },
    )
    solver = Enumeration(lambda _: [efficient_orders(16, added)])
    return Model("job_sequence", problem, evaluate, solver)


def layout() -> Model:
    """Ten departments in ten bays (quadratic assignment): short hauls, and noise kept apart."""
    rng = np.random.default_rng(15)
    bays = np.array(list(np.ndindex(2, 5))) * [14, 10] + rng.uniform(-2, 2, (10, 2))
    metres = distances(bays, bays)
    origin, destination = np.argwhere(np.triu(rng.random((10, 10)) < 0.6, 1)).T
    loads, nuisance = rng.integers([1, 0], [40, 6], (len(origin), 2)).T

    def evaluate(x: Floats) -> Evaluation:
        bay = x.astype(int)
        apart = metres[bay[:, origin], bay[:, destination]]
        return Evaluation([apart @ loads, 100 / apart @ nuisance])

    problem = document(
        [variable("bay", "permutation", size=10)],
        data={"metres": metres, "origin": origin, "destination": destination}
        | {"loads": loads, "nuisance": nuisance},
        definitions={"apart": "metres[bay[origin], bay[destination]]"},
        minimize={"haulage": "loads @ apart", "disturbance": "sum(100 * nuisance / apart)"},
    )
    return Model("layout", problem, evaluate, Enumeration())


def round_trip(second_cost: str, seed: int) -> Model:
    """Distance against a second cost: another map's, a random one, or a one-way one."""
    rng = np.random.default_rng(seed)
    km, other_map = (distances(places, places) for places in rng.uniform(0, 100, (2, CITIES, 2)))
    one_way = rng.integers(1, 100, km.shape) * (1 - np.eye(CITIES))
    both_ways = np.triu(one_way) + np.triu(one_way).T
    toll = {"map": other_map, "random": both_ways, "one_way": one_way}[second_cost]

    def evaluate(x: Floats) -> Evaluation:
        tour = x.astype(int)
        legs = tour, np.roll(tour, -1, axis=1)
        return Evaluation([km[legs].sum(axis=1), toll[legs].sum(axis=1)])

    problem = document(
        [variable("tour", "permutation", size=CITIES)],
        data={"km": km, "toll": toll},
        minimize={
            "distance": "sum(km[tour, roll(tour, -1)])",
            "tolls": "sum(toll[tour, roll(tour, -1)])",
        },
    )
    return Model(f"tour_{second_cost}_{seed}", problem, evaluate, _Legs(km, toll))


class _Legs(Highs):
    """A binary for each leg, with subtours cut as they appear (Dantzig, Fulkerson and Johnson)."""

    def __init__(self, *costs: Floats) -> None:
        super().__init__()
        self._costs = costs

    def program(self, model: Model) -> Program:
        upper = 1 - np.eye(CITIES).ravel()
        return Program(self._evaluate, 0 * upper, upper, np.ones(CITIES**2), _tour, _subtour_cuts)

    def _evaluate(self, z: Floats) -> Evaluation:
        legs, (a, b) = z.reshape(-1, CITIES, CITIES), np.triu_indices(CITIES, 1)
        return Evaluation(
            [z @ cost.ravel() for cost in self._costs],
            [(legs[:, a, b] + legs[:, b, a], 1)],
            [(legs.sum(axis=1), 1), (legs.sum(axis=2), 1)],
        )


def _subtour_cuts(legs: Floats) -> list[Cut]:
    count, labels = connected_components(legs.reshape(CITIES, CITIES))
    groups = [labels == label for label in range(count)] if count > 1 else []
    return [(np.outer(group, group).ravel() * 1.0, -np.inf, group.sum() - 1) for group in groups]


def _tour(legs: Floats) -> Floats:
    following, tour = legs.reshape(CITIES, CITIES).argmax(axis=1), [0]
    while len(tour) < CITIES:
        tour.append(following[tour[-1]])
    return np.array(tour, float)
