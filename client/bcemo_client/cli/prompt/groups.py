"""The owner's side of a group in the terminal: inviting, simulating and watching."""

import time
from collections.abc import Iterable, Mapping
from datetime import timedelta

from rich.console import Console
from rich.live import Live

from bcemo_client.blocking import Run
from bcemo_client.cli.render import groups
from bcemo_client.cli.render.display import text
from bcemo_client.models.run_info import RunInfo
from bcemo_client.simulation import SimulatedDecisionMaker, linear_taste
from bcemo_formats.system.terminals import write_command

_REFRESH_SECONDS = 1  # A panel changes far more often than anyone can read.


def links(run: Run, ids: Iterable[str], lifetime: timedelta | None = None) -> dict[str, str]:
    """Each has a new token."""
    return {name: run.participant(name).link(lifetime) for name in ids}


def show_links(run: Run, ids: Iterable[str], out: Console) -> None:
    if made := links(run, ids):
        out.print("\nSend each participant their own link", style="bold")
    for name, link in made.items():
        out.print(text(f"  {name}: {link}"), soft_wrap=True)
    if run.info.settings.open_to_join:
        out.print("\nAnyone can join at this link", style="bold")
        out.print(text(f"  {run.group.invitation()}"), soft_wrap=True)


def show_turns(ids: Iterable[str], resume_command: str, out: Console) -> None:
    """For people who take turns at this terminal."""
    if listed := list(ids)[: groups.MOST_LISTED]:
        out.print("\nTo answer here", style="bold")
    for name in listed:
        out.print(text(f"  {resume_command} --as {write_command([name])}"), soft_wrap=True)


def simulate(run: Run, tastes: Mapping[str, Mapping[str, float]], out: Console) -> None:
    """They answer in turn, so that the search hears from all of them as it goes."""
    views = {name: run.participant(name) for name in tastes}
    people: dict[str, SimulatedDecisionMaker] = {}
    while views:
        for name, view in list(views.items()):
            if query := view.next_query():
                if name not in people:
                    people[name] = SimulatedDecisionMaker(linear_taste(tastes[name], view))
                people[name].answer(query)
            else:
                out.print(text(f"The simulated participant {name} has finished."))
                del views[name]
    run.refresh()


def watch(run: Run, out: Console) -> None:
    """Until the run finishes. A terminal gets a live overview, and a log each new turnout."""
    out.print("\nWaiting for the group. Ctrl-C stops only the watching.", style="dim")
    logged = ""

    def log(info: RunInfo) -> None:
        nonlocal logged
        if info.wording.questions != logged:
            out.print(logged := info.wording.questions)

    def show(_: RunInfo) -> None:
        overview = run.group.overview(groups.MOST_LISTED)
        live.update(groups.overview_view(overview, run.info), refresh=True)
        time.sleep(0 if run.info.external else _REFRESH_SECONDS)  # A worker must not be held up.

    if not out.is_terminal:
        run.group.wait(log)
        return
    with Live(console=out, transient=True, auto_refresh=False) as live:
        run.group.wait(show)
