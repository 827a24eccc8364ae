"""Each RPC in milliseconds, at the usual size / at ten times that: medians on a running server.

The usual size is a population of 100, with 3 answers, 10 runs and tokens to list, 20 candidates,
a file of 30 variables and 1,000 solutions of a landscape. The analysis grows from 14 variables to
18, which is sixteen times. Streams are timed to their first message. A command runs once, and its
time includes starting Python and the other calls that it makes.
"""

import statistics
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from bcemo_server.service.methods import METHODS
from benchmarks.common import print_table, seconds, side_by_side
from benchmarks.speed.interfaces import Interfaces, interfaces
from benchmarks.speed.scene import Case, Scene

REPEATS = 5
AnyScene = TypeVar("AnyScene")


def report() -> None:
    # So a new RPC fails the benchmark until it has a case.
    print_calls("RPC", Scene, {name: (name, getattr(Scene, name)) for name in METHODS})


def print_calls(
    heading: str,
    make_scene: Callable[[Interfaces, int], AnyScene],
    cases: Mapping[str, tuple[str, Callable[[AnyScene], Case]]],
) -> None:
    """`cases` has each row's RPC, and what prepares a call of it."""
    with interfaces() as usual, interfaces() as large:
        scenes = [(usual, make_scene(usual, 1)), (large, make_scene(large, 10))]

        def row(title: str) -> list[str]:
            name, prepare = cases[title]
            columns = [_figures(name, ways, partial(prepare, scene)) for ways, scene in scenes]
            return [title, *map(side_by_side, zip(*columns, strict=True))]

        headings = [heading, "gRPC", "HTTP", "Python", "Command", "Server peak (MB)"]
        print_table(headings, map(row, cases))


def _figures(name: str, ways: Interfaces, prepare: Callable[[], Case]) -> list[float | None]:
    times: dict[str, list[float]] = {"grpc": [], "http": [], "python": [], "command": []}
    ways.server_peak()
    for repeat in range(REPEATS):
        times["grpc"].append(ways.grpc(name, (case := prepare()).fields, case.token)[0])
        if not METHODS[name].client_streaming:
            times["http"].append(ways.http(name, (case := prepare()).fields, case.token)[0])
        if case.python:
            times["python"].append(seconds(prepare().python))
        if case.command and not repeat:
            times["command"].append(ways.command(*prepare().command)[0])
    medians = (1000 * statistics.median(found) if found else None for found in times.values())
    return [*medians, ways.server_peak()]
