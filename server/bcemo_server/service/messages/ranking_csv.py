"""A ranking as the lines of a CSV file. Line 0 holds the headings, and line n the nth solution."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from cachetools import LRUCache, cached
from msgspec import Struct

from bcemo.v1 import run_pb2
from bcemo_formats.exports import columns, csv_lines
from bcemo_formats.exports.elements import decoded
from bcemo_server.engine.results.standings import Page
from bcemo_server.errors import Code, RefusalError
from bcemo_server.problems.captions import captions
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.service.messages import replies
from bcemo_server.service.validation import quotas
from bcemo_server.store.records import RunRecord

# This many cells take about 0.2 s to write, so that a page holds up no other call for long.
_PAGE_CELLS = 150_000
_OWN_COLUMNS = 7  # Rank, feasible, front, score, id, row and label.

Part = Callable[
    [int, int], Page
]  # The ranking from one place up to another, as the caller sees it.


class _NamedSolution(Struct, frozen=True, gc=False):
    id: str
    feasible: bool
    front: int
    score: float | None
    row_number: int | None
    label: str
    objectives: Mapping[str, float]
    variables: Mapping[str, float | int | str]
    constraints: Mapping[str, float]
    definitions: Mapping[str, float]
    inactive: Sequence[str]
    attributes: Mapping[str, str]
    estimated: bool
    ranges: Mapping[str, tuple[float, float]]


def page(record: RunRecord, part: Part, start: int) -> tuple[list[bytes], bool]:
    """As many lines from line `start` on as suit one reply, and whether more follow."""
    lines: list[bytes] = []
    size = 0
    for line in _lines(record, part, start):
        if len(line) > quotas.PAGE_BYTES:
            message = (
                f"a line of the CSV has {len(line):,} bytes, and a reply"
                f" holds {quotas.PAGE_BYTES:,}; `bcemo export` can write it"
            )
            raise RefusalError(Code.FAILED_PRECONDITION, "LINE_TOO_LONG", message)
        size += len(line)
        if size > quotas.PAGE_BYTES:
            break
        lines.append(line)
    end = start + len(lines)
    return lines, len(part(end - 1, end)) > 0


def _lines(record: RunRecord, part: Part, start: int) -> Iterator[bytes]:
    schema, attributes = record.schema, _attribute_names(record, part)
    sections = (
        schema.objectives,
        schema.variables,
        schema.constraints,
        schema.definitions,
        attributes,
    )
    count = max(_PAGE_CELLS // (_OWN_COLUMNS + sum(map(len, sections))), 1)
    first_rank = max(start, 1)
    ranked = part(first_rank - 1, first_rank - 1 + count)
    solutions = [_named(message, schema) for message in replies.ranked_solutions(ranked, schema)]
    sheet = columns.ranking_columns(solutions, schema, first_rank, attributes)
    if start == 0:
        yield csv_lines.heading_line(sheet)
    yield from csv_lines.row_lines(sheet)


def _attribute_names(record: RunRecord, part: Part) -> Sequence[str]:
    """Of the whole ranking, since rows may differ in theirs."""
    if record.schema.external:  # Not cached, since they depend on who asks.
        return _names_in(part(0, quotas.POPULATION))
    return () if record.schema.variables else _table_attribute_names(record, part)


@cached(LRUCache(maxsize=4), key=lambda record, _: record.version)
def _table_attribute_names(_: RunRecord, part: Part) -> Sequence[str]:
    """Cached, since every page needs them."""
    return _names_in(part(0, quotas.ROWS))


def _names_in(ranked: Page) -> Sequence[str]:
    rows = captions(ranked.solutions.variables, ranked.packed_captions)
    return columns.attribute_names(row.attributes for row in rows)


def _named(message: run_pb2.Solution, schema: ProblemSchema) -> _NamedSolution:
    attributes = message.attributes
    return _NamedSolution(
        message.id,
        message.feasible,
        message.front,
        message.score if message.HasField("score") else None,
        message.row_number or None,
        message.label,
        {o.name: value for o, value in zip(schema.objectives, message.objectives[:], strict=True)},
        {
            v.name: decoded(v, x)
            for v, x in zip(schema.variables, message.variables[:], strict=True)
        },
        {c.name: x for c, x in zip(schema.constraints, message.constraints[:], strict=True)},
        {d.name: x for d, x in zip(schema.definitions, message.definitions[:], strict=True)},
        [schema.variables[place].name for place in message.inactive_variables],
        {name: attributes[name] for name in attributes},
        message.estimated,
        _ranges(message, schema) if message.estimated else {},
    )


def _ranges(message: run_pb2.Solution, schema: ProblemSchema) -> dict[str, tuple[float, float]]:
    named = zip(schema.objectives, message.ranges, strict=False)
    return {objective.name: (r.low, r.high) for objective, r in named if r.low < r.high}
