"""How much is kept of what a worker returns beside its values.

Anything longer is cut and never refused, since the result that it came with may have cost hours.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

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


def as_attributes(values: Mapping[Any, Any]) -> dict[str, str]:
    """Any values as text, within the limits. One that is None is left out."""
    return kept_attributes((_text(k), _text(v)) for k, v in values.items() if v is not None)


def _text(value: Any) -> str:
    """Lists, tables and truth values become JSON, so that a program can read them back."""
    if hasattr(value, "tolist") and getattr(value, "size", TEXT_LENGTH) < TEXT_LENGTH:
        value = value.tolist()
    if isinstance(value, bool | list | tuple | dict):
        with suppress(TypeError, ValueError, RecursionError):
            value = json.dumps(value, ensure_ascii=False, default=_text)
    return str(value).encode(errors="replace").decode()


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
