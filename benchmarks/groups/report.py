"""The recorded group regrets, beside the peer's."""

from collections.abc import Iterator, Sequence

import numpy as np

from bcemo_server.arrays import Floats
from benchmarks.common import print_table
from benchmarks.groups import results
from benchmarks.groups.committees import MAKEUPS, RULES, SEARCHES, SIZES, TABLES, Committee
from benchmarks.groups.results import PEERS
from benchmarks.learning.report import ratio


class Report:
    def __init__(self) -> None:
        self._results = {name: results.read(name) for name in ("bcemo", *PEERS)}
        self._committees = sorted(set.intersection(*map(set, self._results.values())))

    def print(self) -> None:
        headings = ["Committees", "Rule", "Runs", "bcemo", *PEERS.values(), "Over the better peer"]
        rows = (self._row(name, some, rule) for name, some in self._groups() for rule in RULES)
        print_table(headings, rows)

    def _groups(self) -> Iterator[tuple[str, list[Committee]]]:
        every = self._committees
        for name, problems in {"Tables": TABLES, "Searches": SEARCHES}.items():
            yield f"**{name}**", [one for one in every if one.problem in problems]
        yield from ((m.capitalize(), [one for one in every if one.makeup == m]) for m in MAKEUPS)
        yield from ((f"Of {n}", [one for one in every if one.size == n]) for n in sorted(SIZES))
        yield from ((p, [one for one in every if one.problem == p]) for p in TABLES + SEARCHES)

    def _row(self, name: str, committees: Sequence[Committee], rule: str) -> list[object]:
        ours, *peers = (self._regrets(one, committees, rule) for one in self._results)
        means = (f"{regrets.mean():.2f}" for regrets in (ours, *peers))
        return [name, rule, len(committees), *means, ratio(ours, min(peers, key=np.mean))]

    def _regrets(self, contender: str, committees: Sequence[Committee], rule: str) -> Floats:
        return np.array([self._results[contender][one][rule] for one in committees])
