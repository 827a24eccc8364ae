"""Kills two replicas and their PostgreSQL while all the members of one group answer at once.

It fails unless each member's history holds just the answers that were acknowledged to them, in
order, and the group's totals agree. The owner's search runs throughout.
"""

import itertools
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click

from bcemo_client import Bayesian, Run, Settings, connect
from benchmarks.common import benchmark, print_table
from tests.postgresql import Cluster
from tests.support import Server, at_once

_OPERATOR = "operator's token"
_TIMEOUT = 120


class Member:
    """Has a connection and a token of their own. Those with odd numbers use the stream."""

    def __init__(self, number: int, stack: ExitStack, address: str) -> None:
        self._number, self._stack, self._address = number, stack, address
        self.acknowledged: list[tuple[str, str, list[str], str]] = []
        self.is_submitting = False

    def join(self, run_id: str, invitation: str | None) -> None:
        with connect(self._address, token=invitation, timeout=_TIMEOUT) as invited:
            joined = invited.join_run(run_id, f"Member {self._number}")
        client = connect(self._address, token=joined.secret, timeout=_TIMEOUT)
        self.id, run = joined.participant.id, self._stack.enter_context(client).get_run(run_id)
        streamed = filter(None, (turn.query for turn in run.interact()))
        self._queries = streamed if self._number % 2 else run.queries()
        self._query = next(self._queries)

    def answer(self) -> None:
        query = self._query
        best = min(query.solutions, key=lambda s: s.objectives[f"f{1 + self._number % 3}"])
        self.is_submitting = True
        preference_id = query.choose(best)
        self.is_submitting = False
        self.acknowledged.append(
            (preference_id, query.id, [s.id for s in query.solutions], best.id)
        )
        self._query = next(self._queries)


def check(run: Run, members: list[Member]) -> int:
    """The number of answers."""
    overview = run.group.overview()
    if set(overview.participants) != {member.id for member in members}:
        raise click.ClickException(
            f"{len(members)} joined, but it has {len(overview.participants)}"
        )
    for member in members:
        recorded = [
            (one.id, one.query_id, [s.id for s in one.solutions], one.best_id)
            for one in run.participant(member.id).preferences()
        ]
        if recorded != member.acknowledged:
            raise click.ClickException(f"{member.acknowledged} were recorded as {recorded}")
    if (count := sum(len(member.acknowledged) for member in members)) != run.info.answer_count:
        raise click.ClickException(f"{count} answers were counted as {run.info.answer_count}")
    return count


def survive(cluster: Cluster, kills: int, size: int) -> dict[str, int]:
    """In the first round they all join, and in each later one they all answer. Each has a kill."""
    rng, cut_short = random.Random(0), []
    with ExitStack() as stack:
        folders = [Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2)]
        start = partial(Server, url=cluster.new_database(), BCEMO_TOKEN=_OPERATOR)
        replicas = at_once([lambda f=f: stack.enter_context(start(f)) for f in folders])
        pool = stack.enter_context(ThreadPoolExecutor(size + 1))
        addresses = [replica.address for replica in replicas]
        orders = [f"ipv4:{','.join(order)}" for order in (addresses, addresses[::-1])]
        owner = stack.enter_context(connect(orders[0], token=_OPERATOR, timeout=_TIMEOUT))
        settings = Settings(
            seed=1,
            initial_generations=30,
            final_generations=10,
            max_queries=kills,
            bayesian=Bayesian(target_loss=0),
            open_to_join=True,
        )
        run = owner.create_run(benchmark("dtlz2", 6, 3), settings)
        invitation = run.create_token("invitation").secret
        searching = pool.submit(owner.get_run(run.id).group.wait)
        members = [Member(number, stack, orders[number // 2 % 2]) for number in range(size)]
        joining = partial(Member.join, run_id=run.id, invitation=invitation)
        acts = itertools.chain([joining], itertools.repeat(Member.answer))
        for kill, act in zip(range(kills), acts, strict=False):
            turns = [pool.submit(act, member) for member in members]
            time.sleep(rng.uniform(0.05, 0.5))
            cut_short.append(sum(member.is_submitting for member in members))
            if kill == kills // 2:
                cluster.crash()
                cluster.start()
            replicas[kill % 2].kill(with_workers=rng.random() < 0.5)
            replicas[kill % 2].start()
            for turn in wait(turns).done:
                turn.result()
        run.finish()
        searching.result()
        return {
            "Members, each joined once": size,
            "Replicas killed": kills,
            "Kills with answers under way": sum(map(bool, cut_short)),
            "Answers under way at a kill": sum(cut_short),
            "Database crashes": 1,
            "Answers, each recorded once under its author": check(run, members),
        }


@click.command(help=__doc__)
@click.option("--kills", type=click.IntRange(2, 1000), default=16, show_default=True)
@click.option("--members", type=click.IntRange(1, 1000), default=50, show_default=True)
def main(kills: int, members: int) -> None:
    with Cluster(fsync=True) as cluster:
        print_table(["What", "Count"], survive(cluster, kills, members).items())


if __name__ == "__main__":
    main()
