"""How often the range of a predicted design in a question holds its true figure."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from bcemo_client import Client, Worker
from benchmarks.common import print_table, scratch_client
from benchmarks.simulators.cases import Case
from benchmarks.simulators.measures.ours import Evaluator, started_run
from benchmarks.simulators.simulator import Simulator


def print_coverage(simulators: Mapping[str, Simulator], cases: Iterable[Case]) -> None:
    hits: dict[str, list[bool]] = {name: [] for name in simulators}
    with scratch_client() as client:
        for case in cases:
            hits[case.simulator] += _hits(client, simulators[case.simulator], case)
    hits["All"] = [hit for own in hits.values() for hit in own]
    rows = ([name, len(own), f"{np.mean(own):.0%}"] for name, own in hits.items())
    print_table(["Simulator", "Ranges", "Hold the truth"], rows)


def _hits(client: Client, simulator: Simulator, case: Case) -> Iterator[bool]:
    run = started_run(client, simulator, case, "surrogate")
    run.use(Worker(Evaluator(simulator, np.random.default_rng(case.run_seed))))
    person = simulator.taste(case.taste).person(case.run_seed)
    for query in run.queries():
        for shown in query.solutions:
            if shown.estimated and not shown.measurement_count:
                outcome = simulator.exact(simulator.vector(shown.variables))
                for name, truth in zip(simulator.objectives, outcome, strict=False):
                    low, high = shown.ranges.get(name, (shown.objectives[name],) * 2)
                    if not np.isnan(truth):  # A design that fails has no figure.
                        yield low <= truth <= high
        person.answer(query)
