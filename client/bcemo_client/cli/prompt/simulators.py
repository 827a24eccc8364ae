"""The choices that only an external run puts to the person."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from rich.console import Console

from bcemo_client.blocking import Run
from bcemo_client.cli.render import evaluations
from bcemo_client.cli.render.display import text
from bcemo_client.cli.render.search_status import is_spent
from bcemo_client.errors import NoSolutionError

Read = Callable[[str], str]  # Shows a prompt, and returns the reply.


def finish(run: Run, console: Console, read: Read) -> None:
    """Ends the questions. If evaluations are left to spend, the person says whether to."""
    info, choice = run.info, "s"
    would_search = info.settings.strategy == "surrogate" or info.settings.final_generations
    # A participant has no say over the group's budget.
    if info.external and would_search and not (is_spent(info) or info.participant):
        budget = info.settings.max_evaluations
        rest = f"up to {budget - info.evaluation_count:,} more" if budget else "more"
        meanings = {
            "b": "take the best so far, and evaluate nothing more",
            "s": f"spend {rest} evaluations on what has been learned",
        }
        with suppress(EOFError):  # A script's "f" has always meant the final search.
            choice = _choice(meanings, console, read)
    if choice == "b":
        _take_best_so_far(run)
    else:
        run.step(0, stop_asking=True)


def ask_about_pause(run: Run, console: Console, read: Read) -> None:
    status = run.evaluation_status()
    console.print(f"\n{status.headline}", style="bold red")
    console.print(text(f"The latest failure: {run.info.latest_failure}"))
    console.print(evaluations.counts(status))
    meanings = {
        "r": "retry the failed designs, once the simulator is mended; it costs no budget",
        "g": "go on without them",
        **({"b": "finish with the best so far"} if any(status.best_so_far.values()) else {}),
        "q": "quit, and resume another time",
    }
    actions: dict[str, Callable[[], object]] = {
        "r": run.retry_failed,
        "g": run.resume,
        "b": lambda: _take_best_so_far(run),
    }
    if (choice := _choice(meanings, console, read)) == "q":
        raise KeyboardInterrupt
    actions[choice]()


def _take_best_so_far(run: Run) -> None:
    with suppress(NoSolutionError):  # The result says so, with the nearest misses.
        run.finish(best_so_far=True)


def _choice(meanings: Mapping[str, str], console: Console, read: Read) -> str:
    for letter, meaning in meanings.items():
        console.print(f"  {letter}  {meaning}")
    while (reply := read(f"Your choice ({'/'.join(meanings)}): ").lower()) not in meanings:
        console.print("Type one of those letters.")
    return reply
