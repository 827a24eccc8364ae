"""The subcommands. Each is imported only when it is called, so that --help needs none."""

import pkgutil
from typing import Any

import click

from bcemo_client.cli.interrupts import INTERRUPTED, interrupt_deferred
from bcemo_client.errors import BcemoError
from bcemo_client.printing import printable
from bcemo_formats.system.terminals import set_up_streams

# For each subcommand, its module and function, and its summary for --help.
_COMMANDS = {
    "run": ("runs:run", "Solves a problem by asking which solutions you prefer."),
    "resume": ("runs:resume", "Goes on with a run, or changes a finished one."),
    "web": ("web:web", "Opens the page that lists the runs and starts new ones."),
    "list": ("stored:list_runs", "Lists the runs, newest first."),
    "show": ("stored:show", "Shows a run's answers and its best solution so far."),
    "export": ("stored:export", "Exports a run's ranked population and answers."),
    "rows": ("rows:rows", "Lists, adds, corrects and removes the rows of a table's run."),
    "score": ("elsewhere:score", "Ranks a table's rows by the taste that a run has learned."),
    "observe": ("elsewhere:observe", "Teaches a run a choice that was made elsewhere."),
    "rename": ("stored:rename", "Gives a run a new name."),
    "label": ("stored:label", "Shows or changes your own labels on a run."),
    "delete": ("stored:delete", "Removes a run and its answers for good."),
    "worker": ("workers:work", "Evaluates a run's designs with your simulator."),
    "lease": ("workers:lease", "Takes a run's designs to evaluate by hand."),
    "report": ("workers:report", "Records the results of a design that was leased."),
    "evaluations": ("evaluations:list_evaluations", "Lists or exports all a simulator's results."),
    "retry": ("evaluations:retry", "Tries a run's failed designs again, or ends its pause."),
    "group": ("groups:group", "Watches and manages a run in which several people decide."),
    "tokens": ("tokens:tokens", "Gives others a part in one run."),
    "landscape": ("landscapes:landscape", "Analyses an NM-landscape."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, _placeholder, rest = super().resolve_command(ctx, args)
        with interrupt_deferred():
            command = pkgutil.resolve_name(f"{__package__}.{_COMMANDS[name][0]}") if name else None
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BcemoError as error:
            raise click.ClickException(printable(str(error))) from None


@click.group(
    cls=_Commands,
    commands=[click.Command(name, short_help=summary) for name, (_, summary) in _COMMANDS.items()],
)
@click.version_option(package_name="bcemo")
def bcemo() -> None:
    """Finds the solution that you like best among conflicting objectives."""
    set_up_streams()
