"""How much is kept of what a worker returns beside its values.

Anything longer is cut and never refused, since the result that it came with may have cost hours.
"""

from collections.abc import Iterable
from itertools import islice

MOST_ATTRIBUTES = 50
NAME_LENGTH = 100
TEXT_LENGTH = 1000  # Of an attribute's value, and of a failure's reason.
TOTAL_LENGTH = 10_000  # Of one result's names and values together.


def kept_attributes(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The leading ones that fit the limits."""
    kept, room = {}, TOTAL_LENGTH
    for name, text in islice(pairs, MOST_ATTRIBUTES):
        short_name, short_text = _cut(name, NAME_LENGTH), _cut(text, TEXT_LENGTH)
        if (size := len(short_name) + len(short_text)) <= room:
            kept[short_name], room = short_text, room - size
    return kept


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
