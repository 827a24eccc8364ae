"""The best value of each objective so far, result by result."""

from contextlib import closing
from itertools import islice

import numpy as np
from cachetools import LRUCache

from bcemo.v1 import evaluation_service_pb2 as pb
from bcemo_server.problems.criteria import Criteria
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.service.messages.evaluations import meet_constraints
from bcemo_server.service.repository import Repository
from bcemo_server.store.records import Evaluation, RunRecord

_RESULTS_AT_ONCE = 1000
_MOST_POINTS = 500  # Of each curve, and of failures: a plot is about this many pixels wide.
_FIRST = -(2**62)  # Before any starting solution.


class _Curves:
    def __init__(self, schema: ProblemSchema) -> None:
        self._schema = schema
        self._least_costs = np.full(len(schema.objectives), np.inf)
        self._steps: list[dict[int, float]] = [{} for _ in schema.objectives]
        self._failures: list[int] = []
        self.last: Evaluation | None = None

    def add(self, reported: list[Evaluation]) -> None:
        self.last = reported[-1]
        self._failures += [_number(one) for one in reported if one.has_failed and _number(one)]
        met = meet_constraints(reported, self._schema)
        usable = [one for one, is_met in zip(reported, met, strict=True) if is_met]
        count = len(self._steps)
        raw = np.array([one.result.values[:count] for one in usable if one.result])
        costs = np.vstack((self._least_costs, Criteria(self._schema).costs(raw.reshape(-1, count))))
        least = np.minimum.accumulate(costs)
        for row, column in np.argwhere(least[1:] < least[:-1]).tolist():
            self._steps[column][_number(usable[row])] = raw.item(row, column)
        self._least_costs = least[-1]

    def message(self) -> pb.EvaluationProgress:
        message = pb.EvaluationProgress(
            result_count=_number(self.last) if self.last else 0, failures=_thinned(self._failures)
        )
        for steps in self._steps:
            numbers = _thinned(list(steps))
            message.curves.add(result_numbers=numbers, best_values=(steps[n] for n in numbers))
        return message


# A waiting screen asks again after each result, and should not make the server read them all.
_CURVES: LRUCache[str, _Curves] = LRUCache(maxsize=64)


def progress_message(runs: Repository, record: RunRecord) -> pb.EvaluationProgress:
    curves = _CURVES.pop(record.id, None) or _Curves(record.schema)
    start = (curves.last.position or 0) if curves.last else _FIRST
    with closing(runs.store.evaluations.as_reported(record.id, start)) as rows:
        is_current = curves.last is None or _is_same(curves.last, next(rows, None))
        while is_current and (reported := list(islice(rows, _RESULTS_AT_ONCE))):
            curves.add(reported)
    if not is_current:  # The database has been restored from a copy.
        return progress_message(runs, record)
    _CURVES[record.id] = curves
    return curves.message()


def _is_same(known: Evaluation, stored: Evaluation | None) -> bool:
    return stored is not None and stored.report_time == known.report_time


def _number(reported: Evaluation) -> int:
    return max((reported.position or 0) + 1, 0)


def _thinned(numbers: list[int]) -> list[int]:
    """An even sample, with the first and the last."""
    places = np.linspace(0, len(numbers) - 1, min(len(numbers), _MOST_POINTS)).round()
    return [numbers[int(place)] for place in places]
