"""Kills two replicas and their PostgreSQL under busy clients, and compares each run with its twin.

It fails if an acknowledged answer is lost or recorded twice, or if a run differs in any way from
the same run on a server that was left alone.
"""

import itertools
import os
import random
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from bcemo_client import Bayesian, Client, Settings, SimulatedDecisionMaker, connect, inattention
from benchmarks.common import benchmark, print_table
from tests.postgresql import Cluster
from tests.support import Server, at_once, descendants

ANSWERS = 6


def transcript(client: Client, seed: int) -> list[object]:
    """All that a run shows its client, but for its id and times. Odd seeds use the stream."""
    settings = Settings(
        seed=seed,
        initial_generations=400,
        generations_per_query=50,
        final_generations=50,
        max_queries=ANSWERS,
        bayesian=Bayesian(target_loss=0),
    )
    run = client.create_run(benchmark("dtlz7", None, None), settings)
    person = SimulatedDecisionMaker(lambda z: -sum(z.values()), inattention(0.2), seed=seed)
    generation = run.step(300).generation
    queries = filter(None, (turn.query for turn in run.interact())) if seed % 2 else run.queries()
    turns = [(person.answer(query), query.id, query.solutions) for query in queries]
    recorded = [preference.id for preference in run.preferences()]
    if recorded != [turn[0] for turn in turns] or len(recorded) != ANSWERS:
        raise click.ClickException(f"seed {seed}: {len(turns)} answers were recorded as {recorded}")
    info = replace(run.refresh(), id="", create_time=None, update_time=None)
    return [generation, turns, run.population(), info]


def break_things(replicas: list[Server], cluster: Cluster, kills: int) -> int:
    """Crashes the database halfway. Gives the number of kills that met an open call."""
    rng, hits = random.Random(0), 0
    for kill in range(kills):
        if kill == kills // 2:
            cluster.crash()
            cluster.start()
        time.sleep(rng.uniform(0.1, 0.6))
        replica = replicas[kill % 2]  # The other has only just come back.
        hits += replica.metric("bcemo_open_calls") > 0
        replica.kill(with_workers=rng.random() < 0.5)
        for pid in descendants(replicas[1 - kill % 2].process.pid):
            with suppress(ProcessLookupError):  # So that the restart does not wait for a core.
                os.setpriority(os.PRIO_PROCESS, pid, 10)
        replica.start()
    return hits


def survive(cluster: Cluster, twins: Client, kills: int, clients: int) -> dict[str, int]:
    url, seeds, done = cluster.new_database(), itertools.count(), threading.Event()
    played = {}

    def play(address: str) -> None:
        with connect(address, timeout=120) as client:
            while not done.is_set():
                seed = next(seeds)
                played[seed] = transcript(client, seed)

    with ExitStack() as stack:
        folders = [Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2)]
        start = partial(Server, url=url, BCEMO_METRICS_PORT="0")
        replicas = at_once([lambda f=f: stack.enter_context(start(f)) for f in folders])
        address = "ipv4:" + ",".join(replica.address for replica in replicas)
        pool = stack.enter_context(ThreadPoolExecutor(clients))
        players = [pool.submit(play, address) for _ in range(clients)]
        try:
            hits = break_things(replicas, cluster, kills)
        finally:
            done.set()
        for player in players:
            player.result()
        with connect(address) as client:
            stored = len(list(client.list_runs()))
    with ThreadPoolExecutor(2) as pool:
        expected = dict(zip(played, pool.map(partial(transcript, twins), played), strict=True))
    if stored != len(played):
        raise click.ClickException(f"{len(played)} runs were created, but {stored} are stored")
    if differing := [seed for seed in played if played[seed] != expected[seed]]:
        raise click.ClickException(f"the runs of seeds {differing} differ from their twins")
    return {
        "Replicas killed": kills,
        "Kills with calls open": hits,
        "Database crashes": 1,
        "Runs, all equal to their twins": len(played),
        "Answers, each recorded once": ANSWERS * len(played),
    }


@click.command(help=__doc__)
@click.option("--kills", type=click.IntRange(1), default=100, show_default=True)
@click.option("--clients", type=click.IntRange(1), default=4, show_default=True)
def main(kills: int, clients: int) -> None:
    with Cluster(fsync=True) as cluster, connect(database=cluster.new_database()) as twins:
        print_table(["What", "Count"], survive(cluster, twins, kills, clients).items())


if __name__ == "__main__":
    main()
