"""The options that name a simulator, shared by `worker`, `run` and `resume`."""

import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import click

from bcemo_client.cli.options.common import together
from bcemo_client.errors import InvalidInputError
from bcemo_formats.system.signals import HANG_UP, STOP

if TYPE_CHECKING:
    from bcemo_client.workers.worker import Worker

_SECONDS = click.FloatRange(0, 366 * 24 * 3600, min_open=True)

worker_options = together(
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
        type=_SECONDS,
        metavar="SECONDS",
        help="Kill the command after this long, and count the design as failed.",
    ),
    click.option(
        "--lease",
        type=_SECONDS,
        metavar="SECONDS",
        help="How long the run waits for this worker if it dies; by default 60.",
    ),
)


@contextmanager
def worker_from(given: dict[str, Any]) -> Iterator["Worker | None"]:
    """Builds a worker from these options, popped from `given`. Its programs end with the block."""
    command = given.pop("command")
    settings = {name: given.pop(name) for name in ("jobs", "timeout", "lease")}
    if command is None:
        if stray := [name for name, value in settings.items() if value]:
            raise click.UsageError(f"--{stray[0]} needs --command")
        yield None
        return
    # Imported here, so that --help and the start of a private server do not wait for protobuf.
    from bcemo_client.workers.programs import Program
    from bcemo_client.workers.worker import Worker

    try:
        program = Program(command, settings["timeout"])
    except InvalidInputError as error:
        raise click.BadParameter(str(error), param_hint="--command") from None
    # These signals act like Ctrl-C, so that programs are killed and leases are released.
    for number in (STOP, HANG_UP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # nohup ignores SIGHUP on purpose.
            signal.signal(number, signal.default_int_handler)
    seconds = settings["lease"] or Worker.lease_seconds
    with closing(program):
        yield Worker(
            program, concurrency=settings["jobs"], lease_seconds=seconds, waits_while_paused=True
        )
