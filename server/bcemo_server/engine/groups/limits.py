"""Whose limits bind whom: everyone's bind the group, and the owner's bind each member."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from bcemo_server.engine.settings import OWNER, Limit, Settings


class StatedLimit(NamedTuple):
    holder: str  # A member's id, or `OWNER`.
    limit: Limit  # With one bound.


def with_limits_of(settings: Settings, holder: str, limits: tuple[Limit, ...]) -> Settings:
    """The settings with these in place of the holder's earlier limits."""
    if settings.group is None:
        return replace(settings, limits=limits)
    stated = {name: own for name, own in {**settings.group.limits, holder: limits}.items() if own}
    settings = replace(settings, group=replace(settings.group, limits=stated))
    return replace(settings, limits=_merged(binding(settings, stated)))


def limits_for(settings: Settings, member_id: str) -> tuple[Limit, ...]:
    """Those that a member sees. The others' would tell them what the others want."""
    return _merged(binding(settings, (OWNER, member_id)))


def binding(settings: Settings, holders: Collection[str]) -> list[StatedLimit]:
    """The tightest lower and upper bound that any of the holders has set on each objective."""
    assert settings.group is not None
    tightest: dict[tuple[int, int], tuple[float, StatedLimit]] = {}
    for holder in sorted(holders):  # The owner first, who so holds a bound that others repeat.
        for limit in settings.group.limits.get(holder, ()):
            sides = (-1, limit.lower, "upper"), (1, limit.upper, "lower")
            for sign, bound, other_side in sides:
                key = limit.objective, sign
                if bound is not None and (key not in tightest or sign * bound < tightest[key][0]):
                    one_sided = replace(limit, **{other_side: None})
                    tightest[key] = sign * bound, StatedLimit(holder, one_sided)
    return [stated for _, (_, stated) in sorted(tightest.items())]


def _merged(stated: Iterable[StatedLimit]) -> tuple[Limit, ...]:
    """One for each objective. Its bounds cross if two people's limits clash."""
    merged: dict[int, Limit] = {}
    for _, limit in stated:
        earlier = merged.get(limit.objective)
        merged[limit.objective] = replace(earlier, upper=limit.upper) if earlier else limit
    return tuple(merged.values())
