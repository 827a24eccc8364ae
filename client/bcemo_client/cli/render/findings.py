"""What the answers revealed, in plain words."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from bcemo_client.cli.render import display
from bcemo_client.cli.render.display import text
from bcemo_client.models.results.recommendation import Recommendation
from bcemo_client.models.run_info import RunInfo
from bcemo_formats.numbers import points

_BAR_WIDTH = 24  # Characters, for an importance of 100%.


def standing(found: Recommendation, info: RunInfo) -> str:
    """How well the answers pin down the result."""
    return f"{info.wording.learning}. {found.wording.outlook}" if info.wording.learning else ""


def show_findings(found: Recommendation, info: RunInfo, out: Console) -> None:
    if found.shortlist:
        _show_shortlist(found, info, out)
    elif found.runners_up:
        _show_runners_up(found, info, out)
    if (reason := found.wording.reason) and not (found.shortlist and found.basis == "safest"):
        out.print(reason)
    if found.wording.priorities:
        out.print()
        out.print(text(found.wording.priorities, "bold"))
        table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
        for name in found.importance_order:
            share = found.importances[name]
            table.add_row(text(name), f"{share:4.0%}", "#" * round(share * _BAR_WIDTH))
        out.print(table)
    rates = [rate for rate in found.exchange_rates if rate.informative]
    if rates:
        out.print("\nNear this solution", style="bold")
    for rate in rates:
        out.print(text(f"  {rate.wording}"))
    if found.suspected_slips:
        out.print("\nAnswers that go against your others", style="bold")
        for preference_id, chance in found.suspected_slips.items():
            out.print(
                f"  {preference_id}" + (f": {_chance(chance)} likely a slip" if chance else "")
            )
        out.print("`bcemo show` lists them, and `bcemo resume --retract` takes one back.")


def _whose(info: RunInfo) -> str:
    return "the group's" if info.is_whole_group else "your"


def _chance(chance: float) -> str:
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def ranking_table(lines: Sequence[tuple[str, float | None, float | None]], chance: str) -> Table:
    """Each line has a name, a score and a chance, which `chance` is the heading of."""
    columns = {
        "No.": [str(number) for number in range(1, len(lines) + 1)],
        "Row": [name for name, _, _ in lines],
        "Score": ["" if score is None else points(score) for _, score, _ in lines],
        chance: ["" if share is None else _chance(share) for _, _, share in lines],
    }
    columns = {heading: cells for heading, cells in columns.items() if any(cells)}
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in columns:
        table.add_column(heading, justify="left" if heading == "Row" else "right", overflow="fold")
    for cells in zip(*columns.values(), strict=True):
        table.add_row(*map(text, cells))
    return table


def _show_shortlist(found: Recommendation, info: RunInfo, out: Console) -> None:
    solutions = [entry.solution for entry in found.shortlist]
    out.print(f"\n{_whose(info).capitalize()} best {len(solutions)}", style="bold")
    out.print(display.options_table(solutions, info, out.width))
    if found.solution.score is not None:
        names = (display.row_name(s) if s.row_number else "" for s in solutions)
        lines = [
            (n, e.solution.score, e.chance) for n, e in zip(names, found.shortlist, strict=True)
        ]
        out.print(ranking_table(lines, "Chance that it belongs"))


def _show_runners_up(found: Recommendation, info: RunInfo, out: Console) -> None:
    out.print("\nThe recommendation (1) and its runners-up", style="bold")
    solutions = [found.solution, *(other.solution for other in found.runners_up)]
    out.print(display.options_table(solutions, info, out.width))
    if found.solution.score is not None:
        scores = (f"({number}) {points(s.score or 0)}" for number, s in enumerate(solutions, 1))
        out.print(f"Score out of 100: {', '.join(scores)}")
    if found.chance is not None:
        chances = enumerate([found.chance, *(other.chance or 0 for other in found.runners_up)], 1)
        listed = ", ".join(f"({number}) {_chance(chance)}" for number, chance in chances)
        out.print(f"Chance of being {_whose(info)} favourite of these: {listed}")
