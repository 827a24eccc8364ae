"""What one member who answers at random costs the other four."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from bcemo_client import Client, Settings
from bcemo_server.arrays import Floats
from benchmarks.common import print_table
from benchmarks.groups import ours
from benchmarks.groups.committees import MAKEUPS, RULES, TABLES, Committee, Judge
from benchmarks.learning.report import ratio

_SIZE = 5
_SETTINGS = {"Default settings": Settings(), "Eight pairs": ours.EIGHT_PAIRS}


class Guesser:
    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def choose(self, shown: Floats) -> int:
        return int(self._rng.integers(len(shown)))


def report(client: Client, data: Path, seeds: Sequence[int]) -> None:
    headings = ["Answers", "Rule", "Runs", "Without", "With", "Ratio", "Ratio of their own losses"]
    print_table(headings, _rows(client, data, seeds))


def _rows(client: Client, data: Path, seeds: Sequence[int]) -> Iterator[list[object]]:
    cases = itertools.product(TABLES, [_SIZE], MAKEUPS, seeds)
    committees = list(itertools.starmap(Committee, cases))
    for name, settings in _SETTINGS.items():
        measured = np.array([_measured(client, one, settings, data) for one in committees])
        for rule, (heard, unheard) in zip(RULES, measured.transpose(2, 1, 3, 0), strict=True):
            means = (f"{regrets.mean():.2%}" for regrets, _ in (unheard, heard))
            yield [name, rule, len(committees), *means, *map(ratio, heard, unheard)]


def _measured(client: Client, committee: Committee, settings: Settings, data: Path) -> Floats:
    """(with the guesser and without, rules, the others' regret and their mean loss)"""
    others, seed = committee.members(data)[:-1], committee.number(committee.makeup)
    members = [*others, Guesser(seed)]
    run = ours.decided(client, committee.problem, members, replace(settings, seed=seed), data)
    judges = {rule: Judge(committee.problem, others, rule, data) for rule in RULES}

    def outcome(rule: str) -> tuple[float, float]:
        chosen = ours.choice(run, rule)
        return judges[rule].regret(chosen), np.mean([one.regret(chosen) for one in others])

    heard = list(map(outcome, RULES))
    run.group.change(str(len(others)), weight=0)  # On a table, the others are asked the same.
    return np.array([heard, list(map(outcome, RULES))])
