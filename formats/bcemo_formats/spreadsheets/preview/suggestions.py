"""Suggests what each column is for, and says why. A suggestion is only ever offered."""

import re
from collections.abc import Sequence

from bcemo.v1 import table_file_pb2 as pb
from bcemo_formats.names import quoted
from bcemo_formats.spreadsheets.cells.words import folded

# Words of a heading, in the singular. One that is in neither list, or in both, gets no suggestion.
_LOWER = """price cost fee rent expense expenditure premium tax interest apr debt preis kosten prix
    precio time delay latency wait waiting lead commute duration distance weight mass emission co2
    consumption noise defect error fault failure risk loss downtime complaint crime pollution"""
_HIGHER = """rating score quality star review accuracy precision recall f1 performance speed
    throughput efficiency mpg range capacity storage memory ram battery life warranty payload area
    space profit return revenue yield salary income saving benefit reliability uptime safety
    service comfort satisfaction resolution"""
# In these, a word of the lists above means something else, or has no better end.
_UNCLEAR = re.compile(
    r"\b(returns? rate|returns|service charge|(weight|time) limit|max(imum)? (weight|distance)"
    r"|(up|run|talk|standby|flight) time|area code|(risk|loss) free)\b"
)
_NAMING = "name label title model make brand product item option supplier vendor company candidate"
# Each scale runs from least to most. The words of a column must all be on one.
_OF_MERIT = (
    "terrible, awful, very bad, very poor, bad, poor, weak, below average, mediocre, fair, ok, "
    "okay, acceptable, adequate, satisfactory, average, above average, good, strong, very good, "
    "great, premium, excellent, outstanding, ideal, perfect",
    "none, bronze, silver, gold, platinum",
    "none, basic, standard, plus, advanced, premium",
    "no, partial, partly, yes",
)
_OF_AMOUNT = (
    "none, very low, low, medium, moderate, high, very high",
    "never, rarely, sometimes, often, always",
    "xxs, xs, s, m, l, xl, xxl",
    "tiny, small, medium, large, huge",
)
_LETTER_GRADE = re.compile(r"([A-Z])(\+*|-)")
_DISTINCT_SHARE = 0.7  # Of the rows, for a column to tell them apart.


def suggest(columns: Sequence[pb.ColumnPreview], row_count: int) -> None:
    """Fills in the suggestions, and puts any words that have a known order in it."""
    for column in columns:
        if column.type == pb.COLUMN_TYPE_NUMBER and (
            column.histogram or not column.HasField("lowest")
        ):
            _suggest_direction(column)
        elif column.type == pb.COLUMN_TYPE_WORDS and len(column.words) > 1:
            _suggest_order(column)
        elif column.type == pb.COLUMN_TYPE_PICTURE:
            _offer(column, pb.COLUMN_ROLE_PICTURE, "Its cells name images.")
    _suggest_labels(columns, row_count)


def _offer(column: pb.ColumnPreview, role: "pb.ColumnRole.ValueType", reason: str) -> None:
    column.suggested_role, column.reason = role, reason


def _terms(column: pb.ColumnPreview) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name)
    return re.findall(r"[^\W_]+", spaced.lower())


def _found(column: pb.ColumnPreview, vocabulary: str) -> list[str]:
    known = vocabulary.split()
    return [term for term in _terms(column) if term in known or term.removesuffix("s") in known]


def _leaning(column: pb.ColumnPreview) -> tuple[bool, str] | None:
    """Whether more is better, and the word of the heading that says so."""
    lower, higher = _found(column, _LOWER), _found(column, _HIGHER)
    is_ratio = "per" in _terms(column) or "/" in column.name
    if _UNCLEAR.search(" ".join(_terms(column))):
        return None
    if bool(lower) == bool(higher) or (is_ratio and _terms(column)[0] not in lower + higher):
        return None
    return bool(higher), (lower or higher)[-1]


def _suggest_direction(column: pb.ColumnPreview) -> None:
    if leaning := _leaning(column):
        is_higher, term = leaning
        role = pb.COLUMN_ROLE_MAXIMIZE if is_higher else pb.COLUMN_ROLE_MINIMIZE
        wanted = "high" if is_higher else "low"
        _offer(column, role, f"Most people want {quoted(term)} to be {wanted}.")


def _suggest_order(column: pb.ColumnPreview) -> None:
    texts = [word.text for word in column.words]
    if _sort_by_scale(column, _OF_MERIT):
        first, last = column.words[0].text, column.words[-1].text
        _offer(column, pb.COLUMN_ROLE_GRADED, f"It seems to run from {first} up to {last}.")
    elif _sort_by_scale(column, _OF_AMOUNT):
        if leaning := _leaning(column):
            if not leaning[0]:
                column.words.reverse()
            wanted = f"most people want {quoted(leaning[1])} {'high' if leaning[0] else 'low'}"
            _offer(column, pb.COLUMN_ROLE_GRADED, f"Its words are amounts, and {wanted}.")
    # Letters that no two rows share are rather their names.
    elif 2 < len(texts) < sum(word.count for word in column.words) and all(
        map(_LETTER_GRADE.fullmatch, texts)
    ):
        column.words.sort(key=lambda w: (-ord(w.text[0]), w.text.count("+") - w.text.count("-")))
        column.ordered = True
        reason = f"Its letters may be grades, with {column.words[-1].text} the best."
        _offer(column, pb.COLUMN_ROLE_GRADED, reason)


def _sort_by_scale(column: pb.ColumnPreview, scales: Sequence[str]) -> bool:
    present = {folded(word.text) for word in column.words}
    scale = next((s for s in (text.split(", ") for text in scales) if present <= set(s)), [])
    if scale:
        column.words.sort(key=lambda word: scale.index(folded(word.text)))
    column.ordered = bool(scale)
    return column.ordered


def _suggest_labels(columns: Sequence[pb.ColumnPreview], row_count: int) -> None:
    texts = [column for column in columns if column.distinct_count and not column.suggested_role]
    named = [c for c in texts if _terms(c)[-1:] == _found(c, _NAMING)[-1:] != []][:2]
    if named and named[0].distinct_count == row_count:
        named = named[:1]
    for column in named:
        _offer(column, pb.COLUMN_ROLE_LABEL, "It seems to name the options.")
    distinct = [c for c in texts if c.distinct_count >= _DISTINCT_SHARE * row_count]
    if distinct and not named:
        _offer(distinct[0], pb.COLUMN_ROLE_LABEL, "Its texts tell the rows apart.")
