"""Names, lists and numbers in the report's sentences."""

import unicodedata
from collections.abc import Sequence

from bcemo_server.service.wording import english

_LONGEST = 80  # Characters of a user's text. With every cell bounded, so is the report.
_MOST_LISTED = 8


def clipped(text: str, longest: int = _LONGEST) -> str:
    """A user's text on one line. Long text keeps both ends, where names tend to differ."""
    text = english.on_one_line(text)
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[-longest // 2 :]}"


def person(name: str) -> str:
    """A participant's name. One of control characters alone would leave a blank."""
    return clipped(name) or "(no name)"


def listed(names: Sequence[str], most: int = _MOST_LISTED) -> str:
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return english.listed(names) if names else ""


def percent(share: float) -> str:
    """It never claims a certainty that a sample of tastes cannot give."""
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def with_unit(amount: str, unit: str) -> str:
    if len(unit := clipped(unit)) == 1 and unicodedata.category(unit) == "Sc":  # A currency.
        return f"-{unit}{amount[1:]}" if amount.startswith("-") else unit + amount
    return amount + unit if unit in ("", "%", '"') else f"{amount} {unit}"


def bounds(lower: str | None, upper: str | None) -> str:
    if lower is not None and upper is not None:
        return f"exactly {lower}" if lower == upper else f"from {lower} to {upper}"
    return f"at most {upper}" if lower is None else f"at least {lower}"
