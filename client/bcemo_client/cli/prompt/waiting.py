"""Keeps the person informed while the terminal waits for an external run's workers."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.live import Live

from bcemo_client.blocking import Run
from bcemo_client.cli.render import evaluations
from bcemo_client.cli.render.display import text
from bcemo_client.errors import BcemoError
from bcemo_client.models.simulators.evaluations import EvaluationStatus

_REFRESH_SECONDS = 1
_WORTH_LOGGING = "no_worker", "worker_lost", "slow"

OnStatus = Callable[[EvaluationStatus], None]


@contextmanager
def showing_status(run: Run, console: Console, run_arguments: str) -> Iterator[None]:
    """A terminal gets a display that is kept current, and a log a few lines at each hitch."""
    if not console.is_terminal:
        with _polling(run, _logger(console, run_arguments)):
            yield
        return

    def show(status: EvaluationStatus) -> None:
        live.update(evaluations.status_view(status, run_arguments), refresh=True)

    with Live(console=console, transient=True, auto_refresh=False) as live, _polling(run, show):
        yield


def _logger(console: Console, run_arguments: str) -> OnStatus:
    before = ""

    def log(status: EvaluationStatus) -> None:
        nonlocal before
        if status.activity != before and status.activity in _WORTH_LOGGING:
            lines = [f"{status.headline}. {status.detail}", evaluations.counts(status)]
            for line in (*lines, *evaluations.ways_on(status, run_arguments)):
                console.print(text(line), soft_wrap=True)
        before = status.activity

    return log


@contextmanager
def _polling(run: Run, on_status: OnStatus) -> Iterator[None]:
    """On a thread, since the wait itself sees only a change of the run, and not time passing."""
    over, showing = threading.Event(), threading.Lock()

    def poll() -> None:
        while not over.wait(_REFRESH_SECONDS):
            with suppress(BcemoError):  # The wait will report it.
                status = run.evaluation_status()
                with showing:
                    if not over.is_set():
                        on_status(status)

    # Never joined, since a call to a server that is down would hold up Ctrl-C.
    threading.Thread(target=poll, daemon=True).start()
    try:
        yield
    finally:
        with showing:
            over.set()
