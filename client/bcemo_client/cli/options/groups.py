"""The options for a run in which several people decide together."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from bcemo_client.cli.options import common
from bcemo_client.printing import printable

if TYPE_CHECKING:
    from bcemo_client.blocking import Client, Run

People = dict[str, float | None]  # Each one's id, and their weight if it is given.
Tastes = dict[str, Mapping[str, float]]  # By participant, their weight for each objective.


def read_people(_context: object, _parameter: object, lists: tuple[str, ...]) -> People:
    people: People = {}
    for part in (part for listed in lists for part in listed.split(",")):
        name, has_weight, weight = (piece.strip() for piece in part.partition("="))
        try:
            if not name or name in people:
                raise ValueError
            people[name] = float(weight) if has_weight else None
        except ValueError:
            rule = "name each participant once, as in finance=2,design"
            raise click.BadParameter(printable(f'cannot use "{part}"; {rule}')) from None
    return people


def _tastes(context: object, option: object, pairs: tuple[tuple[str, str], ...]) -> Tastes:
    tastes: Tastes = {
        name: common.read_weights(context, option, typed) or {} for name, typed in pairs
    }
    if len(tastes) < len(pairs):
        raise click.BadParameter("give each participant once")
    return tastes


rule = click.option(
    "--rule",
    type=click.Choice(["average", "fairest"]),
    help="Whether a group seeks the least average loss, as by default, or the least worst loss.",
)
forming = common.together(
    click.option(
        "--participants",
        multiple=True,
        metavar="ID[=WEIGHT],...",
        callback=read_people,
        help="Let these people decide together, each with their own questions.",
    ),
    click.option(
        "--open-to-join", is_flag=True, help="Let a group decide that people join at one link."
    ),
    rule,
)
simulate_as = click.option(
    "--simulate-as",
    type=(str, str),
    multiple=True,
    metavar="ID NAME=WEIGHT,...",
    callback=_tastes,
    help="As --simulate, for one participant of a group. Repeatable.",
)
participant = click.option(
    "--as",
    "participant_id",
    metavar="ID",
    help="In a group: the participant. Their own token implies it.",
)


def run_as(client: "Client", run_id: str, participant_id: str | None) -> "Run":
    run = client.get_run(run_id)
    return run.participant(participant_id) if participant_id else run


def one_person(run: "Run") -> "Run":
    """For a command that makes no sense for a whole group."""
    if run.info.is_whole_group:
        raise click.UsageError("several people decide in this run, so name one with --as")
    return run
