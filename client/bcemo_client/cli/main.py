"""The `bcemo` command."""

import io
import sys
from typing import Any

import click

from bcemo_client.cli.display import text
from bcemo_client.cli.landscape_command import landscape
from bcemo_client.cli.run_command import resume, run
from bcemo_client.cli.stored_commands import delete, export, list_runs, show
from bcemo_client.cli.token_commands import tokens
from bcemo_client.cli.web import web
from bcemo_client.cli.worker_commands import lease, report, work
from bcemo_client.errors import BcemoError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BcemoError as error:
            raise click.ClickException(text(str(error)).plain) from None


@click.group(
    cls=_Commands,
    commands=[
        run,
        resume,
        web,
        list_runs,
        show,
        export,
        delete,
        work,
        lease,
        report,
        tokens,
        landscape,
    ],
)
@click.version_option(package_name="bcemo")
def main() -> None:
    """Finds the solution that you like best among conflicting objectives."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A terminal that lacks a letter shows "?".
