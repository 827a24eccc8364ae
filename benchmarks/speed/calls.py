"""Each RPC in milliseconds, at the usual size / at ten times that: medians on a running server.

The usual size is a population of 100, with 3 answers, 10 runs and tokens to list, 20 candidates,
a file of 30 variables and 1,000 solutions of a landscape. The analysis grows from 14 variables to
18, which is sixteen times. Streams are timed to their first message. A command runs once, and its
time includes starting Python and the other calls that it makes.
"""

import statistics

from bcemo_server.service.methods import METHODS
from benchmarks.common import print_table, seconds, side_by_side
from benchmarks.speed.interfaces import Interfaces, interfaces
from benchmarks.speed.scene import Scene

REPEATS = 5


def report() -> None:
    with interfaces() as usual, interfaces() as large:
        scenes = [(usual, Scene(usual, 1)), (large, Scene(large, 10))]
        rows = (_row(name, scenes) for name in METHODS)
        print_table(["RPC", "gRPC", "HTTP", "Python", "Command", "Server peak (MB)"], rows)


def _row(name: str, scenes: list[tuple[Interfaces, Scene]]) -> list[str]:
    columns = [_figures(name, ways, scene) for ways, scene in scenes]
    return [name, *map(side_by_side, zip(*columns, strict=True))]


def _figures(name: str, ways: Interfaces, scene: Scene) -> list[float | None]:
    prepare = getattr(scene, name)  # So a new RPC fails the benchmark until it has a case.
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
