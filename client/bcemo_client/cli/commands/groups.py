"""`bcemo group`: who takes part in a run, and on what terms."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import click

from bcemo_client.blocking import Run
from bcemo_client.cli.options import common
from bcemo_client.cli.options import groups as options
from bcemo_client.cli.prompt import groups
from bcemo_client.cli.render import report
from bcemo_client.cli.render.groups import show_overview
from bcemo_client.connecting import connect
from bcemo_client.models.participants import Participant
from bcemo_client.models.settings import GroupRule
from bcemo_client.printing import printable

_run = common.together(click.argument("run_id", metavar="RUN"), common.server)
_person = click.argument("participant_id", metavar="ID")
_shared = common.together(
    click.argument("run_id", metavar="RUN"),
    click.option("--server", metavar="ADDRESS", required=True, help="The server that has the run."),
)
_days = click.option(
    "--days",
    type=click.IntRange(1, 36_500),
    callback=lambda _context, _option, days: days and timedelta(days),
    help="How long a link works; by default 30 days.",
)


@click.group()
def group() -> None:
    """Watches and manages a run in which several people decide.

    `bcemo run --participants` starts one, and `bcemo show` says how it stands.
    """


@group.command()
@_run
def watch(run_id: str, server: str | None) -> None:
    """Follows RUN until everyone has finished or it is closed, and shows the result."""
    with _group_run(run_id, server) as run:
        console = report.console()
        report.introduce(run.info, console)
        groups.watch(run, console)
        _show_result(run, server)


@group.command()
@_shared
@click.argument("ids", metavar="[ID]...", nargs=-1)
@_days
def links(run_id: str, server: str, ids: tuple[str, ...], days: timedelta | None) -> None:
    """Prints a new link for each of these participants, or for all. Earlier links still work."""
    with _group_run(run_id, server) as run:
        for name, link in groups.links(run, ids or run.group.overview().participants, days).items():
            click.echo(f"{printable(' '.join(name.split()))}\t{link}")


@group.command()
@_shared
@_days
def invite(run_id: str, server: str, days: timedelta | None) -> None:
    """Prints one link at which anyone can join. RUN then stays open until you close it."""
    with _group_run(run_id, server) as run:
        click.echo(run.group.invitation(days))


@group.command()
@_shared
@click.option("--name", required=True, help="What the run's owner will know you by.")
def join(run_id: str, server: str, name: str) -> None:
    """Joins RUN, with an invitation's token as BCEMO_TOKEN, and prints a token of your own."""
    with connect(server) as client:
        joined = client.join_run(run_id, name)
    resume = f"bcemo resume {common.run_arguments(run_id, server)}"
    if joined.secret:
        click.echo(f"You have joined. To answer, set BCEMO_TOKEN to this token: {resume}", err=True)
        click.echo(joined.secret)
    else:
        click.echo(f"You have joined. To answer: {resume} --as {joined.participant.id}", err=True)


@group.command()
@_run
@click.argument(
    "people", metavar="ID[=WEIGHT]...", nargs=-1, required=True, callback=options.read_people
)
def add(run_id: str, server: str | None, people: options.People) -> None:
    """Adds participants."""
    with _changing(run_id, server) as run:
        run.group.add(Participant(name, weight=weight) for name, weight in people.items())


@group.command()
@_run
@_person
@click.option("--name", help="What to call them.")
@click.option("--weight", type=float, help="How much they count. With 0 they are left out.")
def change(
    run_id: str, server: str | None, participant_id: str, name: str | None, weight: float | None
) -> None:
    """Changes a participant's name or weight."""
    if name is None and weight is None:
        raise click.UsageError("give --name or --weight")
    with _changing(run_id, server) as run:
        run.group.change(participant_id, display_name=name, weight=weight)


@group.command()
@_run
@_person
@click.option("--yes", is_flag=True, help="Do not ask first.")
def remove(run_id: str, server: str | None, participant_id: str, yes: bool) -> None:
    """Removes a participant for good, with their answers, limits and links."""
    with _changing(run_id, server) as run:
        count = run.participant(participant_id).info.answer_count
        if not yes:
            question = f'Remove "{participant_id}" and their {count} answer(s)?'
            click.confirm(printable(question), abort=True)
        run.group.remove(participant_id)


@group.command()
@_run
@_person
@click.argument("objectives", metavar="[OBJECTIVE]...", nargs=-1)
def lift(run_id: str, server: str | None, participant_id: str, objectives: tuple[str, ...]) -> None:
    """Lifts a participant's limits on these objectives, or all their limits."""
    with _changing(run_id, server) as run:
        person = run.participant(participant_id)
        kept = dict(person.info.own_limits) if objectives else {}
        for typed in objectives:
            objective = run.info.objective(typed)
            if not (objective and kept.pop(objective.name, None)):
                raise click.UsageError(printable(f'{participant_id} has no limit on "{typed}"'))
        person.update(limits=kept)


@group.command("set")
@_run
@options.rule
@click.option("--open-to-join/--not-open-to-join", default=None, help="Whether invitations work.")
@click.option("--max-participants", type=int, metavar="N", help="Nobody can join beyond this.")
@click.option(
    "--show-result/--hide-result",
    default=None,
    help="Whether participants see the group's result before they have finished.",
)
def set_terms(
    run_id: str,
    server: str | None,
    rule: GroupRule | None,
    open_to_join: bool | None,
    max_participants: int | None,
    show_result: bool | None,
) -> None:
    """Changes the rule, or who may join and see the result."""
    with _changing(run_id, server) as run:
        run.group.update(
            rule=rule,
            open_to_join=open_to_join,
            max_participants=max_participants,
            show_group_result=show_result,
        )


@group.command()
@_run
def close(run_id: str, server: str | None) -> None:
    """Takes no more answers or participants, and shows the result."""
    with _group_run(run_id, server) as run:
        run.step(0, stop_asking=True)
        run.step()
        _show_result(run, server)


@group.command()
@_run
def reopen(run_id: str, server: str | None) -> None:
    """Lets the participants of a closed run go on where they were."""
    with _changing(run_id, server) as run:
        run.group.reopen()


@contextmanager
def _group_run(run_id: str, server: str | None) -> Iterator[Run]:
    with connect(server) as client:
        run = client.get_run(run_id)
        if run.info.group is None:
            advice = "`bcemo run --participants` starts a group's"
            raise click.ClickException(f"run {run.id} is for one person; {advice}")
        if run.info.participant:
            raise click.ClickException("only the run's owner can do that")
        yield run


@contextmanager
def _changing(run_id: str, server: str | None) -> Iterator[Run]:
    """Then does any search that the change calls for, and shows how the group stands."""
    with _group_run(run_id, server) as run:
        yield run
        run.step()
        show_overview(run, report.console())


def _show_result(run: Run, server: str | None) -> None:
    resume = f"bcemo resume {common.run_arguments(run.id, server)}"
    report.show_result(run, resume, report.console())
