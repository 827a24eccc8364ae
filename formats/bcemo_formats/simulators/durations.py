"""Lengths of time, as people say them."""

_UNITS = ("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1)


def rough_duration(seconds: float) -> str:
    """In the largest unit of which there are at least two, such as "90 seconds" or "3 hours"."""
    for name, length in _UNITS:
        if seconds >= 2 * length:
            return f"{round(seconds / length):,} {name}s"
    return "a second" if seconds >= 1 else "under a second"
