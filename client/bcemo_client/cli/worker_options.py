"""The options that name a simulator, shared by `worker`, `run` and `resume`."""

import functools
import signal
from collections.abc import Callable
from contextlib import closing
from typing import Any

import click

from bcemo_client.errors import InvalidInputError
from bcemo_client.programs import Program
from bcemo_client.worker import Worker

SECONDS = click.FloatRange(0, 366 * 24 * 3600, min_open=True)
_OPTIONS = (
    click.option(
        "--command",
        metavar="COMMAND",
        help="For an external problem: a program, with any arguments, that reads a design as JSON "
        "and prints its results as JSON.",
    ),
    click.option(
        "--jobs",
        type=click.IntRange(1, 1024),
        metavar="N",
        help="How many copies of the command run at once; by default 1.",
    ),
    click.option(
        "--timeout",
        type=SECONDS,
        metavar="SECONDS",
        help="Kill the command after this long, and count the design as failed.",
    ),
    click.option(
        "--lease",
        type=SECONDS,
        metavar="SECONDS",
        help="How long the run waits for this worker if it dies; by default 60.",
    ),
)


def worker_options(action: Callable[..., None]) -> Callable[..., None]:
    """Passes `action` a `worker`, or None, whose programs end when `action` does."""

    @functools.wraps(action)
    def with_worker(command: str | None, **others: Any) -> None:
        given = {name: others.pop(name) for name in ("jobs", "timeout", "lease")}
        if command is None:
            if stray := [name for name, value in given.items() if value]:
                raise click.UsageError(f"--{stray[0]} needs --command")
            return action(worker=None, **others)
        try:
            program = Program(command, given["timeout"])
        except InvalidInputError as error:
            raise click.BadParameter(str(error), param_hint="--command") from None
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:  # As it is under nohup.
                signal.signal(number, signal.default_int_handler)
        seconds = given["lease"] or Worker.lease_seconds
        worker = Worker(program, concurrency=given["jobs"], lease_seconds=seconds)
        with closing(program):
            return action(worker=worker, **others)

    decorated: Callable[..., None] = with_worker
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
