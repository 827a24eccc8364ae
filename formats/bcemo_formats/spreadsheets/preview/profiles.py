"""Says what a column holds: its type, and its range or its words."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, filterfalse, islice, pairwise

from bcemo.v1 import table_file_pb2 as pb
from bcemo_formats.spreadsheets.cells import dates, words
from bcemo_formats.spreadsheets.cells.amounts import Numbers
from bcemo_formats.spreadsheets.cells.number_formats import is_missing
from bcemo_formats.spreadsheets.choosing.columns import Columns
from bcemo_formats.spreadsheets.contract import TableError

_MOST_WORDS, _LONGEST_WORD = 100, 80  # More than this is free text, and cannot be graded.
_LISTED_CHARACTERS = 50  # Of the words in a description.
_BINS = 20
_SAMPLED_TEXTS = 50
_PICTURE = re.compile(
    r"data:image/.*|.*\.(?:png|jpe?g|gif|webp|avif|bmp|svg)(?:\?.*)?", re.I | re.S
)


def profile(columns: Columns, index: int, rows: Sequence[int]) -> pb.ColumnPreview:
    """Of the cells at the indices `rows`."""
    column = pb.ColumnPreview(name=_name(columns, index), heading=columns.names[index])
    if index in columns.numeric:
        column.type = pb.COLUMN_TYPE_NUMBER
        _describe_numbers(column, _readable_numbers(columns, index), rows)
    else:
        _describe_words(column, Counter(map(columns.texts(index).__getitem__, rows)))
    if column.missing_count and column.type != pb.COLUMN_TYPE_EMPTY:
        lacking = "number" if index in columns.numeric else "value"  # A cell may say "POA".
        column.description += f"; {column.missing_count:,} without a {lacking}"
    return column


def _readable_numbers(columns: Columns, index: int) -> Numbers | None:
    """None if the column is unclear, which is a fault only if it is chosen."""
    try:
        return columns.numbers_despite_text(index)
    except TableError:
        return None


def _name(columns: Columns, index: int) -> str:
    """Without its unit, if it can still be told from the others."""
    short = columns.header.name_and_unit(index)[0]
    return short if short and columns.header.matches(short) == [index] else columns.names[index]


def _describe_numbers(
    column: pb.ColumnPreview, numbers: Numbers | None, rows: Sequence[int]
) -> None:
    every = map(numbers.values.__getitem__, rows) if numbers else ()
    if not (values := sorted(filterfalse(math.isnan, every))) or not numbers:
        column.description = "Numbers, with an unclear unit or decimal mark"
        return
    lowest, highest = values[0], values[-1]
    column.unit, column.lowest, column.highest = numbers.unit, lowest, highest
    column.missing_count = len(rows) - len(values)
    extent = f"{_figure(lowest)} to {_figure(highest)}" if lowest < highest else None
    column.description = f"{extent or f'Always {_figure(lowest)}'} {numbers.unit}".strip()
    if lowest < highest:
        edges = (lowest + (highest / _BINS - lowest / _BINS) * k for k in range(1, _BINS))
        ends = [0, *(bisect_left(values, edge) for edge in edges), len(values)]
        column.histogram.extend(after - before for before, after in pairwise(ends))


def _figure(value: float) -> str:
    """A year has no separator of thousands."""
    return f"{value:,.10g}" if abs(value) >= 10_000 else f"{value:.10g}"


def _describe_words(column: pb.ColumnPreview, counts: Counter[str]) -> None:
    truths = words.truths(counts) or {}
    # Among few words, "None" is one of them.
    is_few = len(counts) <= _MOST_WORDS
    gaps = {t for t in counts if is_missing(t) and not (is_few and t.lower() == "none")} - {*truths}
    column.missing_count = sum(map(counts.pop, gaps))
    sample = list(islice(counts, _SAMPLED_TEXTS))
    if not counts:
        column.type, column.description = pb.COLUMN_TYPE_EMPTY, "Empty"
    elif truths:
        yes = sum(counts[text] for text, meaning in truths.items() if meaning)
        column.type = pb.COLUMN_TYPE_YES_NO
        column.description = f"Yes in {yes:,}, no in {counts.total() - yes:,}"
        column.words.add(text="no", count=counts.total() - yes)
        column.words.add(text="yes", count=yes)
    elif 2 * len(list(filter(_PICTURE.fullmatch, sample))) > len(sample):
        column.type, column.description = pb.COLUMN_TYPE_PICTURE, "Pictures"
    elif dates.holds_dates(sample):
        reading, *others = dates.readings(counts)
        extent = f", {min(reading.values())} to {max(reading.values())}"
        column.type, column.description = pb.COLUMN_TYPE_DATE, "Dates" + extent * (not others)
    else:
        _list_words(column, counts)


def _list_words(column: pb.ColumnPreview, counts: Counter[str]) -> None:
    column.distinct_count = len(counts)
    if len(counts) > _MOST_WORDS or max(map(len, counts)) > _LONGEST_WORD:
        column.type = pb.COLUMN_TYPE_TEXT
        column.description = f"{len(counts):,} different texts" if len(counts) > 1 else "Text"
        return
    spellings, merged = dict[str, str](), Counter[str]()
    for text, count in counts.most_common():
        merged[spellings.setdefault(words.folded(text), text)] += count
    column.type = pb.COLUMN_TYPE_WORDS
    for text in sorted(merged, key=words.folded):
        column.words.add(text=text, count=merged[text])
    lengths = accumulate(len(word.text) + 2 for word in column.words)
    count = max(1, sum(length <= _LISTED_CHARACTERS for length in lengths))
    listed = ", ".join(word.text for word in column.words[:count])
    column.description = listed + f" and {len(merged) - count} more" * (count < len(merged))
