"""What a panel's prior saves a newcomer, and what it does to a minority."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from bcemo_client import Client, Participant, Run, Settings
from bcemo_server.arrays import Floats
from benchmarks.common import print_table
from benchmarks.groups import ours
from benchmarks.groups.committees import TABLES, Committee, Place
from benchmarks.learning.problems import subject
from benchmarks.learning.report import ratio

_PANEL, _MINORITY_SHARE = 80, 0.15
_NEWCOMERS = 12  # Of each kind.
_KINDS = ("Like the majority", "Like the minority", "Like nobody")


def report(client: Client, data: Path, seeds: Sequence[int]) -> None:
    panels = (Committee(name, _PANEL, "", seed) for name in TABLES for seed in seeds)
    measured = np.concatenate([_measured(client, panel, data) for panel in panels], axis=2)
    headings = ["Answers without", "With", "Ratio", "Regret without", "With", "Ratio"]
    print_table(["Newcomers", "People", *headings], _rows(measured))


def _rows(measured: Floats) -> Iterator[list[object]]:
    for kind, (without, within) in zip(_KINDS, measured.transpose(0, 1, 3, 2), strict=True):
        cells = [kind, without.shape[1]]
        for before, after, form in zip(without, within, (".1f", ".2%"), strict=True):
            cells += [format(before.mean(), form), format(after.mean(), form), ratio(after, before)]
        yield cells


def _measured(client: Client, panel: Committee, data: Path) -> Floats:
    """(kinds, in a committee and in the panel, newcomers, their answers and their regret)"""
    problem, settings = subject(panel.problem, data).problem, Settings(seed=panel.number())
    is_minority = np.diff(np.floor(np.arange(panel.size + 1) * _MINORITY_SHARE))
    places = [Place(int(camp), number) for number, camp in enumerate(is_minority)]
    run = client.create_run(problem, settings, participants=list(map(str, places)))
    for place in places:
        _taken_part(run, panel, place, data)
    numbers = range(panel.size, panel.size + _NEWCOMERS)
    kinds = [[Place(camp, number) for number in numbers] for camp in (0, 1)]
    kinds.append([Place(number, 0) for number in numbers])
    # With no weight, newcomers teach the panel nothing, so its minority stays as small as it was.
    run.group.add(Participant(str(place), weight=0) for place in itertools.chain(*kinds))
    measured = []
    for kind in kinds:
        small = client.create_run(problem, settings, participants=list(map(str, kind)))
        measured.append(
            [[_taken_part(one, panel, at, data) for at in kind] for one in (small, run)]
        )
    return np.array(measured)


def _taken_part(run: Run, panel: Committee, place: Place, data: Path) -> tuple[int, float]:
    """The member's number of answers, and the regret of their own recommendation."""
    view, person = run.participant(str(place)), panel.member(place, data)
    while ours.has_answered(view, person):
        pass
    return view.info.answer_count, max(person.regret(ours.costs(view, view.best())[0]), 0)
