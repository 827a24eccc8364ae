"""The leading solutions, with their scores and figures."""

from bcemo_server.service.report.blocks import Block, Blocks, Cell, Row, paragraph, row, wide_table
from bcemo_server.service.report.phrases import percent
from bcemo_server.service.report.snapshot import Option, Snapshot

_LISTED = 10  # Of a table. A search's next best are near-copies, so it lists only the runners-up.


def title(snapshot: Snapshot) -> str:
    return "The scores" if snapshot.model else f"The {snapshot.noun}s side by side"


def blocks(snapshot: Snapshot) -> Blocks:
    if snapshot.choice is None or snapshot.advice is None:
        return
    shortlist = snapshot.advice.shortlist
    leading = list(snapshot.ranks)[: max(_LISTED * snapshot.is_table, len(shortlist), 1)]
    options = snapshot.options(leading) + [o for o in snapshot.runners_up if o.row not in leading]
    if len(options) < 2:
        return
    yield paragraph(_extent(snapshot, len(leading), len(options)), _scale(snapshot))
    chance = f"Chance of being in the best {len(shortlist)}"
    headings = [snapshot.noun.title(), "Rank", "Score", chance, *snapshot.headings()]
    rows = (_row(snapshot, option, shortlist.get(option.row)) for option in options)
    yield from wide_table("ranking", headings, rows, repeated=1)
    if snapshot.model and not snapshot.model.respects_dominance:
        note = "One that another matches or beats on every criterion ranks behind all that are not"
        yield Block(note=f"{note} beaten in that way, whatever its score.")
    if snapshot.standings.is_overruled():
        note = "One that a statement has moved up is given a score no lower than those it passed."
        yield Block(note=note)


def _extent(snapshot: Snapshot, leading: int, listed: int) -> str:
    if not snapshot.is_table:
        return "The alternatives are other good designs that differ clearly from the first."
    if leading == (count := snapshot.state.population.feasible_count):
        return ""
    more = f", and then others that might suit {snapshot.decider}" * (listed > leading)
    return f"These are the first {leading} of {count:,}{more}."


def _scale(snapshot: Snapshot) -> str:
    if snapshot.model is None:
        return "There are no scores, since no priorities were learned. The most balanced is first."
    worst = "option that qualifies" if snapshot.is_table else "design that the search kept"
    return (
        f"The first is given a score of 100, and the worst {worst} about 0. So a score says how"
        " near one comes to the first, and not how good it is in itself."
    )


def _row(snapshot: Snapshot, option: Option, chance: float | None) -> Row:
    rank, score = snapshot.ranks.get(option.row), option.score
    is_ranked = snapshot.is_table or snapshot.state.settings.shortlist_size > 1
    return row(
        snapshot.name(option.message, f"Design ranked {rank}"),
        Cell(
            text=(str(rank) if rank else f"over {len(snapshot.ranks):,}") * is_ranked, number=rank
        ),
        "" if score is None else Cell(text=option.score_text, number=score, bar=score / 100),
        "" if chance is None else Cell(text=percent(chance), number=chance),
        *snapshot.cells(option.message),
        emphasized=rank == 1,
        solution_id=option.message.id,
    )
