"""A ranking as the lines of a CSV file. Line 0 holds the headings, and line n the nth solution."""

from bisect import bisect
from collections.abc import Callable, Sequence
from itertools import accumulate

from cachetools import LRUCache, cached

from bcemo.v1 import run_pb2
from bcemo_formats.exports import columns, csv_lines
from bcemo_formats.exports.elements import VariableValues, decoded
from bcemo_server.arrays import Floats
from bcemo_server.engine.results.standings import Page
from bcemo_server.errors import Code, RefusalError
from bcemo_server.problems.captions import Caption, captions, unpacked
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.service.messages import replies
from bcemo_server.service.validation import quotas
from bcemo_server.store.records import RunRecord

# This many cells take under 0.1 s to write, so that a page holds up no other call for long.
_PAGE_CELLS = 300_000
_OWN_COLUMNS = 7  # Rank, feasible, front, score, id, row and label.

# The ranking from one place up to another, as the caller sees it.
Part = Callable[[int, int], Page]


def page(record: RunRecord, part: Part, start: int) -> tuple[list[bytes], bool]:
    """As many lines from line `start` on as suit one reply, and whether more follow."""
    lines = _lines(record, part, start)
    count = _count_that_fits(lines)
    if lines and not count:
        message = (
            f"a line of the CSV has {len(lines[0]):,} bytes, and a reply"
            f" holds {quotas.PAGE_BYTES:,}; `bcemo export` can write it"
        )
        raise RefusalError(Code.FAILED_PRECONDITION, "LINE_TOO_LONG", message)
    end = start + count
    return lines[:count], len(part(end - 1, end)) > 0


def _count_that_fits(contents: Sequence[bytes]) -> int:
    return bisect(list(accumulate(map(len, contents))), quotas.PAGE_BYTES)


def _lines(record: RunRecord, part: Part, start: int) -> list[bytes]:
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
    if (fitting := _count_that_fits(ranked.packed_captions)) < len(ranked.packed_captions):
        ranked = ranked.part(0, max(fitting, 1))  # The others would be written for nothing.
    sheet = columns.ranking_columns(_values(ranked, schema), schema, first_rank, attributes)
    return [csv_lines.heading_line(sheet)] * (start == 0) + csv_lines.row_lines(sheet)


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
    return columns.attribute_names(one.attributes for one in map(unpacked, ranked.packed_captions))


def _values(ranked: Page, schema: ProblemSchema) -> columns.SolutionValues:
    solutions, feasible_count = ranked.solutions, ranked.feasible_count
    names = captions(solutions.variables, ranked.packed_captions)
    scores = [] if ranked.scores is None else ranked.scores[:feasible_count].tolist()
    estimates = list(replies.ranked_solutions(ranked, schema)) if solutions.estimates else []
    return columns.SolutionValues(
        ids=[name.id for name in names],
        feasible=[True] * feasible_count + [False] * (len(ranked) - feasible_count),
        fronts=ranked.fronts.tolist(),
        scores=scores + [None] * (len(ranked) - len(scores)),
        row_numbers=[name.row_number or None for name in names],
        labels=[name.label for name in names],
        attributes=[name.attributes for name in names],
        estimated=[message.estimated for message in estimates],
        ranges=[_ranges(message, schema) for message in estimates],
        objectives=(solutions.raw_objectives.T + 0.0).tolist(),  # Adding 0.0 makes 0.0 of -0.0.
        definitions=[
            [name.definitions[place] for name in names] for place in range(len(schema.definitions))
        ],
        variables=_variables(solutions.variables, names, schema),
        constraints={
            constraint.name: values
            for constraint, values in zip(
                schema.constraints, solutions.constraints.T.tolist(), strict=True
            )
        },
    )


def _variables(
    designs: Floats, names: Sequence[Caption], schema: ProblemSchema
) -> Sequence[VariableValues]:
    values: list[list[float | int | str | None]] = [
        numbers if variable.kind == "real" else [decoded(variable, x) for x in numbers]
        # Not strict, since a table's row index is not a variable.
        for variable, numbers in zip(schema.variables, designs.T.tolist(), strict=False)
    ]
    for row, name in enumerate(names):
        for place in name.inactive_variables:
            values[place][row] = None
    return values


def _ranges(message: run_pb2.Solution, schema: ProblemSchema) -> columns.Ranges:
    named = zip(schema.objectives, message.ranges, strict=False)
    return {objective.name: (r.low, r.high) for objective, r in named if r.low < r.high}
