"""What the terminal says about a group: to its owner, and to a participant who has finished."""

from rich import box
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from bcemo_client.blocking import Run
from bcemo_client.cli.render.display import row_name, text
from bcemo_client.cli.render.solution import solution_view
from bcemo_client.errors import NoSolutionError, StateError
from bcemo_client.models.results.overview import GroupOverview, ParticipantOverview
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.solution import Solution
from bcemo_client.printing import printable
from bcemo_formats.numbers import brief

MOST_LISTED = 20  # Participants, unless all are asked for.
_HIDDEN = "The group's result is hidden until you have finished."


def show_overview(run: Run, out: Console, in_full: bool = False) -> None:
    overview = run.group.overview(None if in_full else MOST_LISTED)
    out.print()
    out.print(overview_view(overview, run.info))


def overview_view(overview: GroupOverview, info: RunInfo) -> Group:
    assert info.group is not None
    wording = overview.wording
    lines = []
    if unlisted := max(info.group.participant_count - len(overview.participants), 0):
        lines.append(f"{unlisted:,} more are not listed; `bcemo show --all` lists everyone.")
    for stated in overview.limits:
        holder = stated.participant.display_name if stated.participant else "the owner"
        lines.append(f"Limit set by {holder}: {stated.objective} {stated.limit}")
    if overview.choice:
        lines.append(f"In the lead: {_in_brief(overview.choice.solution)}")
    lines += [wording.limits, wording.choice, wording.other_rule]
    lines += [found.wording for found in overview.disagreements] or [wording.agreement]
    table = [_participants_table(overview)] if overview.participants else []
    return Group(text(wording.turnout, "bold"), *table, *map(text, filter(None, lines)))


def show_group_choice(run: Run, out: Console) -> None:
    """To one of the participants, if they may see it."""
    out.print()
    if not (run.info.group and run.info.group.result_visible):
        out.print(_HIDDEN)
        return
    try:
        found = run.group.recommendation()
    except NoSolutionError as error:
        out.print(text(f"The group has no choice yet: {error}."))
    except StateError:  # Their questions have just been reopened.
        out.print(_HIDDEN)
    else:
        best = found.solution
        title = "The group's choice so far" + f": {row_name(best)}" * bool(best.row_number)
        out.print(text(title, "bold"))
        out.print(solution_view(best, run.info))
        out.print(f"\n{found.wording.source} {found.wording.reason}".rstrip())


def _participants_table(overview: GroupOverview) -> Table:
    people = overview.participants.values()
    columns = {
        "Participant": [_name(one) for one in people],
        "Answers": [text(one.wording.status) for one in people],
        "Loses, of 100": [
            Text("" if one.loss is None else f"{100 * one.loss:.0f}") for one in people
        ],
        "Favourite": [_favourite(one.favourite) for one in people],
        "Cares most about": [text(", ".join(one.leading_objectives)) for one in people],
    }
    columns = {title: cells for title, cells in columns.items() if any(cells)}
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for title in columns:
        table.add_column(title, justify="right" if "100" in title else "left", overflow="fold")
    for cells in zip(*columns.values(), strict=True):
        table.add_row(*cells)
    return table


def _name(one: ParticipantOverview) -> Text:
    """With the id that commands take, if that is another."""
    person = one.participant
    notes = [printable(person.id)] * (person.id != person.display_name)
    notes += [f"weight {person.weight:g}"] * (person.weight != 1)
    return Text("\n").join([text(person.display_name), *(Text(note, "dim") for note in notes)])


def _favourite(solution: Solution | None) -> Text:
    if solution is None:
        return Text()
    return text(_in_brief(solution) + " (breaks a limit)" * (not solution.feasible))


def _in_brief(solution: Solution) -> str:
    if solution.row_number:
        return solution.label or row_name(solution)
    return ", ".join(f"{name} {brief(value)}" for name, value in solution.objectives.items())
