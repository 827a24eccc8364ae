"""Options that several commands share."""

import sys
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import click

from bcemo_client.exports.paths import endangered_by
from bcemo_client.printing import printable
from bcemo_formats.requirements import WRITING_WORKBOOKS
from bcemo_formats.system.terminals import write_command

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def read_weights(_context: object, _option: object, value: str | None) -> dict[str, float] | None:
    if value is None:
        return None
    weights = {}
    for part in value.split(","):
        name, _, weight = (piece.strip() for piece in part.rpartition("="))
        try:
            if not name or name in weights:
                raise ValueError
            weights[name] = float(weight)
        except ValueError:
            rule = "give each objective once, as in mass=2,cost=0.5"
            raise click.BadParameter(f'cannot use "{part}"; {rule}') from None
    return weights


simulate = click.option(
    "--simulate",
    metavar="NAME=WEIGHT,...",
    callback=read_weights,
    help="Let a simulated decision maker answer. It weighs the objectives scaled to their range.",
)
server = click.option(
    "--server",
    metavar="ADDRESS",
    help="The host:port of a server, or grpcs://host:port for TLS. The token is read from "
    "BCEMO_TOKEN, unless your own server has made one, and a private authority's certificate "
    "from BCEMO_CA_FILE. "
    "By default a private server is started.",
)


def run_arguments(run_id: str, server: str | None) -> str:
    """How to name a run in a command that is suggested to the user."""
    return write_command([run_id, *(["--server", server] if server else [])])


def together(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Combines several click options into one decorator."""
    return lambda command: reduce(lambda inner, option: option(inner), options[::-1], command)


def file_option(name: str, suffixes: Sequence[str], purpose: str) -> Callable[[Any], Any]:
    """An option for a file to write. The name is checked before any work is done."""
    endings = " or ".join(suffixes)

    def check(_context: object, _option: object, path: Path | None) -> Path | None:
        if path is not None and path.suffix.lower() not in suffixes:
            raise click.BadParameter(f"the name must end in {endings}")
        if path is not None and not path.parent.is_dir():
            raise click.BadParameter(f"the folder {path.parent} does not exist")
        if path is not None and path.suffix.lower() == ".xlsx":
            WRITING_WORKBOOKS.check()
        return path

    kind = click.Path(dir_okay=False, writable=True, path_type=Path)
    return click.option(name, type=kind, callback=check, help=f"{purpose} It ends in {endings}.")


def force(names: str) -> Callable[[Any], Any]:
    text = f"Let {names} replace any file, without asking."
    return click.option("--force", is_flag=True, help=text)


def output(name: str, suffixes: Sequence[str], purpose: str) -> Callable[[Any], Any]:
    return together(file_option(name, suffixes, purpose), force(name))


report = file_option(
    "--report", (".html", ".xlsx"), "Write a report that explains the result to this file."
)


def confirm_overwriting(path: Path | None, force: bool) -> bool:
    """Whether an export may replace a file that bcemo did not write.

    The command is aborted if such a file exists and the user does not agree.
    """
    if force or path is None or not (endangered := endangered_by(path)):
        return force
    names = printable(" and ".join(map(str, endangered)))
    if not sys.stdin.isatty():
        raise click.UsageError(f"it would overwrite {names}; choose another name, or add --force")
    return click.confirm(f"bcemo did not write {names} as it is now. Replace it?", abort=True)
