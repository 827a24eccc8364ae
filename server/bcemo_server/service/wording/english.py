"""Small pieces of English."""

import re
from collections.abc import Sequence

# Control characters, and those that would turn the text around them from right to left.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]+")


def on_one_line(text: str) -> str:
    """A user's text, such that it cannot disturb the sentence that holds it."""
    return _UNPRINTABLE.sub(" ", text).strip()


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
