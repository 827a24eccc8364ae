"""`bcemo web`, and a run whose questions are answered on the page."""

import math
from collections.abc import Callable
from contextlib import closing, suppress
from threading import Event

import click

from bcemo_client.blocking import Run
from bcemo_client.cli.options import common
from bcemo_client.connecting import connect
from bcemo_client.errors import NoSolutionError, NotFoundError
from bcemo_client.workers.worker import Worker
from bcemo_formats.system.signals import wait_for

_BROWSER_SECONDS = 30  # How long the command stays alive for a browser to fetch the link.
_SERVING_NOTICE = "The page works until you press Ctrl-C."


@click.command()
@common.server
def web(server: str | None) -> None:
    """Opens the page that lists the runs and starts new ones."""
    with connect(server, page=True) as client:
        opened = _open(client.link())
        if server is None:
            _serve_until_interrupted()
        else:
            wait_for(opened, _BROWSER_SECONDS)


def answer_on_page(
    run: Run, is_private: bool, worker: Worker | None, conclude: Callable[[], None]
) -> None:
    """Calls `conclude` when the run finishes, and on a private server again after each change."""
    opened = _open(run.group.owner_link() if run.info.is_whole_group else run.link())
    click.echo(_SERVING_NOTICE if is_private else "Waiting for the run to finish.")
    try:
        with closing(run.watch()) as changes:
            for info in changes:
                if info.state == "finished" and not is_private:
                    conclude()
                    wait_for(opened, _BROWSER_SECONDS)
                    return
                if info.state == "finished":
                    with suppress(NoSolutionError):  # The person may yet lift a limit.
                        conclude()
                    click.echo(_SERVING_NOTICE)
                elif worker:
                    run.work(worker)
    except NotFoundError:
        click.echo("The run has been deleted.")
        if is_private:
            _serve_until_interrupted()
    except KeyboardInterrupt:
        if run.info.state != "finished":
            raise


def _serve_until_interrupted() -> None:
    with suppress(KeyboardInterrupt):
        click.echo(_SERVING_NOTICE)
        wait_for(Event(), math.inf)


def _open(link: str) -> Event:
    from bcemo_client.cli.browser import open_privately  # Its HTTP server is slow to import.

    click.echo(f"Open {link}")
    return open_privately(link)
