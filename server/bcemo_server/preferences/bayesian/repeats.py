"""Which queries should not come up again."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from bcemo_server.arrays import Floats, Mask, row_keys
from bcemo_server.preferences.answers import Feedback, Skip
from bcemo_server.preferences.bayesian.frame import Frame

_SIMILAR = 0.05  # As a share of the range: what is this near to a skipped query is as hard to say.
_DOUBTFUL = 0.25  # The chance of a slip from which a query may be asked once more.


def stale_groups(
    candidates: Floats, frame: Frame, history: Sequence[Feedback], doubts: Mapping[int, float]
) -> Mask:
    """(answers, candidates): those that have been seen together, and need not be again."""
    shown = [frozenset(row_keys(f.objectives if f.shown is None else f.shown)) for f in history]
    times, rows = Counter(shown), {key: row for row, key in enumerate(row_keys(candidates))}
    groups = np.zeros((len(history), len(candidates)), np.bool_)
    for place, (feedback, keys) in enumerate(zip(history, shown, strict=True)):
        if isinstance(feedback.answer, Skip):
            gaps = frame.scaled(candidates)[:, None] - frame.scaled(feedback.objectives)
            groups[place] = np.abs(gaps).max(axis=2).min(axis=1) < _SIMILAR
        elif not feedback.volunteered:
            is_done = times[keys] > 1 or doubts.get(place, 0) < _DOUBTFUL
            groups[place, [rows[key] for key in keys if key in rows]] = is_done
    return groups
